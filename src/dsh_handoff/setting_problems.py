"""Saying in plain words what is wrong with each setting. No message quotes a value."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import PureWindowsPath
from typing import Any

import msgspec
from msgspec import inspect

from dsh_handoff.phrase import Phrase

# JavaScript's largest exact whole number, since settings pass through DSH.
LARGEST = 2**53 - 1

_MUST_BE = Phrase("`{key}` must be {expected}.", "`{key}` 必须是{expected}。")
_AT_LEAST = Phrase("a whole number, in digits, of at least {low}", "不小于 {low} 的整数，只写数字")
_WHOLE = Phrase("a whole number from {low} to {high}", " {low} 到 {high} 之间的整数")
_NUMBER = Phrase("a number from {low} to {high}", " {low} 到 {high} 之间的数")
_ONE_OF = Phrase("one of {options}", "下列之一：{options}")
_UNKNOWN = Phrase(
    "`{key}` is not a setting. Remove it, or write `{nearest}`.",
    "没有 `{key}` 这项设置。请删除，或改为 `{nearest}`。",
)
_HALF_A_PAIR = Phrase(
    "`{key}` is empty, but `{other}` is set. Set both, or neither.",
    "`{key}` 为空，但设置了 `{other}`。请两项都填，或都留空。",
)
_OUTSIDE = Phrase(
    "`handoffDir` must be a folder inside the workspace, written like `.dsh/handoffs`.",
    "`handoffDir` 必须是工作区内的目录，写法如 `.dsh/handoffs`。",
)
_IN_GIT = Phrase(
    "`handoffDir` cannot be in `.git`, which is Git's own.", "`handoffDir` 不能位于 Git 自用的 `.git` 中。"
)
_SPACE = Phrase(
    "`handoffDir` has a folder name that starts or ends with a space.",
    "`handoffDir` 中有目录名以空格开头或结尾。",
)


def setting_problems(values: Mapping[str, Any], schema: type[msgspec.Struct]) -> dict[str, Phrase]:
    """Returns a sentence for every key that is refused."""
    problems = dict(_wrong_fields(values, schema))
    folder = values.get("handoffDir")
    if isinstance(folder, str) and (problem := _folder_problem(folder)):
        problems["handoffDir"] = problem
    pair = ("summarizationProvider", "summarizationModel")
    for key, other in (pair, pair[::-1]):
        if values.get(other) and not values.get(key):
            problems[key] = _HALF_A_PAIR.filled(key=key, other=other)
    return problems


def _wrong_fields(values: Mapping[str, Any], schema: type[msgspec.Struct]) -> Iterator[tuple[str, Phrase]]:
    types = {field.encode_name: field.type for field in msgspec.structs.fields(schema)}
    for key, value in values.items():
        if key not in types:
            (nearest,) = get_close_matches(str(key), types, n=1, cutoff=0)
            yield key, _UNKNOWN.filled(key=key, nearest=nearest)
            continue
        try:
            msgspec.convert(value, types[key])
        except msgspec.ValidationError:
            yield key, _MUST_BE.filled(key=key, expected=_expected(inspect.type_info(types[key])))


def _expected(kind: inspect.Type) -> Phrase:
    match kind:
        case inspect.IntType(ge=low, le=high):
            return (_AT_LEAST if high == LARGEST else _WHOLE).filled(low=low, high=high)
        case inspect.FloatType(ge=low, le=high):
            return _NUMBER.filled(low=low, high=high)
        case inspect.LiteralType(values=options):
            return _ONE_OF.filled(options=", ".join(f"`{option}`" for option in options))
        case inspect.BoolType():
            return Phrase("`true` or `false`", " `true` 或 `false`")
    return Phrase("text", "文本")


def _folder_problem(written: str) -> Phrase | None:
    folder = PureWindowsPath(written)  # Understands both kinds of separator.
    # Nothing expands `~`, `$HOME` or `%USERPROFILE%` here, so each would become a folder of that name.
    from_home = written.startswith(("~", "$", "%"))
    if not written.strip() or not folder.parts or folder.anchor or from_home:
        return _OUTSIDE
    if ".." in folder.parts or "\0" in written:
        return _OUTSIDE
    if any(part != part.strip() for part in folder.parts):
        return _SPACE
    return _IN_GIT if ".git" in map(str.lower, folder.parts) else None
