"""What the programs behind a pipe may have hidden of a check's output."""

import re

from dsh_handoff.brief.checks.shell import Step, Words
from dsh_handoff.patterns import lazy_pattern

# "tee out.txt", "cut -c1-200", or the `echo` of a variable that holds the output
_KEEPS_ALL = lazy_pattern(r"(?:cat|tee)(?: .*)?|echo|printf %s(?:\\n)?|cut -c ?1?-\d{2,}", re.DOTALL)
_GREPS = ("grep", "egrep", "rg")
_DEFAULT_LINES = 10
# Agents trim blank lines from both ends of the output, so more may have come through than is seen.
_TRIMMED_LINES = 3
_STOPS_EARLY = lazy_pattern(r"-[a-zA-Z]*[cmoqlw]|--(?:count|max-count|only-matching|quiet)")
# "grep -oE ...", "awk ...", "cut -d, -f2"
_PICKS_FROM_LINES = lazy_pattern(
    r"(?:e?grep|rg)(?: .*)? (?:-[a-zA-Z]*o[a-zA-Z]*|--only-matching) |awk |cut -[df]"
)
_INVERTS = lazy_pattern(r"-[a-zA-Z]*v|--invert-match")


def shows_all(step: Step, lines: int) -> bool:
    """Whether nothing was hidden, given that so many `lines` came through."""
    return all(_keeps_all(words) or _cut_nothing(words, lines) for words in step.filters)


def shows_any(step: Step) -> bool:
    """Whether something would have come through, had the check printed anything."""
    return all(_keeps_all(words) or _line_limit(words) >= _TRIMMED_LINES for words in step.filters)


def would_show(step: Step, word: str, lines: int) -> bool:
    """Whether a line with this word, at the end of the output, would have come through."""
    return all(
        _keeps_all(words) or words[0] == "tail" or _cut_nothing(words, lines) or _lets_through(words, word)
        for words in step.filters
    )


def keeps_lines_whole(step: Step) -> bool:
    """If not, "2 passed" may be what is left of "3 failed, 2 passed"."""
    return not any(_PICKS_FROM_LINES.match(" ".join(words)) for words in step.filters)


def _keeps_all(words: Words) -> bool:
    return bool(_KEEPS_ALL.fullmatch(" ".join(words)))


def _cut_nothing(words: Words, lines: int) -> bool:
    return lines + _TRIMMED_LINES < _line_limit(words)


def _line_limit(words: Words) -> int:
    """How many lines `head` or `tail` lets through. 0 for any other program."""
    limit = re.fullmatch(r"(?:-n ?|-|--lines[= ])(\d{1,9})|", " ".join(words[1:]))
    return int(limit[1] or _DEFAULT_LINES) if limit and words[0] in ("head", "tail") else 0


def _lets_through(words: Words, word: str) -> bool:
    if not word or words[0] not in _GREPS or any(map(_STOPS_EARLY.match, words[1:])):
        return False
    patterns = "|".join(each for each in words[1:] if not re.fullmatch(r"-[-\w]+|\d+", each))
    if any(re.fullmatch(r"-[a-zA-Z]*i[a-zA-Z]*", each) for each in words[1:]):
        patterns, word = patterns.lower(), word.lower()
    matches = any(choice and choice in word for choice in re.sub(r"[\\^()]", "", patterns).split("|"))
    return matches != any(map(_INVERTS.match, words[1:]))
