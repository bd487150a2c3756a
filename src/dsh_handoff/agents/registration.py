"""Registering the MCP server and the compaction hook with an agent."""

import shutil
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from dsh_handoff.agents import config_files
from dsh_handoff.agents.protocol import Commands
from dsh_handoff.agents.registry import agent_named
from dsh_handoff.errors import BadInput

# Without -P, a folder named like one of our modules in the agent's workspace would be imported.
_PYTHON_ARGUMENTS = ["-P", "-m", "dsh_handoff"]


def our_commands() -> Commands:
    program = [Path(sys.executable).as_posix(), *_PYTHON_ARGUMENTS]
    return Commands([*program, "hook"], [*program, "mcp"] if find_spec("mcp") else None)


def is_present(name: str) -> bool:
    """Whether the agent is on this machine. One that runs in an editor or an app shows by its sessions."""
    agent = agent_named(name)
    with suppress(BadInput, OSError):
        return bool(shutil.which(agent.program)) or any(agent.stored())
    return True


def install(name: str) -> list[str]:
    """Adds or updates our entries, and returns the lines to print. Safe to repeat."""
    agent = agent_named(name)
    changed = config_files.edit_all(agent.settings_edits(our_commands()))
    lines = [f"Updated {path}" for path in changed] or ["Already installed."]
    if not is_present(name):
        lines.append(f"`{agent.program}` is not on PATH. This takes effect once it is installed.")
    return [*lines, agent.after_install] if agent.after_install else lines


def uninstall(name: str) -> list[str]:
    """Takes out our entries and leaves all others. Returns the lines to print."""
    changed = config_files.edit_all(agent_named(name).settings_edits(None))
    return [f"Removed dsh-handoff from {path}" for path in changed] or ["It was not installed."]
