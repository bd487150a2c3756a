"""Where Claude Code keeps its sessions and settings, and how it is started and set up."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from dsh_handoff.agents.claude.reader import ClaudeReader, recognise
from dsh_handoff.agents.config_files import edited_json, part, put
from dsh_handoff.agents.folders import entries, is_name
from dsh_handoff.agents.json_log import JsonLog, JsonLogAgent
from dsh_handoff.agents.protocol import SERVER, Caller, Commands, Edits, Log
from dsh_handoff.agents.session_start import with_hook
from dsh_handoff.sessions import calls


class ClaudeLog(JsonLog):
    reader = ClaudeReader
    recognise = staticmethod(recognise)
    lines_to_recognise = 1000  # There is no header, and a log may open with many lines of bookkeeping.

    def subagents(self, ids: Iterable[str]) -> Iterable[Log]:
        """One that was still running has no record in its parent's log, so the folder is listed too."""
        folder = self.path.with_suffix("") / "subagents"
        names = [f"agent-{child}.jsonl" for child in ids if is_name(child)]
        named = (place / name for name in names for place in (folder, self.path.parent))
        return self.readable(dict.fromkeys([*named, *sorted(folder.glob("agent-*.jsonl"))]))

    def owns_spill(self, path: Path) -> bool:
        return path.parent == (self.path.with_suffix("") / "tool-results").resolve()


class Claude(JsonLogAgent):
    log = ClaudeLog
    program = "claude"

    def log_paths(self) -> Iterator[Path]:
        for project in entries(_home() / "projects"):
            yield from (Path(entry) for entry in entries(project) if entry.name.endswith(".jsonl"))

    def caller(self, meta: Mapping[str, Any]) -> Caller:
        return Caller(call_id=calls.string(meta, "claudecode/toolUseId"))

    def settings_edits(self, commands: Commands | None) -> Edits:
        state = (_home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
        set_server = partial(_set_server, argv=commands.server if commands else None)
        return {
            _home() / "settings.json": partial(with_hook, commands=commands),
            state: partial(edited_json, change=set_server),
        }


def _home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def _set_server(state: dict[str, Any], argv: list[str] | None) -> None:
    servers = part(state, "mcpServers", dict)
    if argv:
        servers[SERVER] = servers.get(SERVER, {}) | {"type": "stdio", "command": argv[0], "args": argv[1:]}
    elif servers.pop(SERVER, None) is None:
        return
    put(state, "mcpServers", servers)


AGENT = Claude()
