"""The protocol for an agent that keeps each session in a file of JSON lines, plain or compressed."""

import stat
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from dsh_handoff.agents.folders import UUID
from dsh_handoff.agents.protocol import Agent, Log, Stored
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import events
from dsh_handoff.sessions.events import Event, SessionInfo
from dsh_handoff.sessions.lines import MAX_LOG_BYTES, Extent, Line, Lost, read_lines, too_large
from dsh_handoff.sessions.records import DAMAGE, Reader, decode

TAIL_BYTES = 64 << 10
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


class JsonLog(Log):
    """A file that is recognised by one of its first records, and read by a `Reader`."""

    reader: ClassVar[type[Reader]]
    lines_to_recognise: ClassVar[int] = 20

    @staticmethod
    @abstractmethod
    def recognise(record: dict[str, Any], path: Path) -> SessionInfo | None:
        """The session that `record` opens, if it is this agent's."""

    @classmethod
    def open(cls, path: Path) -> Self | None:
        """None if the file is not this agent's. Raises `BadInput` for an unknown version or a huge file."""
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > MAX_LOG_BYTES:
            raise too_large(path)
        for record in opening_records(Extent(path, status.st_size), cls.lines_to_recognise):
            if info := cls.recognise(record, path):
                log = cls(path.absolute(), info, status.st_size, status.st_mtime)
                cwd = log.later_directory() or info.cwd
                return cls(log.path, replace(info, cwd=cwd), log.size, log.modified)
        return None

    @classmethod
    def readable(cls, paths: Iterable[Path | None]) -> Iterator[Self]:
        """The logs among files that were found, not named by the user."""
        for path in filter(None, paths):
            try:
                if log := cls.open(path):
                    yield log
            except (BadInput, OSError):
                continue

    @property
    def is_long(self) -> bool:
        return self.size > 2 * self._sample_bytes

    def events(self, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Event]:
        reader = self.reader(self.info)
        numbered = ((n, line) for n, line in enumerate(self._lines(), 1) if isinstance(line, bytes))
        rewound = sorted(reader.rewound(numbered), key=lambda lines: -lines.start)
        rewound_until = 0
        for number, line in enumerate(self._lines(on_read), 1):
            while rewound and rewound[-1].start <= number:
                rewound_until = max(rewound_until, rewound.pop().stop)
            found = _read(reader, line)
            yield from taken_back(found) if number < rewound_until else found
        yield from reader.finish()

    def records(self) -> Iterator[bytes]:
        return (line for line in self._lines() if isinstance(line, bytes))

    def sample(self) -> Iterator[Event]:
        reader = self.reader(self.info)
        extents = [Extent(self.path, self.size)]
        if self.is_long:
            part = self._sample_bytes
            extents = [Extent(self.path, part), Extent(self.path, self.size, self.size - part)]
        for extent in extents:
            for line in read_lines(extent):
                yield from _read(reader, line)

    def later_directory(self) -> str:
        """Where the session works now, if the log can name another place than it began in."""
        return ""

    def last_record(self, keys: tuple[bytes, ...], within: int) -> dict[str, Any]:
        """The last record that holds one of `keys`, in about the last `within` bytes; else an empty one."""
        window = TAIL_BYTES
        while True:
            lines = read_lines(Extent(self.path, self.size, max(self.size - window, 0)))
            holding = (line for line in lines if isinstance(line, bytes) and any(key in line for key in keys))
            for line in deque(holding, maxlen=1):
                with suppress(*DAMAGE):  # The window may begin within it.
                    return decode(line, dict[str, Any])
            if window >= within:
                return {}
            window *= 16

    def history(self) -> list[Extent | Lost]:
        """The parts of files that hold the session, oldest first."""
        return [Extent(self.path, self.size)]

    @property
    def _sample_bytes(self) -> int:
        return _SAMPLE_BYTES // 4 if self.path.suffix.startswith(".zst") else _SAMPLE_BYTES

    def _lines(self, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Line]:
        for extent in self.history():
            if isinstance(extent, Lost):
                yield extent
            else:
                yield from read_lines(extent, on_read)


class JsonLogAgent(Agent):
    """An agent whose sessions are `JsonLog`s, each with its id in the name of its file or folder."""

    log: ClassVar[type[JsonLog]]

    @abstractmethod
    def log_paths(self) -> Iterable[Path]: ...

    def stored(self) -> Iterator[Stored]:
        for path in self.log_paths():
            with suppress(OSError):  # It has just been deleted, or is a link to nothing.
                yield Stored(str(path), path.stat().st_mtime, partial(self.log.open, path))

    def stored_ids(self) -> Iterable[str]:
        return (name for path in self.log_paths() for name in ids_in(path))

    def open(self, path: Path) -> Log | None:
        return self.log.open(path)

    def open_by_id(self, session_id: str) -> Log | None:
        named = (path for path in self.log_paths() if session_id in ids_in(path))
        return next(filter(None, map(self.log.open, named)), None)


def ids_in(path: Path) -> tuple[str, ...]:
    """The parts of a log's path that may be its session's id."""
    return path.parent.name, path.stem, *UUID.findall(path.name)


def opening_records(extent: Extent, lines: int) -> Iterator[dict[str, Any]]:
    for line in islice(read_lines(extent), lines):
        if isinstance(line, Lost):
            break
        try:
            yield decode(line, dict[str, Any])
        except DAMAGE:
            continue


def taken_back(found: Iterable[Event]) -> Iterator[Event]:
    """What is left of events after a rewind. It withdraws what was said; what the tools did stays done."""
    for event in found:
        if isinstance(event, events.UserSaid):
            yield events.Injected("rewound prompt", event.text)
        elif not isinstance(event, _TAKEN_BACK):
            yield event


def _read(reader: Reader, line: Line) -> Iterable[Event]:
    if isinstance(line, Lost):
        return reader.skip(line.cause)
    return reader.read(line) if line.strip() else reader.skip(None)


def too_new(path: Path, title: str, version: int | None, newest: int) -> BadInput:
    named = "an unknown format" if version is None else f"format version {version}"
    return BadInput(
        f"{path} is a log of {title} in {named}, and this dsh-handoff reads up to version {newest}. "
        "Upgrade dsh-handoff."
    )
