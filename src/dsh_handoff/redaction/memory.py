"""The secret values that one session has shown, and where they stand in other text."""

import json
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, quote_plus, unquote_to_bytes

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.finder import LONGEST_CUE, Finder
from dsh_handoff.redaction.fingerprints import Fingerprints
from dsh_handoff.redaction.spans import COVER, Kind, Span, decode, encode
from dsh_handoff.redaction.values import is_distinctive
from dsh_handoff.redaction.view import View

# A shorter line of a key or a file may well be ordinary text.
_LINE_OF_A_KEY = lazy_pattern(rb"[A-Za-z0-9+/=]{24,}")
_ESCAPED = lazy_pattern(rb"""\\(["'\\$!`])""")


def _spellings(value: bytes) -> set[bytes]:
    """The value as it is, escaped once or twice for JSON, and encoded for a URL."""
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


class _Remembered(NamedTuple):
    kind: Kind
    value: bytes  # The one that this is a spelling of.


class _Tier(NamedTuple):
    spellings: list[bytes]
    finder: Finder


class Memory:
    """Values in clear, which no file holds, and the fingerprints of those that earlier sessions showed."""

    def __init__(self) -> None:
        self._by_spelling: dict[bytes, _Remembered] = {}
        # The others were only in the environment, and are no business of the chain's.
        self._shown: set[bytes] = set()
        self._unindexed: list[bytes] = []
        self._tiers: list[_Tier] = []
        self._inherited = Fingerprints(b"")

    def __len__(self) -> int:
        return len(self._by_spelling) + len(self._inherited)

    def add(self, value: bytes, kind: Kind) -> None:
        """Remembers the value, unless elsewhere it is most likely an ordinary word, as `postgres` is."""
        if kind != "environment":
            self._shown.add(value)
        if value in self._by_spelling:
            return
        for reading in _readings(value, kind):
            if is_distinctive(reading, certain=kind == "environment"):
                for spelling in _spellings(reading):
                    if spelling.partition(b"\0")[0] and COVER not in spelling:
                        self._keep(spelling, _Remembered(kind, value))

    def learn_from(self, other: "Memory") -> None:
        # Copies, since its own thread may be adding.
        for spelling, remembered in other._by_spelling.copy().items():
            self._keep(spelling, remembered)
        self._shown |= other._shown.copy()

    def inherit(self, fingerprints: Fingerprints) -> None:
        if self._inherited.key != fingerprints.key:
            self._inherited = Fingerprints(fingerprints.key)
        self._inherited.update(fingerprints)

    def fingerprints(self, key: bytes) -> Fingerprints:
        """The fingerprints of the values that this session has shown, and of those that it inherited."""
        fingerprints = Fingerprints(key)
        if self._inherited.key == key:
            fingerprints.update(self._inherited)
        for spelling, remembered in self._by_spelling.items():
            if remembered.value in self._shown:
                fingerprints.add(spelling, remembered.kind)
        return fingerprints

    @property
    def has_shown_any(self) -> bool:
        return bool(self._shown)

    @property
    def has_inherited_any(self) -> bool:
        return bool(self._inherited)

    def find(self, data: bytes) -> Iterator[Span]:
        self._index()
        for tier in self._tiers:
            for number, start in tier.finder.find(data):
                spelling = tier.spellings[number]
                if data.startswith(spelling, start):
                    remembered = self._by_spelling[spelling]
                    self._shown.add(remembered.value)
                    yield Span(start, start + len(spelling), remembered.kind)
        yield from self._inherited.find(data)

    def _keep(self, spelling: bytes, remembered: _Remembered) -> None:
        if spelling not in self._by_spelling:
            self._by_spelling[spelling] = remembered
            self._unindexed.append(spelling)

    def _index(self) -> None:
        """Makes new values findable. A finder cannot grow, so tiers of rising size keep this near linear."""
        values, self._unindexed = self._unindexed, []
        if not values:
            return
        while self._tiers and len(self._tiers[-1].spellings) <= max(256, 4 * len(values)):
            values += self._tiers.pop().spellings
        cues = [value[:LONGEST_CUE].partition(b"\0")[0] for value in values]
        self._tiers.append(_Tier(values, Finder(cues)))
