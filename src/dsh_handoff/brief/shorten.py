"""Cutting text between words.

A secret may be recognised only later in the session, and is then removed by its whole value, so no cut
may leave half of one behind.
"""

from collections.abc import Callable

from dsh_handoff.patterns import lazy_pattern

_BREAK = lazy_pattern(r"[\s\u3000-\u9fff\uff00-\uffef]")


def start_of(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    found = _BREAK.search(text[limit::-1])
    return text[: limit - found.start()] if found else ""


def end_of(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    found = _BREAK.search(text, len(text) - limit - 1)
    return text[found.end() :] if found else ""


def clip(text: str, limit: int) -> str:
    """Keeps both ends."""
    if len(text) <= limit:
        return text
    return f"{start_of(text, limit * 2 // 3)} … {end_of(text, limit // 3 - 3)}"


def shorten(
    text: str, limit: int, note: Callable[[int], str], keep: Callable[[str], list[str]] | None = None
) -> str:
    """Keeps both ends, and what `keep` picks from between them. `note` says how much went."""
    start, end = start_of(text, limit * 2 // 3), end_of(text, limit // 3)
    middle = text[len(start) : len(text) - len(end)]
    kept: list[str] = []
    room = limit
    for sentence in dict.fromkeys(keep(text)) if keep else ():
        if len(sentence) <= room and sentence not in start and sentence not in end:
            kept.append(sentence)
            room -= len(sentence)
    cut = max(len(middle) - sum(map(len, kept)), 1)
    return " ".join(filter(None, [start, note(cut), *(f"{sentence} …" for sentence in kept), end]))
