"""Where Codex keeps its sessions and settings, and how it is started and set up."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, Self

from dsh_handoff.agents.codex import prompts, settings
from dsh_handoff.agents.codex.reader import CodexReader, first_prompt, recognise
from dsh_handoff.agents.folders import is_name
from dsh_handoff.agents.json_log import JsonLog, JsonLogAgent, ids_in, opening_records
from dsh_handoff.agents.protocol import Caller, Commands, Edits, Limits, Log, Restriction
from dsh_handoff.agents.session_start import with_hook
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.events import Event, Titled
from dsh_handoff.sessions.lines import MISSING_START, Extent, Lost

_LINES_TO_FIRST_PROMPT = 40
_SESSIONS_TO_SEARCH = 50


class CodexLog(JsonLog):
    """A rollout, as Codex calls a session's file."""

    reader = CodexReader
    recognise = staticmethod(recognise)

    def later_directory(self) -> str:
        """The last turn's. A session can be resumed anywhere."""
        record = self.last_record((b'"turn_context"',), self.size)
        return calls.string(record.get("payload"), "cwd") if record.get("type") == "turn_context" else ""

    def events(self, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Event]:
        yield from super().events(on_read)
        yield from self._title()

    def sample(self) -> Iterator[Event]:
        yield from super().sample()
        yield from self._title()

    def restriction(self) -> Restriction:
        return settings.restriction(self.records())

    def subagents(self, ids: Iterable[str]) -> Iterable[Log]:
        return self.readable(map(self._rollout, ids))

    def history(self) -> list[Extent | Lost]:
        return self._history

    @cached_property
    def _history(self) -> list[Extent | Lost]:
        """On a rewind or a fork, and on clearing the context for a plan, Codex starts another file."""
        extents, log = [Extent(self.path, self.size)], self
        while True:
            if base := log._history_base():
                end = calls.count(base, "end_byte_offset")
                found = None if end is None else log._rollout(calls.string(base, "thread_id"))
                earlier = next(self.readable([found]), None)
            elif (plan := log._opening_plan()) is not None:
                earlier, end = log._planner_of(plan) if plan else None, None
            else:
                return [*extents]
            if earlier is None or any(earlier.path == extent.path for extent in extents):
                return [MISSING_START, *extents]
            log = earlier
            extents.insert(0, Extent(log.path, log.size, text_bytes=end))

    def _opening_plan(self) -> str | None:
        prompt = first_prompt(opening_records(Extent(self.path, self.size), _LINES_TO_FIRST_PROMPT))
        return None if self.info.is_subagent else prompts.plan_to_carry_out(prompt, self._own_home())

    def _planner_of(self, plan: str) -> Self | None:
        """Nothing names it, so it is the directory's latest session before this that ended on that plan."""
        home = self._own_home()
        before = (path for path in _rollouts(home) if _order(path) < _order(self.path)) if home else ()
        logs = self.readable(sorted(before, key=_order, reverse=True))
        here = (log for log in logs if log.info.cwd == self.info.cwd and not log.info.is_subagent)
        return next((log for log in islice(here, _SESSIONS_TO_SEARCH) if log._last_plan() == plan), None)

    def _last_plan(self) -> str:
        report = calls.member(self.last_record((b'"Plan"',), self.size), "payload")
        return calls.string(report.get("item"), "text").strip()

    def _history_base(self) -> dict[str, Any]:
        records = opening_records(Extent(self.path, self.size), self.lines_to_recognise)
        header = next((record for record in records if recognise(record, self.path)), None)
        return calls.member(calls.member(header, "payload"), "history_base")

    def _rollout(self, rollout_id: str) -> Path | None:
        """The file whose name ends in the id, in the Codex home that this one is in, else in its folder."""
        if not is_name(rollout_id):
            return None
        name = f"*[-_]{rollout_id}"
        home = self._own_home()
        return next(_rollouts(home, name) if home else self.path.parent.glob(f"{name}.jsonl*"), None)

    def _own_home(self) -> Path | None:
        homes = (
            folder.parent for folder in self.path.parents if folder.name in ("sessions", "archived_sessions")
        )
        return next(homes, None)

    def _title(self) -> Iterator[Event]:
        """Titles, also those given with `/rename`, are kept outside the rollouts."""
        home = self._own_home()
        if home and (index := home / "session_index.jsonl").is_file():
            status = index.stat()
            if title := _titles(Extent(index, status.st_size), status.st_mtime_ns).get(self.info.id):
                yield Titled(title)


class Codex(JsonLogAgent):
    log = CodexLog
    program = "codex"
    mcp_client = "codex"
    limits = Limits(file_bytes=36_000, result_bytes=36_000)  # 10,000 tokens, at four bytes each.
    after_install = "Codex runs a hook only once you trust it: start Codex, and review it under /hooks."

    def log_paths(self) -> Iterator[Path]:
        return _rollouts(_home())

    def launch_arguments(self, prompt: str, restriction: Restriction) -> list[str]:
        return [*settings.arguments(restriction, _home()), prompt]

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


def _rollouts(home: Path, name: str = "*") -> Iterator[Path]:
    yield from (home / "sessions").glob(f"*/*/*/{name}.jsonl*")
    yield from (home / "archived_sessions").glob(f"{name}.jsonl*")


def _order(rollout: Path) -> str:
    """Its id, which sorts by the time when it was made."""
    return ids_in(rollout)[-1]


@lru_cache(maxsize=1)
def _titles(index: Extent, _modified: int) -> dict[str, str]:
    """Each session's last title. A listing asks for many, so the index is read once for each state of it."""
    records = opening_records(index, sys.maxsize)
    return {calls.string(record, "id"): calls.string(record, "thread_name") for record in records}


AGENT = Codex()
