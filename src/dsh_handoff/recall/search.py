"""Searching transcripts: `scan` finds blocks, `excerpts` cuts them, and `rank` puts the excerpts in order."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dsh_handoff.brief import narrative
from dsh_handoff.brief.terminal_codes import without_terminal_codes
from dsh_handoff.recall.excerpts import excerpt_spans
from dsh_handoff.recall.passages import PAGE_CHARS
from dsh_handoff.recall.query import Query, parse_query
from dsh_handoff.recall.rank import Excerpt, rank
from dsh_handoff.recall.scan import Block, Scanned, scan
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.store import Store
from dsh_handoff.store.transcript import RECALL_LABEL, unescaped

ANSWER_CHARS = 6000

# A few words are a look-up, which the first hits answer. A question's words are spread over more passages.
_LOOK_UP_WORDS = 3
_LOOK_UP_CHARS = 3500
_MAX_HITS = 20
_BLOCKS_RANKED = 100
_EXCERPTS_OF_A_HIT = 3
_HEADING_CHARS = 30
# Earlier answers of recall, and sections that only repeat the transcript, would crowd out the originals.
_OWN_SECTIONS = "|".join((*narrative.HEADINGS, "focus", "git"))
_NOT_SEARCHED = re.compile(
    rf"\S+ {RECALL_LABEL}\b|\w+#(?:brief|(?!{_OWN_SECTIONS})\S+ section of a brief)".encode()
)


class Hit(NamedTuple):
    ref: str
    label: str
    excerpt: str


class Found(NamedTuple):
    hits: list[Hit]
    total: int  # Passages with at least one of the words.


class _Piece(NamedTuple):
    """An excerpt, with where it stands."""

    excerpt: Excerpt
    block: Block
    start: int  # In the block's text.
    is_first: bool  # Of its passage.
    is_last: bool


def stored_chunks(store: Store, handoffs: Iterable[Handoff]) -> Iterator[bytes]:
    """Give the newest first: of a session handed off twice, only that transcript is read."""
    seen: set[str] = set()
    for handoff in handoffs:
        for chunk in () if handoff.source.id in seen else store.transcript(handoff.id):
            seen.add(handoff.source.id)
            yield chunk
        yield from store.sections(handoff.id)


def search(chunks: Iterable[bytes], typed: str, limit: int | None = None) -> Found:
    """The best passages: at most `limit`, or else what fits in `ANSWER_CHARS` at most.

    Give the chunks of the newest session first.
    """
    query = parse_query(typed)
    scanned = scan(chunks, query, _NOT_SEARCHED, max(_BLOCKS_RANKED, 4 * (limit or 0)))
    pieces = [piece for block in scanned.blocks for piece in _pieces(block, query, scanned)]
    order = rank(query, [piece.excerpt for piece in pieces], sum(scanned.passages_by_session))
    room = _LOOK_UP_CHARS if len(query.text.split()) <= _LOOK_UP_WORDS else ANSWER_CHARS
    chosen = _chosen((pieces[index] for index in order), limit, room)
    return Found([_hit(ref, its_pieces) for ref, its_pieces in chosen.items()], scanned.total)


def _pieces(block: Block, query: Query, scanned: Scanned) -> Iterator[_Piece]:
    heading = block.passage[: block.passage.find(b"\n")]
    label = heading.decode(errors="replace").partition(" ")[2]
    text = without_terminal_codes(unescaped(block.passage[block.start : block.end].decode(errors="ignore")))
    counts = scanned.passages_by_session
    place = sum(counts[block.session + 1 :]) + block.number - sum(counts[: block.session])
    for start, end in excerpt_spans(text, query.text):
        excerpt = Excerpt(text[start:end], label, place, len(block.passage))
        yield _Piece(excerpt, block, start, start == 0 and block.is_first, end == len(text) and block.is_last)


def _chosen(ranked: Iterable[_Piece], limit: int | None, room: int) -> dict[str, list[_Piece]]:
    """The excerpts to show, by ref. A text that stands in several passages is shown once."""
    chosen: dict[str, list[_Piece]] = {}
    seen: set[str] = set()
    for piece in ranked:
        text = piece.excerpt.text.strip()
        if text in seen or len(chosen.get(ref := _ref(piece), ())) == _EXCERPTS_OF_A_HIT:
            continue
        room -= len(text) + (0 if ref in chosen else _HEADING_CHARS)
        if (ref not in chosen and len(chosen) == (limit or _MAX_HITS)) or (room < 0 and not limit):
            break
        seen.add(text)
        chosen.setdefault(ref, []).append(piece)
    return chosen


def _ref(piece: _Piece) -> str:
    """With the page, in a passage of several."""
    passage = piece.block.passage
    before = passage[: piece.block.start].split(b"\n", 2)[2].decode(errors="ignore")
    page = (len(before) + piece.start + len(piece.excerpt.text) // 2) // PAGE_CHARS + 1
    ref = passage[: passage.find(b" ")].decode()
    return ref if page == 1 else f"{ref}/{page}"


def _hit(ref: str, pieces: list[_Piece]) -> Hit:
    """Its excerpts in the order of the text, with "…" wherever some is left out."""
    pieces.sort(key=lambda piece: (piece.block.start, piece.start))
    text = "" if pieces[0].is_first else "…"
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        end = piece.start + len(piece.excerpt.text)
        runs_on = following and following.block is piece.block and following.start == end
        text += piece.excerpt.text if runs_on or piece.is_last else f"{piece.excerpt.text.rstrip()}\n…\n"
    return Hit(ref, pieces[0].excerpt.label, text.rstrip())
