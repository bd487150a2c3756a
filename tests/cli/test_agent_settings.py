"""`install --agent` and `uninstall --agent` change nothing but our own entries."""

import errno
import json
import os
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dsh_handoff.agents import registration
from dsh_handoff.agents.codex.server_entry import with_server
from dsh_handoff.agents.registry import GUESTS
from dsh_handoff.errors import BadInput, HandoffError
from tests.sessions.samples import write
from tests.support.files import write_program
from tests.support.needs import posix_only

OWN_HOOK = {"matcher": "startup", "hooks": [{"type": "command", "command": "echo 你好"}]}
OWN_SETTINGS = {"model": "x", "hooks": {"SessionStart": [OWN_HOOK], "Stop": []}}
FILES = {
    ".claude/settings.json": json.dumps(OWN_SETTINGS, indent="\t", ensure_ascii=False).replace("\n", "\r\n"),
    ".claude.json": json.dumps({"mcpServers": {"own": {"command": "x"}}, "last": "\ud83d"}, indent=2),
    ".codex/hooks.json": json.dumps(OWN_SETTINGS, indent=4, ensure_ascii=False) + "\n",
    ".codex/config.toml": "# Mine\nmodel   = 'x'\n\n[mcp_servers.own]\ncommand = 'x' # why\n",
    ".config/opencode/opencode.jsonc": '{\n  // Mine\n  "mcp": {\n    "own": {}, // why\n  },\n}\n',
    ".pi/agent/mcp.json": '{"mcpServers": {}}',
    ".qwen/settings.json": f"/* Mine */\n{json.dumps(OWN_SETTINGS, indent=2)}",
    ".copilot/mcp-config.json": '{\n  "mcpServers": {\n    "own": {"tools": []}\n  }\n}',
}
WITH_A_BOM = {name: f"\ufeff{text}" for name, text in FILES.items()}
EMPTY = {name: "{}" for name in FILES if not name.endswith(".toml")}


def contents(home):
    return {
        path.relative_to(home).as_posix(): path.read_bytes().decode()
        for path in home.rglob("*")
        if path.is_file()
    }


@pytest.mark.parametrize("agent", GUESTS)
@pytest.mark.parametrize("files", [FILES, {}, WITH_A_BOM, EMPTY], ids=["used", "new", "BOM", "empty"])
def test_installing_twice_and_uninstalling_restores_every_byte(home, agent, files):
    for name, text in files.items():
        write(home / name, text.encode())
    registration.install(agent)
    installed = contents(home)
    assert sum(text.count("dsh_handoff") for text in installed.values()) == (7 if agent == "copilot" else 2)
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


def test_a_disk_that_fills_up_changes_no_file(home, monkeypatch):
    for name, text in FILES.items():
        write(home / name, text.encode())
    writes = iter([None, OSError(errno.ENOSPC, "No space left on device")])

    def fsync(_):
        if error := next(writes):
            raise error

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(HandoffError, match="nothing was changed: No space left"):
        registration.install("claude")
    assert contents(home) == FILES


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs root")
def test_as_root_every_file_and_folder_stays_the_users(home):
    write(home / ".claude.json", b"{}")
    for path in (home, home / ".claude.json"):
        os.chown(path, 4321, 4322)
    for agent in GUESTS:
        registration.install(agent)
    assert {(path.stat().st_uid, path.stat().st_gid) for path in home.rglob("*")} == {(4321, 4322)}


@posix_only
def test_all_covers_the_agents_on_the_machine_and_goes_on_after_a_failure(cli, home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert "No other agent was found" in cli("install", "--agent", "all", exit_code=1).stderr
    (tmp_path / "bin").mkdir()
    for program in ("claude", "pi"):
        write_program(tmp_path / "bin" / program, "")
    write(home / ".copilot/session-state/of-an-editor/events.jsonl", b"")
    write(home / ".claude.json", b"{ torn")
    before = contents(home)
    assert "Nothing was changed for Claude Code" in cli("install", "--agent", "all", exit_code=1).stderr
    assert {name.partition("/")[0] for name in contents(home).keys() - before.keys()} == {".pi", ".copilot"}
    write(home / ".claude.json", b"{}")
    monkeypatch.setenv("PATH", "")
    cli("uninstall", "--agent", "all")
    assert contents(home).keys() == before.keys()


@pytest.mark.parametrize("agent", GUESTS)
def test_doctor_tells_absent_sound_and_stale_entries_apart(cli, home, agent):
    def doctor(exit_code=0):
        return cli("doctor", "--agent", agent, exit_code=exit_code).stdout

    assert doctor().split()[:2] == ["off", agent]
    registration.install(agent)
    assert "The hook and the server are set up and start." in doctor()
    for name, text in contents(home).items():
        write(home / name, text.replace(Path(sys.executable).as_posix(), "/gone/python").encode())
        assert f"Fix: Run: dsh-handoff install --agent {agent}" in doctor(exit_code=1)
        assert Path(name).name in doctor(exit_code=1)
        registration.install(agent)
