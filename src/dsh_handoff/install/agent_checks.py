"""The doctor's checks of the other agents: that each has our entries, and that what they name runs."""

import json
import subprocess
from collections.abc import Iterable, Iterator
from functools import cache

from dsh_handoff.agents import config_files, registry
from dsh_handoff.agents.registration import our_commands
from dsh_handoff.errors import HandoffError
from dsh_handoff.install.finding import Finding

_SECONDS = 60
_HELLO = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "doctor", "version": "1"},
    },
}


def examine_agents(names: Iterable[str]) -> Iterator[tuple[str, Finding]]:
    for name in names:
        try:
            yield name, _check(name)
        except (HandoffError, OSError) as error:
            yield name, Finding("FAILED", str(error), "Mend what this names, and run this again.")


def _check(name: str) -> Finding:
    agent, commands = registry.agent_named(name), our_commands()
    install = f"dsh-handoff install --agent {name}"
    any(agent.stored())  # Raises if its sessions cannot be read.
    if not config_files.planned(agent.settings_edits(None)):
        return Finding("off", f"It has neither the hook nor the server. For both, run: {install}")
    if stale := config_files.planned(agent.settings_edits(commands)):
        files = ", ".join(map(str, stale))
        text = f"Our entry is missing, or is that of another Python or an older version, in {files}"
        return Finding("FAILED", text, f"Run: {install}")
    if broken := _what_does_not_start():
        return Finding(
            "FAILED", f"{broken} does not start.", "Install this package again, with its dependencies."
        )
    if not commands.server:
        return Finding("ok", "The hook is set up and starts. The server needs this package's `mcp` extra.")
    return Finding("ok", f"The hook and the server are set up and start. {agent.after_install}".strip())


@cache
def _what_does_not_start() -> str:
    commands = our_commands()
    if "Usage" not in _output_of([*commands.hook, "--help"], ""):
        return "The hook"
    if commands.server and '"serverInfo"' not in _output_of(commands.server, json.dumps(_HELLO) + "\n"):
        return "The MCP server"
    return ""


def _output_of(command: list[str], given: str) -> str:
    try:
        done = subprocess.run(
            command, input=given.encode(), capture_output=True, timeout=_SECONDS, check=False
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace")
