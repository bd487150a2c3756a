"""`install --agent` and `uninstall --agent` change nothing but our own entries."""

import json
import sys
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_handoff.agents import registration
from dsh_handoff.agents.codex.server_entry import with_server
from dsh_handoff.errors import BadInput
from tests.sessions.samples import write

OWN_HOOK = {"matcher": "startup", "hooks": [{"type": "command", "command": "echo 你好"}]}
OWN_SETTINGS = {"model": "x", "hooks": {"SessionStart": [OWN_HOOK], "Stop": []}}
FILES = {
    ".claude/settings.json": json.dumps(OWN_SETTINGS, indent="\t", ensure_ascii=False).replace("\n", "\r\n"),
    ".claude.json": json.dumps({"mcpServers": {"own": {"command": "x"}}, "last": "\ud83d"}, indent=2),
    ".codex/hooks.json": json.dumps(OWN_SETTINGS, indent=4, ensure_ascii=False) + "\n",
    ".codex/config.toml": "# Mine\nmodel   = 'x'\n\n[mcp_servers.own]\ncommand = 'x' # why\n",
}


def contents(home):
    return {
        path.relative_to(home).as_posix(): path.read_bytes().decode()
        for path in home.rglob("*")
        if path.is_file()
    }


@pytest.mark.parametrize("agent", ["claude", "codex"])
@pytest.mark.parametrize("files", [FILES, {}], ids=["used", "new"])
def test_installing_twice_and_uninstalling_restores_every_byte(home, agent, files):
    for name, text in files.items():
        write(home / name, text.encode())
    registration.install(agent)
    installed = contents(home)
    assert sum("dsh_handoff" in text for text in installed.values()) == 2
    assert registration.install(agent)[0] == "Already installed."
    assert contents(home) == installed
    registration.uninstall(agent)
    assert contents(home) == files
    assert registration.uninstall(agent) == ["It was not installed."]


def test_what_the_user_adds_in_between_survives(home):
    registration.install("codex")
    hooks, config = home / ".codex/hooks.json", home / ".codex/config.toml"
    document = json.loads(hooks.read_text())
    document["hooks"]["SessionStart"][0]["hooks"] += OWN_HOOK["hooks"]
    hooks.write_text(json.dumps(document))
    approval = '[mcp_servers.dsh-handoff.tools.handoff_load]\napproval_mode = "approve"\n'
    config.write_text(f"{config.read_text()}{approval}\n# About the screen\n[tui]\ntheme = 'dark'\n")
    registration.uninstall("codex")
    assert json.loads(hooks.read_bytes())["hooks"]["SessionStart"][0]["hooks"] == OWN_HOOK["hooks"]
    assert config.read_text().strip() == "# About the screen\n[tui]\ntheme = 'dark'"


@pytest.mark.parametrize(
    ("agent", "name", "text"),
    [
        ("claude", ".claude.json", "{ private"),
        ("claude", ".claude/settings.json", '{"hooks": ["private"]}'),
        ("codex", ".codex/config.toml", "private ="),
        ("codex", ".codex/config.toml", "mcp_servers = { private = {} }"),
    ],
)
def test_settings_that_cannot_be_edited_safely_stop_everything(home, agent, name, text):
    write(home / name, text.encode())
    with pytest.raises(BadInput, match="nothing was changed") as refusal:
        registration.install(agent)
    assert "private" not in str(refusal.value).replace(str(home), "")
    assert contents(home) == {name: text}


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
def test_a_linked_file_stays_a_link_and_keeps_its_mode(home):
    target = write(home / "dotfiles/settings.json", b'{"model": "x"}')
    target.chmod(0o640)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(target)
    registration.install("claude")
    assert "dsh_handoff" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640


@settings(derandomize=True)
@given(
    st.lists(
        st.sampled_from(["", "# note", "a = 1", "[t]", "b = [\n  2,\n]", "[mcp_servers.x]"]), unique=True
    ),
    st.sampled_from(["\n", "\r\n"]),
    st.text(st.characters(exclude_categories=["Cs", "Cc"])),
)
def test_any_codex_config_comes_back_whole(parts, newline, python):
    text = "\n".join(parts).replace("\n", newline)
    installed = with_server(text, [python, "mcp"])
    assert tomllib.loads(installed)["mcp_servers"]["dsh-handoff"]["command"] == python
    assert with_server(with_server(installed, ["moved"]), None) == text
