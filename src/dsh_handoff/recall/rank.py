"""Ranking excerpts for a query. It is pure: texts go in, and their order comes out.

SQLite's BM25 scores each excerpt on two columns: its words, stemmed, and a mark for each term that it holds
anywhere, which covers parts of words, punctuation and Chinese. Then the conversation counts for more than
tool output, an excerpt gains from the passage beside it, and of two statements the later comes first.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from statistics import fmean
from typing import NamedTuple

from dsh_handoff.recall.query import TOKENIZER, Query, folded

_TOOL_WEIGHT = 0.5
_USER_WEIGHT = 1.1
_SECTION_WEIGHT = 0.3  # The original comes before what a brief made of it.
_COVERAGE = 0.5  # What an excerpt gains by holding every term. BM25 gives nothing for a very common one.
_MARK_WEIGHT = 0.3
_SHORTEST_WORDS = 20
_NEIGHBOUR_SHARE = 0.2
_RECENCY = 0.4  # What the last passage gains over the first.
_LONG_OUTPUT_WEIGHT = 0.7
_LONG_OUTPUT_CHARS = 4000
_IS_TOOLS = re.compile(r" (?:call|result)(?:,|$)")


class Excerpt(NamedTuple):
    text: str
    label: str  # Who wrote its passage.
    place: int  # Of its passage in the chain, counted from the oldest.
    passage_size: int


def rank(query: Query, excerpts: Sequence[Excerpt], passages: int) -> list[int]:
    """The indexes of the excerpts that match, best first. The chain has so many `passages`."""
    texts = [folded(excerpt.text) for excerpt in excerpts]
    scores = _bm25(query, texts)
    best_of_passage: dict[int, float] = defaultdict(float)
    for index, score in scores.items():
        best_of_passage[excerpts[index].place] = max(best_of_passage[excerpts[index].place], score)
    for index in scores:
        excerpt = excerpts[index]
        # "Yes, option 2" is found by the proposal before it, and a result by its command.
        beside = max(best_of_passage.get(excerpt.place + step, 0) for step in (-1, 1))
        scores[index] += _NEIGHBOUR_SHARE * beside
        scores[index] *= 1 + _COVERAGE * fmean(string in texts[index] for string in query.strings)
        scores[index] *= weight_of(excerpt.label) * (1 + _RECENCY * excerpt.place / passages)
        if _IS_TOOLS.search(excerpt.label) and excerpt.passage_size > _LONG_OUTPUT_CHARS:
            scores[index] *= _LONG_OUTPUT_WEIGHT
    # One plain word is better found whole than inside another, which the scores already see to.
    is_phrase = not query.text.isalpha() or not query.text.isascii()
    order = sorted(scores, key=lambda i: (is_phrase and query.text in texts[i], scores[i]), reverse=True)
    return _later_first(order, query, excerpts, texts)


def weight_of(label: str) -> float:
    """How much a match counts, by who wrote it."""
    if label.startswith("section"):
        return _SECTION_WEIGHT
    if _IS_TOOLS.search(label):
        return _TOOL_WEIGHT
    return _USER_WEIGHT if label.startswith("user") else 1


def _bm25(query: Query, texts: list[str]) -> dict[int, float]:
    strings = query.strings
    marks = (" ".join(f"m{n}" for n, string in enumerate(strings) if string in text) for text in texts)
    wanted = [f"marks: m{n}" for n in range(len(strings))]
    wanted += ['words: "{}"'.format(term.word.replace('"', '""')) for term in query.terms]
    # Padded, or BM25 would put "ok, the port" before any sentence that says something about it.
    padded = (text + " 0pad" * (_SHORTEST_WORDS - len(text) // 6) for text in texts)
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE texts USING fts5(words, marks, content='', tokenize='{TOKENIZER}')")
        rows = zip(range(len(texts)), padded, marks, strict=True)
        db.executemany("INSERT INTO texts(rowid, words, marks) VALUES (?, ?, ?)", rows)
        found = db.execute(
            "SELECT rowid, -bm25(texts, 1, ?) FROM texts WHERE texts MATCH ?",
            (_MARK_WEIGHT, " OR ".join(wanted)),
        )
        return dict(found)


def _later_first(order: list[int], query: Query, excerpts: Sequence[Excerpt], texts: list[str]) -> list[int]:
    """Reorders the statements of one speaker that match in the same words, among their own places."""
    words = [re.compile(rf"(?<![a-z]){re.escape(term.stem)}") for term in query.terms]
    places: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for place, index in enumerate(order):
        label, text = excerpts[index].label, texts[index]
        if weight_of(label) >= 1:
            held = (bool(word.search(text)) for word in words)
            places[label.startswith("user"), query.text in text, *held].append(place)
    result = list(order)
    for alike in places.values():
        latest_first = sorted((order[place] for place in alike), key=lambda index: -excerpts[index].place)
        for place, index in zip(alike, latest_first, strict=True):
            result[place] = index
    return result
