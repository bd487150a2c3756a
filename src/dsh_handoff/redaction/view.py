"""The text as a person would read it, with a way back to the offsets of the original.

Sessions are full of JSON inside JSON and of coloured output. Rules match on a copy with escapes undone and
colour codes dropped. Escaped quotes stay, since only their backslashes tell which quote closes a string.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property, lru_cache
from itertools import accumulate

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.spans import Span, cover_placeholders, encode

# Up to eight backslashes: four levels of quoting.
# `\n`, `\\n`, `\u5bc6`, or the `\x1b` of a colour code.
_ESCAPE = lazy_pattern(rb"(\\\\{0,7}+(?:[nrt/]|u[0-9a-fA-F]{4}|(?:x1[bB]|033|e)(?=\[)))")
_COLOUR = lazy_pattern(rb"(\x1b(?:\[[0-9;:?]{0,64}[A-Za-z]|\(B))")
_MEANINGS = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b"/": b"/"}


@lru_cache(maxsize=4096)
def _unescape(escape: bytes) -> bytes:
    code = escape.lstrip(b"\\")
    if code.startswith(b"u"):
        return encode(chr(int(code[1:], 16)))
    return _MEANINGS.get(code, b"\x1b")


class _Rewrite:
    """One substitution over the whole text. Its offset table is built only if a secret needs it."""

    def __init__(self, pattern: re.Pattern[bytes], meaning: Callable[[bytes], bytes], data: bytes) -> None:
        self._before = pattern.split(data)
        self._after = self._before.copy()
        self._after[1::2] = map(meaning, self._before[1::2])
        self.data = b"".join(self._after)

    @cached_property
    def _edges(self) -> tuple[list[int], list[int]]:
        return [0, *accumulate(map(len, self._before))], [0, *accumulate(map(len, self._after))]

    def original(self, span: Span) -> Span:
        """Odd pieces are the rewritten ones: a span that touches one takes all of it."""
        before, after = self._edges
        first = bisect_right(after, span.start) - 1
        last = bisect_left(after, span.end) - 1
        start = before[first] + (0 if first % 2 else span.start - after[first])
        end = before[last + 1] if last % 2 else before[last] + span.end - after[last]
        return Span(start, end, span.kind)


class View:
    def __init__(self, source: bytes) -> None:
        self._rewrites: list[_Rewrite] = []
        self.data = cover_placeholders(source)
        if b"\\" in self.data:
            self._rewrite(_ESCAPE, _unescape)
        if b"\x1b" in self.data:
            self._rewrite(_COLOUR, lambda _: b"")

    def _rewrite(self, pattern: re.Pattern[bytes], meaning: Callable[[bytes], bytes]) -> None:
        self._rewrites.append(_Rewrite(pattern, meaning, self.data))
        self.data = self._rewrites[-1].data

    def original(self, span: Span) -> Span:
        for rewrite in reversed(self._rewrites):
            span = rewrite.original(span)
        return span
