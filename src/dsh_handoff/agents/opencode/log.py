"""One session in OpenCode's database. Only the tables of sessions are open to us."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Self, get_args

from msgspec.structs import replace

from dsh_handoff.agents.database import read_only
from dsh_handoff.agents.json_log import taken_back
from dsh_handoff.agents.opencode import settings
from dsh_handoff.agents.opencode.reader import OpenCodeReader
from dsh_handoff.agents.opencode.shapes import Message
from dsh_handoff.agents.protocol import Asks, Log, Restriction, told_to_ask
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import calls, lines
from dsh_handoff.sessions.events import Event, SessionInfo, Titled, ToolReturned
from dsh_handoff.sessions.records import decode_or_none

_SAMPLE_MESSAGES = 10
_UNTITLED = ("New session - ", "Child session - ")
# A session's own row is not touched by every message. A column may hold any value, which the bounds catch.
_MODIFIED = """min(4e9, max(0, coalesce(time_updated / 1e3, 0), coalesce((
    SELECT time_updated / 1e3 FROM message WHERE session_id = session.id ORDER BY time_created DESC LIMIT 1
), 0)))"""
_DATA = "CASE WHEN length(CAST(data AS BLOB)) <= :limit THEN CAST(data AS BLOB) END"


def sessions_in(path: Path) -> dict[str, float]:
    """When each session was last changed, by id."""
    with _opened(path) as database:
        return dict(database.execute(f"SELECT CAST(id AS TEXT), {_MODIFIED} FROM session WHERE id NOT NULL"))


@dataclass(frozen=True)
class OpenCodeLog(Log):
    title: str
    message_ids: tuple[str, ...]  # Fixed on opening, so that every pass sees the same messages.
    undo: str  # JSON that says which messages the user has undone. The next prompt deletes them.

    @classmethod
    def open(cls, path: Path, session_id: str) -> Self | None:
        with _opened(path) as database:
            texts = ", ".join(
                f"coalesce(CAST({name} AS TEXT), '')"
                for name in ("directory", "parent_id", "title", "revert")
            )
            row = database.execute(f"SELECT {texts}, {_MODIFIED} FROM session WHERE id = ?", [session_id])
            if not (found := row.fetchone()):
                return None
            directory, parent, title, undo, modified = found
            ordered = "SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id"
            ids = tuple(message_id for (message_id,) in database.execute(ordered, [session_id]))
            total = "SELECT coalesce(sum(length(CAST(data AS BLOB))), 0) FROM part WHERE session_id = ?"
            (size,) = database.execute(total, [session_id]).fetchone()
        if size > lines.MAX_LOG_BYTES:
            raise lines.too_large(path)
        if not ids and _is_in_a_newer_table(path, session_id):
            raise BadInput(
                f"OpenCode's session {session_id} is in a format newer than this dsh-handoff reads. "
                "Upgrade dsh-handoff."
            )
        info = SessionInfo("opencode", session_id, directory or None, is_subagent=bool(parent))
        return cls(path, info, size, modified, title, ids, undo)

    def events(self, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Event]:
        return self._events(self.message_ids, on_read)

    def sample(self) -> Iterator[Event]:
        ids = self.message_ids
        ends = ids[:_SAMPLE_MESSAGES] + ids[-_SAMPLE_MESSAGES:]
        return self._events(ends if self.is_long else ids, lambda _: None)

    @property
    def is_long(self) -> bool:
        return len(self.message_ids) > 2 * _SAMPLE_MESSAGES

    def subagents(self, ids: Iterable[str]) -> Iterable[Log]:
        return filter(None, (self.open(self.path, child) for child in ids))

    def owns_spill(self, path: Path) -> bool:
        return path.parent == (self.path.parent / "tool-output").resolve()

    def restriction(self) -> Restriction:
        """Plan mode is the agent named "plan", which each of the user's messages chooses anew."""
        with _opened(self.path) as database:
            rows = (_message(database, message_id) or b"" for message_id in reversed(self.message_ids))
            messages = (decode_or_none(row.decode(errors="replace"), Message) for row in rows)
            agent = next((each.agent for each in messages if each and each.role == "user"), "")
            opening = b"".join(part or b"" for id in self.message_ids[:1] for part in _parts(database, id))
        asks = max(told_to_ask(opening), settings.asks_in(self.info.cwd, agent), key=get_args(Asks).index)
        return Restriction(plan_mode=agent == "plan", asks=asks)

    def _events(self, message_ids: Iterable[str], on_read: Callable[[int], None]) -> Iterator[Event]:
        if self.title and not self.title.startswith(_UNTITLED):
            yield Titled(self.title)
        reader, undo = OpenCodeReader(self.info), decode_or_none(self.undo, dict)
        first_undone, ids = calls.string(undo, "messageID"), self.message_ids
        undone = set(ids[ids.index(first_undone) :] if first_undone in ids else ())
        with _opened(self.path) as database:
            for message_id in message_ids:
                parts = _parts(database, message_id, on_read)
                found = reader.read_message(_message(database, message_id), parts)
                yield from (
                    _undone(found, bool(calls.string(undo, "snapshot"))) if message_id in undone else found
                )


def _opened(path: Path) -> AbstractContextManager[sqlite3.Connection]:
    return read_only(path, ("session", "message", "part", "session_message"))


def _is_in_a_newer_table(path: Path, session_id: str) -> bool:
    try:
        with _opened(path) as database:
            query = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'user'"
            return bool(database.execute(query, [session_id]).fetchone())
    except BadInput:  # An older version has no such table.
        return False


def _message(database: sqlite3.Connection, message_id: str) -> bytes | None:
    given = {"id": message_id, "limit": lines.MAX_LINE_BYTES}
    rows = database.execute(f"SELECT {_DATA} FROM message WHERE id = :id", given)
    return next((data for (data,) in rows), None)


def _parts(
    database: sqlite3.Connection, message_id: str, on_read: Callable[[int], None] = lambda _: None
) -> Iterator[bytes | None]:
    given = {"id": message_id, "limit": lines.MAX_LINE_BYTES}
    for (data,) in database.execute(f"SELECT {_DATA} FROM part WHERE message_id = :id ORDER BY id", given):
        on_read(len(data or b""))
        yield data


def _undone(found: Iterable[Event], files_restored: bool) -> Iterator[Event]:
    """In a Git project, an undo also puts the files back."""
    for event in taken_back(found):
        yield replace(event, changed=()) if files_restored and isinstance(event, ToolReturned) else event
