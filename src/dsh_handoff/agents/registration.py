"""Registering the MCP server and the compaction hook with Claude Code and Codex."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from dsh_handoff.agents import config_files, entries
from dsh_handoff.agents.places import claude_home, codex_home
from dsh_handoff.errors import BadInput

# Without -P, a folder named like one of our modules in the agent's workspace would be imported.
_PYTHON_ARGUMENTS = ["-P", "-m", "dsh_handoff"]
_Edits = dict[Path, Callable[[str], str]]


def install(agent: str) -> list[str]:
    """Safe to repeat. Returns the lines to print."""
    has_mcp = find_spec("mcp") is not None
    program = [Path(sys.executable).as_posix(), *_PYTHON_ARGUMENTS]
    hook = (subprocess.list2cmdline if sys.platform == "win32" else shlex.join)([*program, "hook"])
    changed = config_files.edit_all(_edits(agent, hook, [*program, "mcp"] if has_mcp else None))
    lines = [f"Updated {path}" for path in changed] or ["Already installed."]
    if not has_mcp:
        lines.append(
            'Only the hook is set up. For the tools, run pip install ".[mcp]" in a checkout and repeat this.'
        )
    if agent == "codex":
        lines.append("Codex runs a hook only once you trust it: start Codex, and review it under /hooks.")
    return lines


def uninstall(agent: str) -> list[str]:
    """Takes out our entries and leaves all others. Returns the lines to print."""
    changed = config_files.edit_all(_edits(agent, None, None))
    return [f"Removed dsh-handoff from {path}" for path in changed] or ["It was not installed."]


def _edits(agent: str, hook: str | None, server: list[str] | None) -> _Edits:
    hooks = partial(config_files.edited_json, change=partial(entries.set_hook, command=hook))
    if agent == "codex":
        home = codex_home()
        return {
            home / "hooks.json": hooks,
            home / "config.toml": partial(entries.with_codex_server, argv=server),
        }
    if agent == "claude":
        state = (claude_home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
        servers = partial(config_files.edited_json, change=partial(entries.set_claude_server, argv=server))
        return {claude_home() / "settings.json": hooks, state: servers}
    raise BadInput(f"There is no agent named '{agent}'. Use claude or codex.")
