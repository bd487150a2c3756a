"""Where secrets stand in a piece of UTF-8, and the placeholders that replace them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from typing import Literal, NamedTuple

from dsh_handoff.patterns import lazy_pattern

Kind = Literal[
    "api-token", "authorization", "cookie", "environment", "password", "private-key", "secret", "webhook"
]

PLACEHOLDER = lazy_pattern(r"<redacted:([a-z][a-z-]{0,31})>")
_PLACEHOLDER_BYTES = lazy_pattern(PLACEHOLDER.pattern.encode())

# Neither byte occurs in UTF-8. One separates the texts of a batch; the other covers placeholders, so that
# no rule reads them.
BOUNDARY = b"\xff"
COVER = b"\xfe"


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind
    is_guess: bool = False
    """No syntax ties the value to a secret's name: only its look, or a word near it, speaks for one."""


def encode(text: str) -> bytes:
    """To UTF-8. Lone surrogates, which Node writes when a cut splits an emoji, survive the round trip."""
    return text.encode("utf-8", "surrogatepass")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def count_placeholders(text: str) -> dict[str, int]:
    """How many placeholders of each kind the text holds, sorted by kind."""
    return dict(sorted(Counter(PLACEHOLDER.findall(text)).items()))


def cover_placeholders(data: bytes) -> bytes:
    return _PLACEHOLDER_BYTES.sub(lambda match: COVER * len(match[0]), data)


def distribute(spans: Iterable[Span], lengths: Iterable[int]) -> list[list[Span]]:
    """Spans in pieces of these lengths that were joined, for each piece and counted from its start."""
    starts = [0, *accumulate(lengths)]
    found: list[list[Span]] = [[] for _ in starts[1:]]
    for span in spans:
        number = bisect_right(starts, span.start) - 1
        found[number].append(Span(span.start - starts[number], span.end - starts[number], span.kind))
    return found


def replace(data: bytes, spans: Iterable[Span]) -> bytes:
    """Puts placeholders in. Overlapping spans become one, named after the longest that starts first."""
    pieces: list[bytes] = []
    done = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.start >= done:
            pieces += data[done : span.start], f"<redacted:{span.kind}>".encode()
        done = max(done, span.end)
    return b"".join([*pieces, data[done:]]) if pieces else data
