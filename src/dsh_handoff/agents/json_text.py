"""Changing a JSON document by editing its text, so that comments and layout stay byte for byte.

Taking our entries out must also take out the objects that were made to hold them, and leave those that the
user had, empty. The layout tells them apart: the first member of a container that was empty is written
right behind its bracket, as in `{"hooks": ...}`, while a container that we make breaks the line first.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from dsh_handoff.patterns import lazy_pattern

T = TypeVar("T")

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
# A string is matched too, so that the scan steps over it: "http://a"  // comment  /* comment */
_COMMENT = lazy_pattern(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/", re.S)
_TRAILING_COMMA = lazy_pattern(rf"({_STRING})|,(?=\s*[\]}}])")
_SEPARATORS = lazy_pattern(r"[\s,:]*")
_INDENT = lazy_pattern(r'\n([ \t]+)"')
_DECODER = json.JSONDecoder()


def edited_json(text: str, change: Callable[[dict[str, Any]], None]) -> str:
    """The text after `change` has edited the object in it. Nothing, if nothing of the user's is left."""
    before, after = _parse(text), _parse(text)
    change(after)
    document = _Document(text)
    _prune(before, after, document.is_the_users)
    if after == before:
        return text
    if not text.strip():
        return f"{_dumps(after, '  ')}\n"
    if not after and not document.is_the_users(()) and text.lstrip()[0] + text.rstrip()[-1] == "{}":
        return ""
    document.update((), before, after)
    if _parse(document.text) != after:
        raise ValueError("its layout is unusual")
    return document.text


def settings_in(path: Path) -> dict[str, Any]:
    """What a settings file holds. One that is absent or damaged sets nothing."""
    try:
        return _parse(path.read_text("utf-8-sig")) if path.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}


def part(parent: dict[str, Any], key: str, shape: type[T]) -> T:
    """The container under `key`, made if need be. One that stays empty is not written."""
    value = parent.setdefault(key, shape())
    if not isinstance(value, shape):
        raise ValueError(f"`{key}` has an unexpected shape")
    return value


Route = tuple[str | int, ...]  # The keys and indexes that lead to a value.


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


class _Container(NamedTuple):
    start: int  # Of its opening bracket.
    members: list[_Member]
    close: int  # Of its closing bracket.

    def member(self, key: str | int) -> _Member:
        """The last with that key, as parsers take it."""
        return next(member for member in reversed(self.members) if member.key == key)


class _Document:
    def __init__(self, text: str) -> None:
        self.text, self._code = text, _blanked(text, _COMMENT)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._indent = indent[1] if (indent := _INDENT.search(self._code)) else "  "

    def is_the_users(self, route: Route) -> bool:
        """Whether a container was there before our entries, or has a comment."""
        container = self._container(route)
        inside = slice(container.start, container.close)
        was_empty = not container.members or container.members[0].start == container.start + 1
        return was_empty or self.text[inside] != self._code[inside]

    def update(self, route: Route, old: Any, new: Any) -> None:
        if old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict):
            for key, value in new.items():
                if key in old:
                    self.update((*route, key), old[key], value)
                else:
                    self._append(route, f"{json.dumps(key)}: ", value)
            for key in [key for key in old if key not in new]:
                self._remove(route, key)
        elif isinstance(old, list) and isinstance(new, list):
            self._update_list(route, list(old), new)
        else:
            member = self._container(route[:-1]).member(route[-1])
            self._splice(member.value_start, member.end, self._written(new, len(route)))

    def _update_list(self, route: Route, old: list[Any], new: list[Any]) -> None:
        while len(old) > len(new):
            index = next((index for index, value in enumerate(new) if value != old[index]), len(new))
            self._remove(route, index)
            del old[index]
        for index, value in enumerate(new):
            if index < len(old):
                self.update((*route, index), old[index], value)
            else:
                self._append(route, "", value)

    def _append(self, route: Route, label: str, value: Any) -> None:
        container = self._container(route)
        end = len(self.text[: container.close].rstrip())
        if end == container.start + 1:
            self._splice(end, end, label + self._written(value, len(route)))
            return
        depth = len(route) + 1
        member = self._newline + self._indent * depth + label + self._written(value, depth)
        last = container.members[-1].end if container.members else end
        ends_in_comma = "," in self._code[last : container.close]
        self._splice(end, end, member + "," * ends_in_comma)
        if container.members and not ends_in_comma:
            self._splice(last, last, ",")

    def _remove(self, route: Route, key: str | int) -> None:
        """Takes out a member, the space before it, and the comma behind it, or else the one before it."""
        container = self._container(route)
        member = container.member(key)
        start = len(self.text[: member.start].rstrip())
        behind = self._code.find(",", member.end, _skip(self._code, member.end))
        before = len(self._code[:start].rstrip()) - 1
        if behind >= 0:
            self._splice(behind, behind + 1, "")
        self._splice(start, member.end, "")
        if behind < 0 and self._code[before] == ",":
            self._splice(before, before + 1, "")
        elif member.start == container.start + 1 and len(container.members) > 1:
            rest = self.text[start:]  # The next member takes its place, which says whose the container is.
            self._splice(start, start + len(rest) - len(rest.lstrip()), "")

    def _container(self, route: Route) -> _Container:
        plain = _blanked(self._code, _TRAILING_COMMA)
        container = _scan(plain, _skip(plain, 0))
        for key in route:
            container = _scan(plain, container.member(key).value_start)
        return container

    def _written(self, value: Any, depth: int) -> str:
        return _dumps(value, self._indent).replace("\n", self._newline + self._indent * depth)

    def _splice(self, start: int, end: int, new: str) -> None:
        self.text, self._code = (text[:start] + new + text[end:] for text in (self.text, self._code))


def _scan(plain: str, start: int) -> _Container:
    members: list[_Member] = []
    position = _skip(plain, start + 1)
    while plain[position] not in "]}":
        key: str | int = len(members)
        value_start = position
        if plain[start] == "{":
            key, key_end = _DECODER.raw_decode(plain, position)
            value_start = _skip(plain, key_end)
        _, end = _DECODER.raw_decode(plain, value_start)
        members.append(_Member(key, position, value_start, end))
        position = _skip(plain, end)
    return _Container(start, members, position)


def _prune(old: Any, new: dict[str, Any], is_the_users: Callable[[Route], bool], route: Route = ()) -> None:
    """Drops the containers that the change made or emptied, unless they are the user's."""
    for key, value in list(new.items()):
        earlier = old.get(key) if isinstance(old, dict) else None
        if isinstance(value, dict | list) and value != earlier:
            if isinstance(value, dict):
                _prune(earlier, value, is_the_users, (*route, key))
            if not value and not (earlier and is_the_users((*route, key))):
                del new[key]


def _parse(text: str) -> dict[str, Any]:
    document = json.loads(_blanked(_blanked(text, _COMMENT), _TRAILING_COMMA)) if text.strip() else {}
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return document


def _blanked(text: str, pattern: re.Pattern[str]) -> str:
    """Spaces in place of what is no plain JSON, so that every position stays the same."""
    return pattern.sub(lambda found: found[1] or " " * len(found[0]), text)


def _skip(text: str, position: int) -> int:
    separators = _SEPARATORS.match(text, position)
    return separators.end() if separators else position


def _dumps(value: Any, indent: str) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False)
