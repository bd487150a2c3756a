"""Searching transcripts, and reading a passage by its pointer.

They are scanned, not indexed: an index costs as much as fifty scans, and misses parts of words.
"""

import heapq
import math
import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from dsh_handoff.brief.refs import parse_ref
from dsh_handoff.errors import BadInput
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.store import Store
from dsh_handoff.store.transcript import OPENER, StoredPassage, decode_passage

PAGE_CHARS = 8000
MAX_QUERY_CHARS = 2000
RECALL_LABEL = "recall"
_MAX_TERMS = 12
_EXCERPT_CHARS = 400
_OPENERS = BytesAhoCorasick([OPENER])
_HAN_RUN = re.compile(r"[\u4e00-\u9fff]+")
_FILLER = re.compile(r"[a-z]|an|and|are|did|do|for|how|in|is|it|of|on|or|the|to|was|were|what|which|why|with")
_AROUND_A_WORD = "\"'`“”‘’,;:?!.()[]，。；：？！、（）"
# Earlier answers of recall, and sections that only repeat the transcript, would crowd out the originals.
_NOT_SEARCHED = re.compile(
    rf"\S+ {RECALL_LABEL}\b|\w+#(?:words|brief|standing|last_words|compaction|plan) ".encode()
)
_FROM_USER = re.compile(rb"\S+ user")


class Hit(NamedTuple):
    ref: str
    label: str
    excerpt: str


class Found(NamedTuple):
    hits: list[Hit]
    total: int  # Passages with at least one of the words.


class Page(NamedTuple):
    passage: StoredPassage
    text: str
    number: int
    pages: int


def stored_chunks(store: Store, handoffs: Iterable[Handoff]) -> Iterator[bytes]:
    """Give the newest first: of a session handed off twice, only that transcript is read."""
    seen: set[str] = set()
    for handoff in handoffs:
        for chunk in () if handoff.source.id in seen else store.transcript(handoff.id):
            seen.add(handoff.source.id)
            yield chunk
        yield from store.sections(handoff.id)


def read_page(chunks: Iterable[bytes], pointer: str) -> Page:
    ref = parse_ref(pointer)
    if ref is None:
        raise BadInput("`ref` must be a pointer from a brief or an earlier result, such as a1b2c3#12.")
    opening = OPENER + f"{ref.passage} ".encode()
    for chunk in chunks:
        if (start := chunk.find(opening)) >= 0:
            passage = decode_passage(chunk[start + len(OPENER) :].partition(OPENER)[0])
            pages = max(math.ceil(len(passage.text) / PAGE_CHARS), 1)
            if ref.page > pages:
                raise BadInput(f"{ref.passage} ends on page {pages}.")
            text = passage.text[(ref.page - 1) * PAGE_CHARS : ref.page * PAGE_CHARS]
            return Page(passage, text, ref.page, pages)
    raise BadInput(f"This chain has no passage {ref.passage}.")


def search(chunks: Iterable[bytes], query: str, limit: int = 8) -> Found:
    """Passages that hold the whole query come first, then those with more, and rarer, words of it."""
    terms = _terms(query)
    # One finder for each term: alone, a term is sought with SIMD, several times faster than by `in`.
    finders = [BytesAhoCorasick([term.encode()]) for term in terms]
    lower = _lowering(query)
    # The best few for each set of terms, since a term's rarity is known only at the end.
    best: dict[int, list[tuple[tuple[bool, int, int], bytes]]] = {}
    sizes: Counter[int] = Counter()
    passages, order = 0, count()
    for chunk in chunks:
        lowered = lower(chunk)
        passages += chunk.count(OPENER)
        for raw, held in _matches(chunk, lowered, finders):
            sizes[held] += 1
            kept = best.setdefault(held, [])
            merit = (bool(_FROM_USER.match(raw)), -len(raw).bit_length(), next(order))
            (heapq.heappush if len(kept) < 2 * limit else heapq.heappushpop)(kept, (merit, raw))
    weights = [
        math.log(2 + passages / (1 + sum(size for held, size in sizes.items() if held >> bit & 1)))
        for bit in range(len(terms))
    ]
    scores = {held: sum(w for bit, w in enumerate(weights) if held >> bit & 1) for held in best}
    ranked = sorted(((scores[held], *entry) for held, kept in best.items() for entry in kept), reverse=True)
    hits: dict[str, Hit] = {}
    for _, _, raw in ranked:
        hit = _hit(decode_passage(raw), dict(zip(terms, weights, strict=True)))
        hits.setdefault(hit.excerpt, hit)
        if len(hits) == limit:
            break
    return Found(list(hits.values()), sizes.total())


def _matches(
    chunk: bytes, lowered: bytes, finders: Sequence[BytesAhoCorasick]
) -> Iterator[tuple[bytes, int]]:
    """Each passage that holds any term, with a bit for each that it holds."""
    found = [finder.find_matches_as_indexes(lowered) for finder in finders]
    if not any(found):
        return
    starts = [end for _, _, end in _OPENERS.find_matches_as_indexes(lowered)]
    held: dict[int, int] = {}
    for bit, matches in enumerate(found):
        passage_end = 0
        for _, at, _ in matches:
            if at < passage_end or (index := bisect(starts, at) - 1) < 0:
                continue
            # Not in the heading or its fence, or "user" would find every message of the user's.
            if at > lowered.find(b"\n", lowered.find(b"\n", starts[index]) + 1):
                passage_end = starts[index + 1] if index + 1 < len(starts) else len(lowered)
                held[index] = held.get(index, 0) | 1 << bit
    originals = chunk.split(OPENER)[1:]
    for index in sorted(held):
        if not _NOT_SEARCHED.match(originals[index]):
            yield originals[index], held[index]


def _terms(query: str) -> list[str]:
    """The whole query, its words, and for Chinese, which has no spaces, each pair of characters."""
    if len(query) > MAX_QUERY_CHARS:
        raise BadInput(f"The query is longer than {MAX_QUERY_CHARS} characters. Use a few words of it.")
    whole = query.strip().lower()
    if not whole:
        raise BadInput("The query is empty.")
    words = [word.strip(_AROUND_A_WORD) or word for word in _HAN_RUN.sub(r" \g<0> ", whole).split()]
    pairs = [run[at : at + 2] for run in _HAN_RUN.findall(whole) for at in range(len(run) - 1)]
    longest_first = sorted((word for word in words if not _FILLER.fullmatch(word)), key=len, reverse=True)
    return list(dict.fromkeys([whole, whole.strip("\"'`“”") or whole, *longest_first, *pairs]))[:_MAX_TERMS]


def _lowering(query: str) -> Callable[[bytes], bytes]:
    """Lowering ASCII alone is several times faster, and enough unless the query has other cased letters."""
    if all(letter.isascii() or letter.lower() == letter.upper() for letter in query):
        return bytes.lower
    return lambda chunk: chunk.decode(errors="replace").lower().encode()


def _hit(passage: StoredPassage, weights: dict[str, float]) -> Hit:
    text = passage.text
    # "İ" is the one letter that grows when lowered, which would shift every position after it.
    lowered = text.replace("İ", "i").lower()

    def merit(at: int) -> float:
        window = lowered[max(at - _EXCERPT_CHARS // 3, 0) : at + _EXCERPT_CHARS * 2 // 3]
        return sum(weight for term, weight in weights.items() if term[:100] in window)

    places = [
        found.start()
        for term in weights
        for found, _ in zip(re.finditer(re.escape(term), lowered), range(50), strict=False)
    ]
    at = max(places, key=merit, default=0)
    start = max(min(at - _EXCERPT_CHARS // 3, len(text) - _EXCERPT_CHARS), 0)
    end = start + _EXCERPT_CHARS
    excerpt = ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
    page = at // PAGE_CHARS + 1
    return Hit(passage.ref if page == 1 else f"{passage.ref}/{page}", passage.label, excerpt)
