"""The redaction boundary for structured data: every string inside it, except names that we made."""

from collections.abc import Iterator
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import replace

from dsh_handoff.redaction import Redactor

T = TypeVar("T")
# A remembered secret that happened to equal one of these would otherwise break pairing and pointers.
_NOT_TEXT = frozenset({"id", "ref", "kind", "action", "outcome", "language", "handoff_id", "level"})


def redacted(value: T, redactor: Redactor) -> T:
    """Takes structs, tuples, lists and dictionaries, and redacts all their text as one batch."""
    texts = list(dict.fromkeys(_texts(value)))
    changes = {old: new for old, new in zip(texts, redactor.redact_all(texts), strict=True) if old != new}
    return cast(T, _with(value, changes)) if changes else value


def _texts(value: Any) -> Iterator[str]:
    waiting = [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, Struct):
            waiting += [getattr(value, name) for name in value.__struct_fields__ if name not in _NOT_TEXT]
        elif isinstance(value, dict):
            waiting += value.values()
        elif isinstance(value, tuple | list):
            waiting += value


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
