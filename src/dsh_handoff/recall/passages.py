"""Reading passages by their refs: one, page by page, or a run of neighbours."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dsh_handoff.brief.refs import parse_ref
from dsh_handoff.errors import BadInput
from dsh_handoff.store.transcript import OPENER, StoredPassage, decode_passage

PAGE_CHARS = 8000
NEIGHBOURS = 3

# What follows the first number of a range: "-15", "..15" or " - a1b2c3#15".
_RANGE_END = re.compile(r" ?(?:-|–|\.\.) ?(?:\w*#)?(\d{1,9})\b")


class Page(NamedTuple):
    passage: StoredPassage
    text: str
    number: int
    pages: int


def read_passages(chunks: Iterable[bytes], pointer: str) -> Iterator[StoredPassage]:
    """The passage that a ref names, or those of a range.

    A number that the transcript does not keep, such as that of the model's reasoning, gives its neighbours.
    """
    ref = parse_ref(pointer)
    if ref is None:
        raise BadInput("`ref` must be a pointer from a brief or an earlier result, such as a1b2c3#12.")
    tag, _, name = ref.passage.partition("#")
    end = _RANGE_END.match(pointer.lower().partition(ref.passage)[2])
    if not name.isdecimal():
        found = _named(chunks, ref.passage)
    elif end:
        found = _numbered(chunks, tag, *sorted((int(name), int(end[1]))))
    else:
        found = _at_or_around(chunks, tag, int(name))
    if (first := next(found, None)) is None:
        raise BadInput(f"This chain has no passage {ref.passage}{end[0] if end else ''}.")
    yield first
    yield from found


def page_of(passage: StoredPassage, number: int) -> Page:
    pages = max(math.ceil(len(passage.text) / PAGE_CHARS), 1)
    if number > pages:
        raise BadInput(f"{passage.ref} ends on page {pages}.")
    return Page(passage, passage.text[(number - 1) * PAGE_CHARS : number * PAGE_CHARS], number, pages)


def number_of(passage: StoredPassage) -> int | None:
    """None for a section of a brief."""
    name = passage.ref.partition("#")[2]
    return int(name) if name.isdecimal() else None


def _named(chunks: Iterable[bytes], ref: str) -> Iterator[StoredPassage]:
    for chunk in chunks:
        if (start := chunk.find(OPENER + f"{ref} ".encode())) >= 0:
            yield _at(chunk, start)
            return


def _numbered(chunks: Iterable[bytes], tag: str, first: int, last: int) -> Iterator[StoredPassage]:
    heading = re.compile(re.escape(OPENER) + rf"{tag}#(\d+) ".encode())
    seen = set()
    for chunk in chunks:
        for found in heading.finditer(chunk):
            if first <= (number := int(found[1])) <= last and number not in seen:
                seen.add(number)
                yield _at(chunk, found.start())


def _at_or_around(chunks: Iterable[bytes], tag: str, number: int) -> Iterator[StoredPassage]:
    around = []
    for passage in _numbered(chunks, tag, number - NEIGHBOURS, number + NEIGHBOURS):
        if number_of(passage) == number:
            yield passage
            return
        around.append(passage)
    yield from around


def _at(chunk: bytes, start: int) -> StoredPassage:
    end = chunk.find(OPENER, start + 1)
    return decode_passage(chunk[start + len(OPENER) : end if end >= 0 else None])
