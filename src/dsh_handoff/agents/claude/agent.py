"""Where Claude Code keeps its sessions and settings, and how it is started and set up."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from dsh_handoff.agents.claude.reader import ClaudeReader, recognise
from dsh_handoff.agents.folders import entries, is_name
from dsh_handoff.agents.json_log import JsonLog, JsonLogAgent
from dsh_handoff.agents.json_text import edited_json
from dsh_handoff.agents.protocol import Caller, Commands, Edits, Limits, Log
from dsh_handoff.agents.server_entry import set_server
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
    mcp_client = "claude-code"
    limits = Limits(file_bytes=45_000, result_bytes=45_000)

    def log_paths(self) -> Iterator[Path]:
        for project in entries(_home() / "projects"):
            yield from (Path(entry) for entry in entries(project) if entry.name.endswith(".jsonl"))

    def caller(self, meta: Mapping[str, Any]) -> Caller:
        return Caller(call_id=calls.string(meta, "claudecode/toolUseId"))

    def settings_edits(self, commands: Commands | None) -> Edits:
        state = (_home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
        return {
            _home() / "settings.json": partial(with_hook, commands=commands),
            state: partial(edited_json, change=partial(set_server, commands=commands, type="stdio")),
        }


def _home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


AGENT = Claude()
