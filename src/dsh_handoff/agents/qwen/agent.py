"""Where Qwen Code keeps its sessions and settings, and how it is started and set up."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from dsh_handoff.agents.folders import entries, is_name
from dsh_handoff.agents.json_log import JsonLog, JsonLogAgent
from dsh_handoff.agents.json_text import edited_json, settings_in
from dsh_handoff.agents.protocol import Commands, Edits, Limits, Log, Restriction
from dsh_handoff.agents.qwen import approval_mode
from dsh_handoff.agents.qwen.reader import QwenReader, recognise
from dsh_handoff.agents.server_entry import set_server
from dsh_handoff.agents.session_start import with_hook
from dsh_handoff.sessions import calls


class QwenLog(JsonLog):
    reader = QwenReader
    recognise = staticmethod(recognise)
    lines_to_recognise = 5

    def later_directory(self) -> str:
        return calls.string(self.last_record((b'"cwd"',), self.size), "cwd")

    def subagents(self, ids: Iterable[str]) -> Iterable[Log]:
        """All of a session's, however deeply nested, are in one folder."""
        if self.info.is_subagent or not is_name(self.info.id):
            return ()
        return self.readable(sorted((self.path.parent.parent / "subagents" / self.info.id).glob("*.jsonl")))

    def owns_spill(self, path: Path) -> bool:
        return path.parent.parent == (_runtime_folder() / "tmp").resolve() and path.suffix == ".output"

    def restriction(self) -> Restriction:
        return approval_mode.restriction(self.records(), _set_mode(_home()))


class Qwen(JsonLogAgent):
    log = QwenLog
    program = "qwen"
    mcp_client = "qwen"
    limits = Limits(file_bytes=24_000, result_bytes=24_000)

    def log_paths(self) -> Iterator[Path]:
        for project in entries(_runtime_folder() / "projects"):
            yield from (
                Path(entry) for entry in entries(Path(project, "chats")) if entry.name.endswith(".jsonl")
            )

    def stored_ids(self) -> Iterable[str]:
        archived = (_runtime_folder() / "projects").glob("*/chats/archive/*.jsonl")
        return (path.stem for path in [*self.log_paths(), *archived])

    def launch_arguments(self, prompt: str, restriction: Restriction) -> list[str]:
        mode = approval_mode.mode_for(restriction, _set_mode(Path(".qwen")) or _set_mode(_home()))
        return [*(["--approval-mode", mode] if mode else []), "-i", prompt]

    def settings_edits(self, commands: Commands | None) -> Edits:
        server = partial(set_server, commands=commands, alwaysLoadTools=True)  # Else they need a search.
        return {_home() / "settings.json": lambda text: edited_json(with_hook(text, commands), server)}


def _home() -> Path:
    return Path(os.environ.get("QWEN_HOME") or "~/.qwen").expanduser()


def _set_mode(folder: Path) -> str:
    return calls.string(settings_in(folder / "settings.json").get("tools"), "approvalMode")


def _runtime_folder() -> Path:
    return Path(os.environ.get("QWEN_RUNTIME_DIR") or _home()).expanduser()


AGENT = Qwen()
