"""One JSON record in, events out: what the readers share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from dsh_handoff.sessions.events import (
    Answered,
    Asked,
    BriefReceived,
    Event,
    Injected,
    SessionInfo,
    ToolReturned,
    Unreadable,
    UserSaid,
)
from dsh_handoff.sessions.marker import split_marked

T = TypeVar("T")
Json = bytes | msgspec.Raw
DAMAGE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)

# Escaped backslashes and whole pairs are matched too, so that the scan steps over them.
_SURROGATE = re.compile(rb"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F]..))")


_decoder: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)


def decode(record: Json, shape: type[T]) -> T:
    """Raises one of `DAMAGE`. Half an emoji, which Node writes when a cut splits one, becomes U+FFFD."""
    decoder: msgspec.json.Decoder[T] = _decoder(shape)
    try:
        return decoder.decode(record)
    except msgspec.ValidationError:
        raise
    except msgspec.DecodeError:
        mended = _SURROGATE.sub(lambda found: rb"\ufffd" if found[1] else found[0], bytes(record))
        return decoder.decode(mended)


def decode_or_none(text: str, shape: type[T]) -> T | None:
    """For JSON that a model or a tool wrote inside a string, where a wrong shape is no damage to the log."""
    try:
        return decode(text.encode(), shape)
    except DAMAGE:
        return None


def unknown_type(line: int) -> Unreadable:
    return Unreadable(line, "a record of an unknown type")


def without_text(line: int) -> Unreadable:
    """No agent takes an empty prompt, so its words are in a field that we do not know."""
    return Unreadable(line, "a prompt without text")


def typed(text: str) -> list[Event]:
    """The events for a message in the user's name, which may hold briefs of ours."""
    marked = split_marked(text)
    found: list[Event] = [BriefReceived(handoff_id) for handoff_id in marked.handoff_ids]
    if marked.unfinished:
        found.append(Injected("loaded", marked.unfinished))
    return [*found, UserSaid(marked.own)] if marked.own.strip() else found


def timed(found: Iterable[Event], timestamp: object) -> Iterator[Event]:
    """The events, with the record's ISO time on each result."""
    for event in found:
        yield replace(event, time=_seconds(str(timestamp))) if isinstance(event, ToolReturned) else event


def _seconds(timestamp: str) -> float:
    try:
        return datetime.fromisoformat(timestamp).timestamp()
    except (ValueError, OverflowError):
        return 0


class Unanswered:
    """Questions that the user's next message settles, though the log records no answer."""

    def __init__(self, *kinds: str) -> None:
        self._kinds = kinds
        self._open: dict[str, None] = {}

    def settled_by(self, event: Event) -> Iterator[Answered]:
        if isinstance(event, Asked) and event.kind in self._kinds:
            self._open[event.id] = None
        elif isinstance(event, Answered):
            self._open.pop(event.id, None)
        elif isinstance(event, UserSaid):
            yield from (Answered(question, "") for question in self._open)
            self._open.clear()


class Reader(ABC):
    """Takes the records of one session in order. A damaged record costs only itself."""

    def __init__(self, info: SessionInfo) -> None:
        self.info = info
        self.line = 0

    def read(self, record: Json) -> Iterable[Event]:
        self.line += 1
        try:
            return list(self._events(record))
        except msgspec.ValidationError:
            return [Unreadable(self.line, "a record of an unexpected shape")]
        except RecursionError:
            return [Unreadable(self.line, "a record nested too deeply")]
        except DAMAGE:
            return [Unreadable(self.line, "a line that is not JSON")]

    def skip(self, cause: str | None) -> Iterable[Event]:
        """Counts a line that is blank, or that was lost for `cause` before it reached the reader."""
        self.line += 1
        return [Unreadable(self.line, cause)] if cause else []

    @staticmethod
    def rewound(lines: Iterable[tuple[int, bytes]]) -> Iterable[range]:
        """The numbers of the lines that the user later took back, which takes a pass of its own to learn."""
        return ()

    def finish(self) -> Iterable[Event]:
        """What is still held back when a stored log ends."""
        return ()

    @abstractmethod
    def _events(self, record: Json) -> Iterable[Event]: ...
