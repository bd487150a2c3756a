"""Registering the MCP server and the compaction hook with an agent."""

import sys
from importlib.util import find_spec
from pathlib import Path

from dsh_handoff.agents import config_files
from dsh_handoff.agents.protocol import Commands
from dsh_handoff.agents.registry import agent_named

# Without -P, a folder named like one of our modules in the agent's workspace would be imported.
_PYTHON_ARGUMENTS = ["-P", "-m", "dsh_handoff"]


def install(name: str) -> list[str]:
    """Adds or updates our entries, and returns the lines to print. Safe to repeat."""
    agent = agent_named(name)
    program = [Path(sys.executable).as_posix(), *_PYTHON_ARGUMENTS]
    commands = Commands([*program, "hook"], [*program, "mcp"] if find_spec("mcp") else None)
    changed = config_files.edit_all(agent.settings_edits(commands))
    lines = [f"Updated {path}" for path in changed] or ["Already installed."]
    if not commands.server:
        lines.append(
            'Only the hook is set up. For the tools, run pip install ".[mcp]" in a checkout and repeat this.'
        )
    return [*lines, agent.after_install] if agent.after_install else lines


def uninstall(name: str) -> list[str]:
    """Takes out our entries and leaves all others. Returns the lines to print."""
    changed = config_files.edit_all(agent_named(name).settings_edits(None))
    return [f"Removed dsh-handoff from {path}" for path in changed] or ["It was not installed."]
