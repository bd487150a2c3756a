"""The shape of a rule, and the pieces of pattern that rules share.

To stay linear, a pattern may read without limit only what it then reports, or up to where its own cue could
next stand. Everything else that it reads is bounded, and no two branches of a repeated group may match the
same text unless the group is atomic.

A repeated group is made atomic with `(?>...)` and never with a possessive `+`, which CPython 3.11 gets wrong.

In the examples beside patterns, `⏎` is a line break and `⇥` a tab.
"""

import re
from collections.abc import Callable, Iterable

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.spans import Kind, Span

Match = re.Match[bytes]
Reader = Callable[[Match], Iterable[Span]]

# A quote, at any depth of escaping, PowerShell's included.
QUOTE = r"""(?:`\\{0,7}+"|\\{0,7}+["'`])"""
# Cheaply rules out the next word of a sentence.
# Takes `"`, `abc1`, `a_b` and `aB`, but not `must`.
UNLIKE_A_WORD = (
    r"""(?=["'`\\\xe2]|[A-Za-z]*+(?:[0-9@!\#$%^&*+~]|[-_./=?:(][!-~])|[A-Za-z]*[a-z][A-Z]|[A-Za-z]{16})"""
)
HAN = r"(?:[\xe4-\xe9][\x80-\xbf]{2})"
# Not in the middle of a word. `%3D` and `%20` end a word too.
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-F]{2}))"


class Rule:
    """A pattern that is matched where a cue starts, and a function that finds the secrets in a match."""

    def __init__(self, cues: list[str], pattern: str, read: Reader, reread: int) -> None:
        self.cues = cues  # Lower-case literals.
        self.read = read
        # A match that held no secret may hold the start of one that does in so many of its last bytes.
        self.reread = reread
        self.pattern = compiled(pattern)


def compiled(pattern: str) -> re.Pattern[bytes]:
    return lazy_pattern(pattern.encode(), re.VERBOSE)


def rule(cues: str, pattern: str, read: Reader, *, reread: int = 200) -> Rule:
    """Makes a rule. Cues are separated by spaces; `␣` stands for a space inside one."""
    return Rule([cue.replace("␣", " ") for cue in cues.split(" ")], pattern, read, reread)


def followed(words: str, endings: str) -> str:
    """Each word with each ending. Longer cues stand in far fewer places."""
    return " ".join(word + ending for word in words.split(" ") for ending in endings.split(" "))


def group(kind: Kind, is_secret: Callable[[bytes], bool]) -> Reader:
    """Reports the last group that matched, or else the whole match."""

    def read(match: Match) -> Iterable[Span]:
        index = match.lastindex or 0
        return [Span(*match.span(index), kind)] if is_secret(match[index]) else []

    return read


def line_before(data: bytes, position: int, limit: int) -> bytes:
    return data[max(0, position - limit) : position].rpartition(b"\n")[2]
