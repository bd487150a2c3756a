"""Where Claude Code keeps its sessions and settings, and how it is started and set up."""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from dsh_handoff.agents.claude import permissions
from dsh_handoff.agents.claude.log import ClaudeLog
from dsh_handoff.agents.claude.permissions import home
from dsh_handoff.agents.folders import entries
from dsh_handoff.agents.json_log import JsonLogAgent
from dsh_handoff.agents.json_text import edited_json
from dsh_handoff.agents.protocol import Caller, Commands, Edits, Limits, Restriction
from dsh_handoff.agents.server_entry import set_server
from dsh_handoff.agents.session_start import with_hook
from dsh_handoff.sessions import calls


class Claude(JsonLogAgent):
    log = ClaudeLog
    program = "claude"
    mcp_client = "claude-code"
    limits = Limits(file_bytes=45_000, result_bytes=45_000)

    def log_paths(self) -> Iterator[Path]:
        for project in entries(home() / "projects"):
            yield from (Path(entry) for entry in entries(project) if entry.name.endswith(".jsonl"))

    def launch_arguments(self, prompt: str, restriction: Restriction) -> list[str]:
        return [*permissions.arguments(restriction), prompt]

    def caller(self, meta: Mapping[str, Any]) -> Caller:
        return Caller(call_id=calls.string(meta, "claudecode/toolUseId"))

    def settings_edits(self, commands: Commands | None) -> Edits:
        state = (home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
        return {
            home() / "settings.json": partial(with_hook, commands=commands),
            state: partial(edited_json, change=partial(set_server, commands=commands, type="stdio")),
        }


AGENT = Claude()
