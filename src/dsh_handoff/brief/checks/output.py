"""Reading what a check printed: its signs of a pass and of a failure, its counts, and what failed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from dsh_handoff.brief.checks.runners import Runner
from dsh_handoff.brief.shorten import end_of, start_of
from dsh_handoff.brief.terminal_codes import without_terminal_codes
from dsh_handoff.patterns import lazy_pattern

_KEPT_AT_EACH_END = 60_000
_MAX_LINE_CHARS = 500
# What a task runner puts before each line of a task: "[lint:go] ", "web:test: " or "@shop/web test: ".
_TASK_PREFIX = lazy_pattern(
    r"\[(?!warn\])[a-z][\w:.-]*\] (?!ERROR task)|@?[a-z][\w/.-]*[: ](?:test|lint|build|typecheck): "
)
# What an agent puts around the output of a command, or in the place of none.
_NOT_OUTPUT = lazy_pattern(
    r"\A(?:\w[^\n]*\n){1,8}?Output:$|^\([\w ]*no output\)$|^Shell cwd .*", re.MULTILINE
)
_COUNT = lazy_pattern(r"(\d{1,9}) ([a-z]+)")  # 3 failed
_LABELLED_COUNT = lazy_pattern(r"(?<!expected )\b([A-Za-z]+)(?:: |=| )(\d{1,9})")  # Failures: 3
# The runners' words for what they count, in ours. Any other is left out.
_COUNTED = {
    "failed": "fail failed failing failure failures cancelled",
    "errors": "error errors remaining",
    "issues": "issues",
    "passed": "pass passed passing",
    "run": "run test tests example examples",
    "skipped": "skip skipped ignored pending",
    "warnings": "warning warnings",
}
_OUR_WORD = {theirs: ours for ours, words in _COUNTED.items() for theirs in words.split()}
_COUNTS_OF_FAILURE = frozenset({"failed", "errors", "issues"})


class Sign(NamedTuple):
    start: int  # Of its line, which tells whether two runners read the same one.
    end: int
    name: str = ""


class Reading(NamedTuple):
    runner: Runner
    passes: list[Sign]
    failures: list[Sign]
    counts: dict[int, Counter[str]]  # By the place of the summary.


def plain(text: str) -> str:
    """What the command itself printed, without colour codes and carriage returns."""
    return _NOT_OUTPUT.sub("", without_terminal_codes(text).replace("\r\n", "\n").replace("\r", "\n"))


def readable(text: str) -> str:
    """Output as the patterns expect it, and no more of it than they can search quickly."""
    if len(text) > 2 * _KEPT_AT_EACH_END:
        text = f"{start_of(text, _KEPT_AT_EACH_END)}\n{end_of(text, _KEPT_AT_EACH_END)}"
    lines = (start_of(line, _MAX_LINE_CHARS).rstrip() for line in plain(text).split("\n"))
    return "\n".join(line[found.end() :] if (found := _TASK_PREFIX.match(line)) else line for line in lines)


def read(runner: Runner, text: str) -> Reading:
    failures = list(signs(runner.failed, text))
    counts = {}
    for sign in signs((runner.summary and f"({runner.summary})",), text):
        counts[sign.start] = found = _counts(sign.name)
        if _COUNTS_OF_FAILURE & found.keys():
            failures.append(sign._replace(name=""))
    return Reading(runner, list(signs((runner.passed,), text)), failures, counts)


def signs(patterns: Iterable[str], text: str) -> Iterator[Sign]:
    for pattern in filter(None, patterns):
        for found in _compiled(pattern).finditer(text):
            yield Sign(text.rfind("\n", 0, found.start()) + 1, found.end(), _named(found))


def counts_of(readings: list[Reading], text: str, is_whole: bool) -> str:
    """Such as "3 failed, 2 passed". Lines are tallied only in a text that `is_whole`."""
    summaries = {place: counts for reading in readings for place, counts in reading.counts.items()}
    total = sum(summaries.values(), Counter[str]())
    if not total and is_whole:
        for word, pattern in readings[0].runner.tally if readings else ():
            total[word] = len(_compiled(pattern).findall(text))
    order = [*_COUNTED, *total]
    return ", ".join(_phrase(total[word], word) for word in sorted(+total, key=order.index))


def names_of(readings: list[Reading], text: str) -> list[str]:
    """What failed: tests, or else the places of errors."""
    names = [sign.name for reading in readings for sign in reading.failures if sign.name]
    places = (reading.runner.places for reading in readings if reading.failures)
    return list(dict.fromkeys(names or (sign.name for sign in signs(places, text))))


def _named(found: re.Match[str]) -> str:
    return next(filter(None, found.groups()), "")


def _counts(summary: str) -> Counter[str]:
    pairs = [(word, number) for number, word in _COUNT.findall(summary)] or _LABELLED_COUNT.findall(summary)
    counts = Counter[str]()
    for word, number in pairs:
        if ours := _OUR_WORD.get(word.lower()):
            counts[ours] += int(number)
    return +counts


def _phrase(count: int, word: str) -> str:
    return f"{count} {re.sub(r's(?= |$)', '', word) if count == 1 else word}"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)
