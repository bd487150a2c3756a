"""The secret values that one session has shown, and where they stand in other text."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, quote_plus, unquote_to_bytes

from dsh_handoff.redaction.finder import LONGEST_CUE, Finder
from dsh_handoff.redaction.spans import COVER, Kind, Span, decode, encode
from dsh_handoff.redaction.values import is_distinctive
from dsh_handoff.redaction.view import View

# Shorter values are removed only as whole words: `hunter2` goes, and a hash that holds `a1b2c3` stays.
_MATCHES_INSIDE_WORDS = 10
_INSIDE_WORD = re.compile(rb"(?<=[A-Za-z0-9])(?<!%[0-9A-F]{2})(?<!\s-[A-Za-z])[A-Za-z0-9]")
# A shorter line of a key or a file may well be ordinary text.
_LINE_OF_A_KEY = re.compile(rb"[A-Za-z0-9+/=]{24,}")
_ESCAPED = re.compile(rb"""\\(["'\\$!`])""")


def _spellings(value: bytes) -> set[bytes]:
    if value.isalnum():
        return {value}
    text = decode(value)
    in_json = json.dumps(text, ensure_ascii=False)[1:-1]
    spellings = {
        value,
        encode(in_json),
        encode(json.dumps(in_json, ensure_ascii=False)[1:-1]),
        *map(encode, [json.dumps(text)[1:-1], quote(value), quote(value, safe=""), quote_plus(value)]),
    }
    # Values are looked for in a view, where a backslash in one may have been read as an escape.
    return {View(spelling).data for spelling in spellings}


def _readings(value: bytes, kind: Kind) -> set[bytes]:
    """What the value may stand for, given that it was found in a URL, a string literal or a key file."""
    lines = set(_LINE_OF_A_KEY.findall(value)) if b"\n" in value else set()
    if lines and kind == "private-key":
        return lines
    readings = {value, _ESCAPED.sub(rb"\1", value), *lines}
    if (unquoted := unquote_to_bytes(value)).isascii():
        readings.add(unquoted)
    return readings


class _Tier(NamedTuple):
    values: list[bytes]
    finder: Finder


class Memory:
    def __init__(self) -> None:
        self._kinds: dict[bytes, Kind] = {}
        self._unindexed: list[bytes] = []
        self._tiers: list[_Tier] = []

    def __len__(self) -> int:
        return len(self._kinds)

    def add(self, value: bytes, kind: Kind) -> None:
        """Ignores a value such as `postgres`, which elsewhere is most likely an ordinary word."""
        if value in self._kinds:
            return
        for reading in _readings(value, kind):
            if is_distinctive(reading, certain=kind == "environment"):
                for spelling in _spellings(reading):
                    if spelling.partition(b"\0")[0] and COVER not in spelling and spelling not in self._kinds:
                        self._kinds[spelling] = kind
                        self._unindexed.append(spelling)

    def learn_from(self, other: "Memory") -> None:
        for spelling, kind in other._kinds.copy().items():  # A copy, since its own thread may be adding.
            if spelling not in self._kinds:
                self._kinds[spelling] = kind
                self._unindexed.append(spelling)

    def find(self, data: bytes) -> Iterator[Span]:
        self._index()
        for values, finder in self._tiers:
            for index, start in finder.find(data):
                value = values[index]
                end = start + len(value)
                if data.startswith(value, start) and (
                    len(value) >= _MATCHES_INSIDE_WORDS
                    or not (_INSIDE_WORD.match(data, start) or _INSIDE_WORD.match(data, end))
                ):
                    yield Span(start, end, self._kinds[value])

    def _index(self) -> None:
        """A finder cannot grow. Tiers of rising size keep the cost of rebuilding near linear."""
        values, self._unindexed = self._unindexed, []
        if not values:
            return
        while self._tiers and len(self._tiers[-1].values) <= max(256, 4 * len(values)):
            values += self._tiers.pop().values
        cues = [value[:LONGEST_CUE].partition(b"\0")[0] for value in values]
        self._tiers.append(_Tier(values, Finder(cues)))
