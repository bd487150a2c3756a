"""The Python API. docs/python.md shows it in use."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import fields

from dsh_handoff.agents.find import find_session, newest_session
from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.config import parse_config
from dsh_handoff.errors import BadInput
from dsh_handoff.pipeline import from_log
from dsh_handoff.pipeline.archive import handoffs_in
from dsh_handoff.pipeline.from_log import Created
from dsh_handoff.recall.search import Hit, stored_chunks
from dsh_handoff.recall.search import search as search_chunks
from dsh_handoff.redaction import start_loading
from dsh_handoff.store.store import Store
from dsh_handoff.validation import checked

StrPath = str | os.PathLike[str]


def create(
    session: StrPath | None = None,
    *,
    directory: StrPath = ".",
    narrative: Narrative | None = None,
    focus: str = "",
    config: Mapping[str, object] | None = None,
) -> Created:
    """Write the brief and the transcript of a stored session under `directory`.

    `session` is a log file or a session's id; without it, the directory's newest session is taken.
    `config` takes the plugin's settings, such as `briefMaxTokens`. Raises `BadInput` for a mistake in the
    arguments or a log that cannot be read.
    """
    start_loading()
    narrative = _checked(narrative)
    settings, folder = parse_config(dict(config or {})), _existing(directory)
    log = newest_session(folder, warnings.warn) if session is None else find_session(os.fspath(session))
    return from_log.create(Store.default(), settings, log, folder, narrative=narrative, focus=focus)


def search(query: str, *, directory: StrPath | None = ".", limit: int | None = None) -> list[Hit]:
    """The best passages in the handoffs of `directory` and their chains; with None, in all handoffs.

    Without a `limit`, they hold up to 6,000 characters together.
    """
    if limit is not None and limit < 1:
        raise BadInput("`limit` must be at least 1.")
    store = Store.default()
    handoffs = handoffs_in(store, None if directory is None else _existing(directory))
    return search_chunks(stored_chunks(store, handoffs), query, limit).hits


def _checked(narrative: object) -> Narrative | None:
    if narrative is None:
        return None
    if not isinstance(narrative, Narrative):
        raise BadInput("`narrative` must be a dsh_handoff.Narrative.")
    # A struct checks no types when it is made.
    given = {field.encode_name: getattr(narrative, field.name) for field in fields(Narrative)}
    return checked({name: value for name, value in given.items() if value}, Narrative, "Bad `narrative`")


def _existing(directory: StrPath) -> Path:
    if not Path(directory).is_dir():
        raise BadInput(f"{directory} is not a directory.")
    return Path(directory).resolve()
