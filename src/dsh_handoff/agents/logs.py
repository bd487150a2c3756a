"""A stored log of any agent, recognised by its content and read as a stream of events."""

import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from dsh_handoff.agents import claude, codex, dsh, places
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Agent, Event, SessionInfo
from dsh_handoff.sessions.lines import MAX_LOG_BYTES, Extent, Line, Lost, read_lines, too_large
from dsh_handoff.sessions.records import DAMAGE, Reader, decode

_READERS: dict[Agent, type[Reader]] = {
    "dsh": dsh.DshReader,
    "claude": claude.ClaudeReader,
    "codex": codex.CodexReader,
}
# Claude Code has no header, and may open with many lines of bookkeeping.
_LINES_TO_RECOGNISE = 1000
_SAMPLE_BYTES = 128 << 10
_TAKEN_BACK = (
    events.Asked,
    events.Answered,
    events.TodosSet,
    events.GoalSet,
    events.PlanSet,
    events.Compacted,
    events.BriefReceived,
)


@dataclass(frozen=True)
class Log:
    path: Path
    info: SessionInfo
    size: int
    modified: float
    _base: dict[str, Any]  # Codex's pointer to the file that this one continues.

    @property
    def is_long(self) -> bool:
        """Whether `sample` leaves part of it out."""
        return self.size > 2 * self._sample_bytes

    def events(self, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Event]:
        """Every call gives the same events, also while the agent is still writing."""
        reader = _READERS[self.info.agent](self.info)
        numbered = ((n, line) for n, line in enumerate(self._lines(), 1) if isinstance(line, bytes))
        rewound = sorted(reader.rewound(numbered), key=lambda lines: -lines.start)
        rewound_until = 0
        for number, line in enumerate(self._lines(on_read), 1):
            while rewound and rewound[-1].start <= number:
                rewound_until = max(rewound_until, rewound.pop().stop)
            found = _read(reader, line)
            yield from _taken_back(found) if number < rewound_until else found
        yield from reader.finish()

    def records(self) -> Iterator[bytes]:
        return (line for line in self._lines() if isinstance(line, bytes))

    def sample(self) -> Iterator[Event]:
        """The events at both ends, which give the title and the current context at a fixed cost."""
        reader = _READERS[self.info.agent](self.info)
        extents = [Extent(self.path, self.size)]
        if self.is_long:
            part = self._sample_bytes
            extents = [Extent(self.path, part), Extent(self.path, self.size, self.size - part)]
        for extent in extents:
            for line in read_lines(extent):
                yield from _read(reader, line)

    @property
    def _sample_bytes(self) -> int:
        return _SAMPLE_BYTES // 4 if self.path.suffix.startswith(".zst") else _SAMPLE_BYTES

    def _lines(self, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Line]:
        for extent in reversed(self._history()):
            if isinstance(extent, Lost):
                yield extent
            else:
                yield from read_lines(extent, on_read)

    def _history(self) -> list[Extent | Lost]:
        """Newest first. On a rewind or a fork, Codex starts a file that continues part of another."""
        extents, log = [Extent(self.path, self.size)], self
        while base := log._base:
            path = places.codex_rollout(log.path, calls.string(base, "thread_id"))
            end = calls.count(base, "end_byte_offset")
            earlier = try_open_log(path) if path and all(path != extent.path for extent in extents) else None
            if earlier is None or end is None:
                return [*extents, Lost("the earlier part of this session is in a file that is missing")]
            log = earlier
            extents.append(Extent(log.path, log.size, text_bytes=end))
        return [*extents]


def open_log(path: Path) -> Log:
    """Raises `BadInput` for what is no log, is of an unknown version, or is past the size limit."""
    try:
        status = path.stat()
    except FileNotFoundError:
        raise BadInput(f"{path} does not exist.") from None
    if not stat.S_ISREG(status.st_mode):
        raise BadInput(f"{path} is not a file.")
    if status.st_size > MAX_LOG_BYTES:
        raise too_large(path)
    for line in islice(read_lines(Extent(path, status.st_size)), _LINES_TO_RECOGNISE):
        if isinstance(line, Lost):
            break
        try:
            record = decode(line, dict[str, Any])
        except DAMAGE:
            continue
        for recognise in (dsh.recognise, codex.recognise, claude.recognise):
            if info := recognise(record, path):
                base = calls.member(calls.member(record, "payload"), "history_base")
                return Log(path.absolute(), info, status.st_size, status.st_mtime, base)
    raise BadInput(
        f"{path} is not a session log of DSH, Claude Code or Codex, or its start is missing. "
        "A log is UTF-8 JSON lines, plain or compressed with zstd."
    )


def try_open_log(path: Path) -> Log | None:
    """For files that were found, not named by the user."""
    try:
        return open_log(path)
    except (BadInput, OSError):
        return None


def _read(reader: Reader, line: Line) -> Iterable[Event]:
    if isinstance(line, Lost):
        return reader.skip(line.cause)
    return reader.read(line) if line.strip() else reader.skip(None)


def _taken_back(found: Iterable[Event]) -> Iterator[Event]:
    """A rewind withdraws what was said. What the tools did stays done."""
    for event in found:
        if isinstance(event, events.UserSaid):
            yield events.Injected("rewound prompt", event.text)
        elif not isinstance(event, _TAKEN_BACK):
            yield event
