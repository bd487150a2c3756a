"""Fitting sections of entries into a size, and saying what was left out."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Literal

import msgspec
from msgspec import Struct

# Measured against DeepSeek's tokenizer: the median error is 0% on English and code, 12% high on Chinese.
BYTES_PER_TOKEN = 3.8


class Rank(IntEnum):
    """The order in which room is given out."""

    CORE = 0
    OPEN_WORK = 1
    NARRATIVE = 2
    RULE = 3  # The user's shortest messages and their rules, and what they refused.
    EVIDENCE = 4
    RECENT = 5  # The answers of the last turns.
    INSTRUCTION = 6
    GIST = 7
    ANSWER = 8
    DETAIL = 9
    REPEAT = 10
    # These get room only while nothing above is missing.
    ACKNOWLEDGEMENT = 11
    LONG_PASTE = 12
    # This gets room only while the brief is small: tokens are what the user pays.
    SPARE = 13


class Entry(Struct, frozen=True):
    forms: Sequence[tuple[Rank, str]]  # From the shortest to the whole; a shortened one says so itself.
    turn: int = 0  # Within a rank, lower goes first.
    needs: int | None = None  # The place in its section of an entry without which it would mislead.
    counted_as: Literal["entry", "reply", "nothing"] = "entry"  # "nothing" only labels or repeats others.


class Section(Struct, frozen=True):
    name: str
    heading: str
    entries: Sequence[Entry]

    def whole(self) -> str:
        return "\n".join(entry.forms[-1][1] for entry in self.entries)


def size(text: str) -> int:
    return len(text.encode())


def tokens(text: str) -> int:
    return -int(-size(text) // BYTES_PER_TOKEN)


def size_in_json(text: str) -> int:
    """Its size once escaped, which is what some agents cap a tool's result by."""
    return len(msgspec.json.encode(text)) - len('""')


def fit(
    sections: Sequence[Section],
    room: int,
    omission: Callable[[Section, Sequence[Entry]], str],
    measure: Callable[[str], int] = size,
    reserve: int = 0,
) -> str:
    """The sections in `room` bytes, or in as few as their headings and omission notes need.

    Each section that lacks entries ends on `omission(section, missing)`. Forms of the rank SPARE leave
    `reserve` bytes unused.
    """
    whole = "".join(f"\n\n{section.heading}\n{section.whole()}".rstrip("\n") for section in sections)
    if measure(whole) <= room - reserve:
        return whole
    notes = [measure(f"\n{omission(section, section.entries)}") for section in sections]
    room -= sum(notes) + sum(measure(f"\n\n{section.heading}") for section in sections)
    text = ""
    for section, chosen in zip(sections, _choose(sections, room, notes, measure, reserve), strict=True):
        lines = [chosen[place] for place in sorted(chosen)]
        if missing := [entry for place, entry in enumerate(section.entries) if place not in chosen]:
            lines.append(omission(section, missing))
        text += "\n\n" + "\n".join([section.heading, *lines]).rstrip("\n")
    return text


def _choose(
    sections: Sequence[Section], room: int, notes: Sequence[int], measure: Callable[[str], int], reserve: int
) -> list[dict[int, str]]:
    """For each section, the form that each entry gets, by its place."""
    offers = sorted(
        (rank, entry.turn, form, index, place, text)
        for index, section in enumerate(sections)
        for place, entry in enumerate(section.entries)
        for form, (rank, text) in enumerate(entry.forms)
    )
    chosen: list[dict[int, str]] = [{} for _ in sections]
    first_missing = Rank.SPARE
    for rank, _, _, index, place, text in offers:
        if rank >= Rank.ACKNOWLEDGEMENT and first_missing < rank:
            break
        held, entries = chosen[index], sections[index].entries
        wanted = {place: text}
        if (needed := entries[place].needs) is not None and needed not in held:
            wanted[needed] = entries[needed].forms[0][1]
        cost = sum(measure(f"\n{form}") for form in wanted.values())
        if place in held:
            cost -= measure(f"\n{held[place]}")
        elif len(held) + len(wanted) == len(entries):
            cost -= notes[index]  # A section's last entry frees the room that was held for its note.
        if cost <= room - (reserve if rank == Rank.SPARE else 0):
            held |= wanted
            room -= cost
        elif place not in held:
            first_missing = min(first_missing, rank)
    return chosen
