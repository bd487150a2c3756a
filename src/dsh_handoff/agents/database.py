"""Reading another program's SQLite database, in place and while it runs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dsh_handoff.errors import BadInput


@contextmanager
def read_only(path: Path, tables: tuple[str, ...]) -> Iterator[sqlite3.Connection]:
    """A connection that sees one moment of `tables`, and is denied all others, which may hold credentials.

    Raises `BadInput` if the database is damaged or has another layout.
    """

    def authorize(action: int, table: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ:
            return sqlite3.SQLITE_OK if table in tables else sqlite3.SQLITE_DENY
        allowed = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_FUNCTION)
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            database.execute("BEGIN")
            database.set_authorizer(authorize)
            yield database
    except sqlite3.Error as error:
        is_other_layout = str(error).startswith(("no such table", "no such column"))
        advice = " Its format may be newer than this dsh-handoff: upgrade dsh-handoff." * is_other_layout
        raise BadInput(f"{path} cannot be read: {error}.{advice}") from None
