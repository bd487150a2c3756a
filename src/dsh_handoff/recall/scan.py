"""Finding the pieces of transcripts that are worth ranking, in one pass and in bounded memory.

Transcripts are scanned, not indexed: an index costs as much as fifty scans, and misses parts of words.
"""

import heapq
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import hyperscan

from dsh_handoff.recall.query import Query
from dsh_handoff.recall.rank import weight_of
from dsh_handoff.store.transcript import OPENER

_BLOCK_BYTES = 4000
# Hyperscan refuses much longer strings. Blocks that are cut inside a line overlap by as much.
_LONGEST_STRING = 200
_USUAL_BYTES = 1000
_EXACT_TEXT = 1  # The bit of the query's whole text. Those of its terms follow.


class Block(NamedTuple):
    """A passage, or some lines of a long one."""

    passage: bytes  # All that stands between two openers.
    start: int
    end: int
    session: int  # 0 for the newest.
    number: int  # Counts the passages as they come.
    held: int  # A bit for each string of the query that it holds.
    weight: float

    @property
    def is_first(self) -> bool:
        return self.start == _text_start(self.passage)

    @property
    def is_last(self) -> bool:
        return self.end == _text_end(self.passage)


class Scanned(NamedTuple):
    blocks: list[Block]
    total: int  # Passages with at least one of the words.
    passages_by_session: list[int]


def scan(chunks: Iterable[bytes], query: Query, skipped: re.Pattern[bytes], keep: int) -> Scanned:
    """The `keep` most promising blocks. Chunks come newest session first; `skipped` matches headings."""
    finder = _Finder(query)
    weight = cache(lambda label: weight_of(label.decode(errors="replace")))
    blocks: list[Block] = []
    sizes: Counter[int] = Counter()
    sessions: dict[bytes, int] = {}
    passages_by_session: Counter[int] = Counter()
    number = total = 0
    for chunk in chunks:
        passages = chunk.split(OPENER)[1:]
        session = sessions.setdefault(passages[0].partition(b"#")[0], len(sessions)) if passages else 0
        passages_by_session[session] += len(passages)
        for passage in passages:
            number += 1
            found = False
            for start, end in _spans(passage):
                held = finder.held(passage[start:end])
                if held and not skipped.match(passage):
                    label = passage[passage.find(b" ") + 1 : passage.find(b"\n")]
                    blocks.append(Block(passage, start, end, session, number, held, weight(label)))
                    sizes[held] += 1
                    found = True
            total += found
        blocks = _most_promising(blocks, sizes, number, keep)
    return Scanned(blocks, total, [passages_by_session[session] for session in range(len(sessions))])


class _Finder:
    def __init__(self, query: Query) -> None:
        strings = [(0, query.typed), *enumerate(query.strings)]
        spellings = {(1 << bit, spelling) for bit, text in strings for spelling in _spellings(text)}
        self._bits = [bit for bit, _ in spellings]
        self._held = 0
        self._database = hyperscan.Database()
        self._database.compile(
            expressions=[spelling for _, spelling in spellings],
            ids=list(range(len(spellings))),
            flags=hyperscan.HS_FLAG_CASELESS | hyperscan.HS_FLAG_SINGLEMATCH,
            literal=True,
        )

    def held(self, data: bytes) -> int:
        """A bit for each of the query's strings that the data holds."""
        self._held = 0
        self._database.scan(data, self._note)
        return self._held

    def _note(self, index: int, start: int, end: int, flags: int, context: object) -> None:
        self._held |= self._bits[index]


def _spellings(text: str) -> set[bytes]:
    """Hyperscan ignores the case of ASCII letters only, and knows nothing of Unicode's forms."""
    cases = (text,) if text.isascii() else (text, text.upper(), text.title(), text.capitalize())
    forms = (unicodedata.normalize(form, case) for case in cases for form in ("NFC", "NFD"))
    return {form.encode()[:_LONGEST_STRING] for form in forms}


def _text_start(passage: bytes) -> int:
    """After the heading and the fence, or "user" would find every message of the user's."""
    return passage.find(b"\n", passage.find(b"\n") + 1) + 1


def _text_end(passage: bytes) -> int:
    return passage.rfind(b"\n", 0, -1)


def _spans(passage: bytes) -> Iterator[tuple[int, int]]:
    """The text of a passage in blocks of whole lines."""
    start, last = _text_start(passage), _text_end(passage)
    while last - start > _BLOCK_BYTES:
        line_end = passage.rfind(b"\n", start + _BLOCK_BYTES // 2, start + _BLOCK_BYTES) + 1
        yield start, line_end or start + _BLOCK_BYTES
        start = line_end or start + _BLOCK_BYTES - _LONGEST_STRING
    yield start, last


def _most_promising(blocks: list[Block], sizes: Counter[int], passages: int, keep: int) -> list[Block]:
    """Those with more and rarer words, for their length, and then the later. Rarity is as seen so far."""
    if len(blocks) <= keep:
        return blocks
    bits = [1 << place for place in range(max(sizes).bit_length())]
    rarity = {
        bit: math.log(2 + passages / (1 + sum(n for held, n in sizes.items() if held & bit))) for bit in bits
    }
    rarity[_EXACT_TEXT] += 2 * sum(rarity.values())
    worth = cache(lambda held: sum(rarity[bit] for bit in bits if held & bit))

    def promise(block: Block) -> tuple[float, int, int]:
        length = max(block.end - block.start, _USUAL_BYTES) + 3 * _USUAL_BYTES
        return worth(block.held) * block.weight / length, -block.session, block.number

    return heapq.nlargest(keep, blocks, key=promise)
