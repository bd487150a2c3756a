"""Cutting a text into excerpts that end at a sentence or a line."""

import re
from collections.abc import Iterator

EXCERPT_CHARS = 450

_LAST_BREAK = re.compile(r".*(?:\n|(?<!\b\d)[.!?] |[。！？；])", re.DOTALL)  # Not after the "2." of a list.
_NEXT_BREAK = re.compile(r"\n|[.!?] |[。！？；]")


def excerpt_spans(text: str, whole: str) -> Iterator[tuple[int, int]]:
    """Start and end of each excerpt. None ends inside `whole`, the text that was asked for."""
    # "İ" is the one letter that grows when lowered, which would shift every position after it.
    lowered = text.replace("İ", "i").lower()
    start = 0
    while start < len(text):
        end = _end(text, start)
        straddling = lowered.find(whole, max(end - len(whole) + 1, start), end + len(whole) - 1)
        if straddling >= 0:
            end = straddling + len(whole)
            end = _next_break(text, end) or end
        yield start, end
        start = end


def _end(text: str, start: int) -> int:
    limit = start + EXCERPT_CHARS
    if len(text) <= limit + EXCERPT_CHARS // 5:
        return len(text)
    if found := _LAST_BREAK.match(text, start + EXCERPT_CHARS // 3, limit):
        return found.end()
    # A long sentence is kept whole. Text with no sentences in it is cut between words.
    return _next_break(text, limit) or text.rfind(" ", start + 1, limit) + 1 or limit


def _next_break(text: str, place: int) -> int:
    found = _NEXT_BREAK.search(text, place, place + EXCERPT_CHARS)
    return found.end() if found else 0
