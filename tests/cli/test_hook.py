"""The hook's command line: in each shell, and as version 0.2.0 wrote it."""

import json
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from dsh_handoff.agents import registration
from dsh_handoff.agents.session_start import windows_line
from tests.sessions.samples import Dsh, write
from tests.support.files import write_program
from tests.support.needs import need_program, posix_only

OWN_HOOK = {"hooks": [{"type": "command", "command": "echo mine"}]}


@posix_only
@pytest.mark.parametrize("shell", [["pwsh", "-NoProfile", "-Command"], ["bash", "-c"]], ids=["pwsh", "bash"])
def test_the_line_for_windows_starts_a_python_in_any_folder(tmp_path, shell, monkeypatch):
    for name in ("POWERSHELL_TELEMETRY_OPTOUT", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("POWERSHELL_UPDATECHECK", "Off")
    folders = ["plain", "Program Files (x86)", "O'Brien & 王", "a$b c"]
    for folder in folders:
        (tmp_path / folder).mkdir()
        write_program(tmp_path / folder / "python", 'echo "$@"')
    lines = [windows_line([f"{tmp_path}/{folder}/python", "-P", "-m", "hook"]) for folder in folders]
    done = subprocess.run(
        [need_program(shell[0]), *shell[1:], "\n".join(lines)], capture_output=True, text=True
    )
    assert done.stdout.splitlines() == ["-P -m hook"] * len(folders), done.stderr


def install_as_0_2_0(home, python):
    """With a hook of the user's after ours, since Codex trusts hooks by their position."""
    arguments = ["-P", "-m", "dsh_handoff"]
    command = shlex.join([python, *arguments, "hook"])
    ours = {"matcher": "compact", "hooks": [{"type": "command", "command": command}]}
    hooks = json.dumps({"hooks": {"SessionStart": [ours, OWN_HOOK]}}, indent=2)
    server = {"type": "stdio", "command": python, "args": [*arguments, "mcp"]}
    files = {
        ".claude/settings.json": hooks,
        ".claude.json": json.dumps({"mcpServers": {"dsh-handoff": server}}, indent=2),
        ".codex/hooks.json": hooks,
        ".codex/config.toml": f"[mcp_servers.dsh-handoff]\ncommand = {json.dumps(python)}\n"
        f"args = {json.dumps(server['args'])}\n"
        'env_vars = ["DSH_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "KF_RULE_CACHE_DIR"]\n',
    }
    return {write(home / name, text.encode()): text for name, text in files.items()}


@posix_only
def test_the_entries_of_0_2_0_still_work(home, project, stored):
    install_as_0_2_0(home, sys.executable)
    log = stored("session", Dsh.user("Never touch migrations/"))
    (hook,) = json.loads((home / ".codex/hooks.json").read_text())["hooks"]["SessionStart"][0]["hooks"]
    event = json.dumps({"transcript_path": str(log), "source": "compact"})
    printed = subprocess.check_output(["sh", "-c", hook["command"]], input=event, text=True)
    assert "Never touch migrations/" in json.loads(printed)["hookSpecificOutput"]["additionalContext"]

    async def hand_off_and_load():
        entry = tomllib.loads((home / ".codex/config.toml").read_text())["mcp_servers"]["dsh-handoff"]
        server = StdioServerParameters(command=entry["command"], args=entry["args"], env=dict(os.environ))
        async with Client(server) as client:
            await client.call_tool("handoff_create", {"summary": "Halfway.", "nextPrompt": "Finish."})
            return (await client.call_tool("handoff_load", {})).content[0].text

    assert "Halfway." in anyio.run(hand_off_and_load)


@posix_only
def test_the_entries_of_0_2_0_are_upgraded_in_place(home):
    files = install_as_0_2_0(home, "/old/python")
    for agent in ("claude", "codex"):
        registration.install(agent)
    for path, text in files.items():
        assert path.read_text() == text.replace("/old/python", Path(sys.executable).as_posix())
