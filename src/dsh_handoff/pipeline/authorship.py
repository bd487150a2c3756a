"""Telling the changes that a session's commands made from those made meanwhile by anybody else.

Git shows that a file changed, not who changed it: the user, another session and a merged branch look the
same. A file counts as the session's if it last changed while a command of the session ran that can write.
Somebody else could have written during a long command, so such a one also has to name the file.
"""

import os
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from msgspec import Struct

from dsh_handoff.brief.checks.shell import Step, read_line
from dsh_handoff.brief.git_output import verb_of
from dsh_handoff.git import GitCommit
from dsh_handoff.sessions import events as ev

_SHORT_SECONDS = 10
# A file's time comes from a clock that may lag by a tick, and DSH logs whole milliseconds.
_CLOCK_SLACK = 0.01
_KEPT_LINE_CHARS = 4000
_LOOKING_PROGRAMS = frozenset(
    [
        "cat",
        "cd",
        "date",
        "diff",
        "du",
        "echo",
        "file",
        "grep",
        "head",
        "jq",
        "less",
        "ls",
        "printf",
        "pwd",
        "rg",
        "sleep",
        "stat",
        "tail",
        "tree",
        "true",
        "wc",
        "which",
    ]
)
_LOOKING_VERBS = frozenset(
    ["blame", "branch", "diff", "fetch", "log", "ls-files", "push", "remote", "rev-parse", "show", "status"]
)
# These bring in files as others wrote them.
_CHECKOUT_VERBS = frozenset({"checkout", "merge", "pull", "rebase", "reset", "switch"})
_REMOVING = frozenset({"rm", "mv", "unlink", "-delete", "del", "Remove-Item", "Move-Item"})
_COMMIT_VERBS = frozenset({"am", "cherry-pick", "commit", "revert"})


class Run(Struct, frozen=True, dict=True):
    """One command, from its call to its first result. What it does in the background cannot be timed."""

    started: float
    ended: float
    line: str

    @cached_property
    def git_verbs(self) -> frozenset[str]:
        return frozenset(filter(None, map(verb_of, self._steps)))

    @cached_property
    def only_looks(self) -> bool:
        return bool(self._steps) and all(map(_only_looks, self._steps))

    @cached_property
    def removes(self) -> bool:
        return any(_REMOVING.intersection(step.words) for step in self._steps)

    @cached_property
    def _steps(self) -> list[Step]:
        return read_line(self.line).steps


class Runs:
    """The commands of one session, as its events come. Empty where the log has no times."""

    def __init__(self) -> None:
        self.ended: list[Run] = []
        self._started: dict[str, Run] = {}

    def called(self, call: ev.ToolCalled) -> None:
        if call.command and call.time:
            self._started[call.id] = Run(call.time, call.time, call.command[:_KEPT_LINE_CHARS])

    def returned(self, result: ev.ToolReturned) -> None:
        if (run := self._started.pop(result.id, None)) and not result.refused:
            self.ended.append(Run(run.started, result.time, run.line))


class Authorship:
    def __init__(self, runs: Iterable[Run]) -> None:
        self._runs = sorted(runs, key=lambda run: run.started)
        self._starts = [run.started for run in self._runs]
        self._latest_ends = list(accumulate((run.ended for run in self._runs), max))
        self._lines = "\n".join(run.line for run in self._runs)

    def wrote(self, path: str, is_own_work: bool) -> bool:
        """Whether a command wrote the file. One that also ran a checkout needs `is_own_work` as proof."""
        name, changed_at = os.path.basename(path), _changed_at(path)  # noqa: PTH119 (pathlib is slow)
        return any(
            not run.only_looks
            and (run.ended - run.started <= _SHORT_SECONDS or name in run.line)
            and (is_own_work or not run.git_verbs & _CHECKOUT_VERBS)
            for run in self._during(changed_at - _CLOCK_SLACK, changed_at + _CLOCK_SLACK)
        )

    def deleted(self, path: str) -> bool:
        """Whether a command removed the file. It has no time, so one has to name it or its lost folder."""
        names = []
        while not os.path.lexists(path) and (name := os.path.basename(path)):  # noqa: PTH119
            names += [name] if name in self._lines else []
            path = os.path.dirname(path)  # noqa: PTH120
        return any(name in run.line and run.removes for name in names for run in self._runs)

    def made(self, commit: GitCommit) -> bool:
        """Whether a command made the commit. Its times are whole seconds; a rebase keeps the author's."""
        verbs = _COMMIT_VERBS | _CHECKOUT_VERBS if commit.is_merge else _COMMIT_VERBS
        times = (commit.authored_at, commit.committed_at)
        return any(run.git_verbs & verbs for time in times for run in self._during(time, time + 1))

    def _during(self, start: float, end: float) -> Iterator[Run]:
        for index in reversed(range(bisect(self._starts, end))):
            if self._latest_ends[index] < start:
                return
            if self._runs[index].ended >= start:
                yield self._runs[index]


def only_looks(line: str) -> bool:
    """Whether a command line surely changes nothing, like `cat README.md | head`."""
    return Run(0, 0, line[:_KEPT_LINE_CHARS]).only_looks


def _only_looks(step: Step) -> bool:
    programs = {words[0] for words in step.filters} | ({step.words[0]} - {"git"})
    looks = programs <= _LOOKING_PROGRAMS and (step.words[0] != "git" or verb_of(step) in _LOOKING_VERBS)
    return looks and step.output_file in ("", "/dev/null")


def _changed_at(path: str) -> float:
    """A rename or `cp -p` keeps a file's time of modification, but not its `st_ctime`."""
    try:
        found = os.lstat(path)
    except OSError:
        return 0
    return max(found.st_mtime, found.st_ctime)
