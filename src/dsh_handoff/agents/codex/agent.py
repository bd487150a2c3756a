"""Where Codex keeps its sessions and settings, and how it is started and set up."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from dsh_handoff.agents.codex.reader import CodexReader, recognise
from dsh_handoff.agents.folders import is_name
from dsh_handoff.agents.json_log import JsonLog, JsonLogAgent, ids_in, opening_records
from dsh_handoff.agents.protocol import Caller, Commands, Edits, Limits, Log
from dsh_handoff.agents.session_start import with_hook
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.lines import Extent, Lost


class CodexLog(JsonLog):
    """A rollout, as Codex calls a session's file."""

    reader = CodexReader
    recognise = staticmethod(recognise)

    def subagents(self, ids: Iterable[str]) -> Iterable[Log]:
        return self.readable(map(self._rollout, ids))

    def history(self) -> list[Extent | Lost]:
        """On a rewind or a fork, Codex starts a file that continues part of another."""
        extents, log = [Extent(self.path, self.size)], self
        while base := log._history_base():
            earlier = next(self.readable([log._rollout(calls.string(base, "thread_id"))]), None)
            end = calls.count(base, "end_byte_offset")
            if earlier is None or end is None or any(earlier.path == extent.path for extent in extents):
                return [Lost("the earlier part of this session is in a file that is missing"), *extents]
            log = earlier
            extents.insert(0, Extent(log.path, log.size, text_bytes=end))
        return [*extents]

    def _history_base(self) -> dict[str, Any]:
        records = opening_records(Extent(self.path, self.size), self.lines_to_recognise)
        header = next((record for record in records if recognise(record, self.path)), None)
        return calls.member(calls.member(header, "payload"), "history_base")

    def _rollout(self, rollout_id: str) -> Path | None:
        """The file whose name ends in the id, in the Codex home that this one is in, else in its folder."""
        if not is_name(rollout_id):
            return None
        name = f"*[-_]{rollout_id}"
        for folder in self.path.parents:
            if folder.name in ("sessions", "archived_sessions"):
                return next(iter([*_current(folder.parent, name), *_archived(folder.parent, name)]), None)
        return next(self.path.parent.glob(f"{name}.jsonl*"), None)


class Codex(JsonLogAgent):
    log = CodexLog
    program = "codex"
    mcp_client = "codex"
    limits = Limits(file_bytes=36_000, result_bytes=36_000)  # 10,000 tokens, at four bytes each.
    after_install = "Codex runs a hook only once you trust it: start Codex, and review it under /hooks."

    def log_paths(self) -> Iterator[Path]:
        return _current(_home())

    def stored_ids(self) -> Iterable[str]:
        return [*super().stored_ids(), *(name for path in _archived(_home()) for name in ids_in(path))]

    def caller(self, meta: Mapping[str, Any]) -> Caller:
        return Caller(session_id=calls.string(meta, "threadId"))

    def settings_edits(self, commands: Commands | None) -> Edits:
        from dsh_handoff.agents.codex.server_entry import with_server  # tomlkit is slow to import.

        return {
            _home() / "hooks.json": partial(with_hook, commands=commands),
            _home() / "config.toml": partial(with_server, argv=commands.server if commands else None),
        }


def _home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def _current(home: Path, name: str = "*") -> Iterator[Path]:
    return (home / "sessions").glob(f"*/*/*/{name}.jsonl*")


def _archived(home: Path, name: str = "*") -> Iterator[Path]:
    return (home / "archived_sessions").glob(f"{name}.jsonl*")


AGENT = Codex()
