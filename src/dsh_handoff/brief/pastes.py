"""Telling what a person wrote from the logs and code that they pasted around it."""

from collections.abc import Callable
from itertools import groupby

from dsh_handoff.brief.message_kinds import rule_sentences, shape
from dsh_handoff.brief.shorten import shorten
from dsh_handoff.patterns import lazy_pattern

# A shorter paste is as often the point of the message.
_LONG_PASTE_CHARS = 900
_KEPT_CHARS = 450
_FENCE = lazy_pattern(r"\s*(?:```|~~~)")
_INLINE_CODE = lazy_pattern(r"`[^`]+`")
_NOT_PROSE = lazy_pattern(r"[^\w\s,.'’\"!?*#，。、！？-]|[\d_]|\s\s")
_MOST_SYMBOLS_IN_PROSE = 0.12


def without_pastes(text: str, note: Callable[[int], str]) -> str:
    """The text with the middle of each long paste cut out. `note` says how much went."""
    parts = []
    for is_pasted, lines in groupby(_marked_lines(text), key=lambda marked: marked[0]):
        part = "\n".join(line for _, line in lines)
        is_long_paste = is_pasted and len(part) > _LONG_PASTE_CHARS
        parts.append(shorten(part, _KEPT_CHARS, note, rule_sentences) if is_long_paste else part)
    return "\n".join(parts)


def _marked_lines(text: str) -> list[tuple[bool, str]]:
    """A line is pasted if it is fenced, is full of symbols, or has the shape of an earlier one."""
    marked, shapes = [], set()
    in_fence = is_pasted = False
    for line in text.split("\n"):
        if _FENCE.match(line):
            in_fence, is_pasted = not in_fence, True
        elif words := _INLINE_CODE.sub("code", line).strip():
            dense = len(_NOT_PROSE.findall(words)) > len(words) * _MOST_SYMBOLS_IN_PROSE
            is_pasted = in_fence or dense or shape(words) in shapes
            shapes.add(shape(words))
        marked.append((is_pasted, line))
    return marked
