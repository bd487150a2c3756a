"""Splitting a shell line into words, operators and redirections. Nothing is expanded."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from dsh_handoff.patterns import lazy_pattern

# Such as <<'EOF' or <<-END, but not the here-string <<<.
_HEREDOC = lazy_pattern(r"""(?<!<)<<-?[ \t]*['"\\]?([A-Za-z_][\w-]*)""")
# Such as $(basename $(pwd)).
_SUBSTITUTION = r"[$<]\((?:[^()]++|\([^()]*+\))*+\)"
_QUOTED = rf"""'[^']*+'|"(?:\\.|{_SUBSTITUTION}|[^"\\])*+\""""
# A placeholder of ours is part of its word, and no redirection.
_WORD = rf"(?:{_QUOTED}|{_SUBSTITUTION}|`[^`]*+`|<redacted:[\w-]+>|\\[^\n]|[^\s;&|()<>\\])++"
_TOKEN = lazy_pattern(
    r"\\\n|#[^\n]*"
    rf"|(?P<redirection>(?!<redacted:|<\()[\d&*]?(?:>>?|<+)&?)[ \t]*(?P<file>{_WORD})?"
    r"|(?P<operator>&&|\|[|&]?|[;&()\n])"
    rf"|(?P<word>{_WORD})",
    re.DOTALL,
)
# A backslash before a letter stays, since on Windows it is part of a path.
_QUOTING = lazy_pattern(rf"{_QUOTED}|\\[^\w.]", re.DOTALL)
_ESCAPED_IN_QUOTES = lazy_pattern(r'\\(["\\$`])')


class Token(NamedTuple):
    kind: Literal["word", "operator", "redirection"]
    text: str  # As it was typed. For a redirection, only the sign.
    value: str = ""  # Without its quotes. For a redirection, the file.


@lru_cache(maxsize=16)  # A line is read for its checks, its edits and its commits in turn.
def tokens_of(line: str) -> tuple[Token, ...]:
    tokens = []
    for found in _TOKEN.finditer(without_heredocs(line)):
        if found["word"]:
            tokens.append(Token("word", found["word"], _unquoted(found["word"])))
        elif found["operator"]:
            tokens.append(Token("operator", found["operator"]))
        elif found["redirection"]:
            tokens.append(Token("redirection", found["redirection"], _unquoted(found["file"] or "")))
    return tuple(tokens)


def without_heredocs(line: str) -> str:
    """Drops the body of each here-document: it is data, though it may look like commands."""
    if "<<" not in line:
        return line
    rows = line.split("\n")
    last_place = {row.strip(): place for place, row in enumerate(rows)}
    kept: list[str] = []
    ends: list[str] = []
    for place, row in enumerate(rows):
        if not ends:
            kept.append(row)
            ends = [end for end in _HEREDOC.findall(row) if last_place.get(end, 0) > place]
        elif row.strip() == ends[0]:
            del ends[0]
    return "\n".join(kept)


def _unquoted(word: str) -> str:
    def inside(found: re.Match[str]) -> str:
        text = found[0]
        if text[0] == '"':
            return _ESCAPED_IN_QUOTES.sub(r"\1", text[1:-1])
        return text[1:-1] if text[0] == "'" else text[1]

    return _QUOTING.sub(inside, word)
