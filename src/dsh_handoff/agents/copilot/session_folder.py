"""What Copilot CLI keeps beside a session's log and not in it: the title and the todos."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import calls, events


def title_in(folder: Path) -> Iterator[events.Titled]:
    if not (folder / "workspace.yaml").is_file():
        return
    from ruamel.yaml import YAML  # Slow to import.
    from ruamel.yaml.error import YAMLError

    with suppress(OSError, YAMLError, ValueError, RecursionError):
        if name := calls.string(YAML(typ="base").load(folder / "workspace.yaml"), "name"):
            yield events.Titled(name)


def todos_in(folder: Path) -> Iterator[events.TodosSet | events.Unreadable]:
    """The model keeps them with SQL, in a database of the session's own."""
    if not (folder / "session.db").is_file():
        return
    from dsh_handoff.agents.database import read_only

    try:
        with read_only(folder / "session.db", ("sqlite_master", "todos")) as database:
            has_any = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'todos'").fetchone()
            rows = has_any and database.execute("SELECT title, status FROM todos ORDER BY rowid").fetchall()
    except BadInput:
        yield events.Unreadable(0, "the todos in session.db")
        return
    if rows:
        listed = (
            calls.todo(str(title), "completed" if status == "done" else status) for title, status in rows
        )
        yield events.TodosSet(tuple(listed))
