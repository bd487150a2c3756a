"""Editing another program's settings: all of its files or none, and nothing in them but our entries."""

import json
import re
import stat
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from dsh_handoff.errors import BadInput
from dsh_handoff.files import make_private_folder, write_whole

T = TypeVar("T")

_INDENT = re.compile(r"\n([ \t]+)\"")


def edit_all(edits: Mapping[Path, Callable[[str], str]]) -> list[Path]:
    """An absent file reads as empty, and one that ends up empty is deleted. Returns those that changed."""
    changed = {}
    for path, edit in edits.items():
        try:
            before = path.read_bytes().decode() if path.exists() else ""
            after = edit(before)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{path} cannot be edited safely, so nothing was changed: {error}") from None
        if after != before:
            changed[path] = after
    for path, text in changed.items():
        _write(path, text)
    return list(changed)


def edited_json(text: str, change: Callable[[dict[str, Any]], None]) -> str:
    """Keeps the order of keys, the indentation and the line endings."""
    document = json.loads(text) if text.strip() else {}
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    before = json.dumps(document)
    change(document)
    if json.dumps(document) == before:
        return text
    if not document:
        return ""
    indent = _INDENT.search(text)
    edited = json.dumps(document, indent=indent[1] if indent else 2, ensure_ascii=False)
    edited += "\n" if text.endswith("\n") or not text else ""
    # Half an emoji is valid in JSON only as an escape.
    edited = edited.encode(errors="backslashreplace").decode()
    return edited.replace("\n", "\r\n") if "\r\n" in text else edited


def part(parent: dict[str, Any], key: str, shape: type[T]) -> T:
    """The value under `key`, or a new and empty one. Raises ValueError if it is no `shape`."""
    value = parent.get(key, shape())
    if not isinstance(value, shape):
        raise ValueError(f"`{key}` has an unexpected shape")
    return value


def put(parent: dict[str, Any], key: str, value: object) -> None:
    """Sets `key`, or removes it if `value` is empty."""
    if value:
        parent[key] = value
    else:
        parent.pop(key, None)


def _write(path: Path, text: str) -> None:
    if not text and not path.is_symlink():
        path.unlink()
        return
    target = path.resolve()  # Settings are often links into a repository of dotfiles.
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600
    make_private_folder(target.parent)
    write_whole(target, (text or ("{}\n" if path.suffix == ".json" else "")).encode(), mode)
