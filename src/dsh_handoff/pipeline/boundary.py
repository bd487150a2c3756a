"""The redaction boundary for structured data: every string inside it, except names that we made."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from dsh_handoff.redaction import Redactor

T = TypeVar("T")
# A remembered secret that happened to equal one of these would otherwise break pairing and pointers.
_NOT_TEXT = frozenset({"id", "ref", "kind", "action", "outcome", "language", "handoff_id", "tag", "level"})

_PATHS = frozenset({"path", "cwd", "targets", "reads", "transcript"})
_LEARNT_AT_ONCE = 1000


def redacted(value: T, redactor: Redactor) -> T:
    """Takes structs, tuples, lists and dictionaries, and redacts all their text as one batch."""
    texts = _texts(value, redactor)
    changes = {old: new for old, new in zip(texts, redactor.redact_all(texts), strict=True) if old != new}
    return cast(T, _with(value, changes)) if changes else value


def learning(values: Iterable[T], redactor: Redactor) -> Iterator[T]:
    """Passes the values on unredacted, while the redactor remembers the secrets in them."""
    waiting = iter(values)
    while batch := list(islice(waiting, _LEARNT_AT_ONCE)):
        redactor.learn(_texts(batch, redactor))
        yield from batch


def _texts(value: Any, redactor: Redactor) -> list[str]:
    """Each different string in the value. The redactor is told which of them are the names of files."""
    texts: dict[str, None] = {}
    paths: list[str] = []
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            texts[value] = None
        elif isinstance(value, Struct):
            for name in value.__struct_fields__:
                if name not in _NOT_TEXT and (field := getattr(value, name)):
                    waiting.append(field)
                    if name in _PATHS:
                        paths += field if isinstance(field, tuple) else [str(field)]
        elif isinstance(value, dict):
            waiting += value.values()
        elif isinstance(value, tuple | list):
            waiting += value
    redactor.names.add_paths(paths)
    return list(texts)


def _with(value: Any, changes: dict[str, str]) -> Any:
    if isinstance(value, str):
        return changes.get(value, value)
    if isinstance(value, Struct):
        names = (name for name in value.__struct_fields__ if name not in _NOT_TEXT)
        return replace(value, **{name: _with(getattr(value, name), changes) for name in names})
    if isinstance(value, dict):
        return {key: _with(entry, changes) for key, entry in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(_with(entry, changes) for entry in value)
    return value
