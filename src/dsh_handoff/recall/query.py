"""What a query asks for: its exact text, and the words in it that tell passages apart."""

import re
import sqlite3
import unicodedata
from contextlib import closing
from typing import NamedTuple

from dsh_handoff.errors import BadInput

MAX_QUERY_CHARS = 2000
TOKENIZER = "porter unicode61"

_MAX_TERMS = 16
_SHORTEST_STEM = 3
# Chinese and Japanese put no spaces between words.
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")
_AROUND_A_WORD = "\"'`“”‘’,;:?!.()[]，。；：？！、（）"
_FILLER = re.compile(
    r"[a-z]|about|after|a[mnst]|and|are|be|been|before|by|did|do|does|for|from|ha[ds]|have|how|i[nst]|into|its"
    r"|o[fnr]|that|the|their|them|there|they|this|to|was|we|were|what|when|where|which|who|why|with|you"
)


class Term(NamedTuple):
    word: str
    stem: str  # What a text holds if it has the word in any form, or inside another word.


class Query(NamedTuple):
    text: str  # Folded.
    typed: str
    terms: list[Term]

    @property
    def strings(self) -> list[str]:
        """What is sought in a text: the whole query, then each stem."""
        return [self.text, *(term.stem for term in self.terms)]


def folded(text: str) -> str:
    """The text as it is compared: in lower case, with accents composed."""
    return unicodedata.normalize("NFC", text).lower()


def parse_query(typed: str) -> Query:
    if len(typed) > MAX_QUERY_CHARS:
        raise BadInput(f"The query is longer than {MAX_QUERY_CHARS} characters. Use a few words of it.")
    typed = typed.encode(errors="replace").decode().replace("\0", " ").strip()
    whole = folded(typed)
    if not whole:
        raise BadInput("The query is empty.")
    spaced = (word.strip(_AROUND_A_WORD).removesuffix("'s") for word in _UNSPACED.sub(" ", whole).split())
    words = [word for word in spaced if word and not _FILLER.fullmatch(word)]
    # `force-push` and `config/app.toml` are also sought by their pieces.
    pieces = [piece for word in words for piece in re.split(r"[-/.(),=:]+", word) if len(piece) > 2]
    pairs = [run[at : at + 2] for run in _UNSPACED.findall(whole) for at in range(max(len(run) - 1, 1))]
    wanted = [*sorted(words, key=len, reverse=True), *pairs, *(p for p in pieces if not _FILLER.fullmatch(p))]
    kept = list(dict.fromkeys(wanted))[:_MAX_TERMS]
    return Query(whole.strip("\"'`“”") or whole, typed, list(map(Term, kept, _stems(kept))))


def _stems(words: list[str]) -> list[str]:
    """The start that each English word shares with its other forms, as SQLite's stemmer sees them."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE words USING fts5(word, tokenize='{TOKENIZER}')")
        db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance)")
        plain = [(place, word) for place, word in enumerate(words) if word.isascii() and word.isalpha()]
        db.executemany("INSERT INTO words(rowid, word) VALUES (?, ?)", plain)
        stems = dict(db.execute("SELECT doc, term FROM stems"))
    # A stem is the start of its word, except at times for its last letter: "happi", "hope" for "hoping".
    own = (stems.get(place, word) for place, word in enumerate(words))
    starts = (stem if word.startswith(stem) else stem[:-1] for word, stem in zip(words, own, strict=True))
    return [
        start if len(start) >= _SHORTEST_STEM else word for word, start in zip(words, starts, strict=True)
    ]
