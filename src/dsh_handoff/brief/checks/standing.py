"""Which of a session's results still stand, once later runs have taken the place of earlier ones."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from dsh_handoff.brief.checks.scope import Scope, scope_of
from dsh_handoff.brief.checks.shell import ASKS_A_QUESTION, joined, read_line
from dsh_handoff.brief.checks.verdict import PREPARES, Check, Outcome
from dsh_handoff.brief.commands import Command
from dsh_handoff.patterns import lazy_pattern

# Such a task, unlike `test:unit`, is taken to run all of a project's tests or lints.
_WHOLE_TASK = lazy_pattern(r"(?:.*/)?<(?:tests?|lint|check|ci|verify|test[:_-](?:all|ci))>")
# A run of single tests is held against so many standing results, since against all the time is quadratic.
_NARROW_REACH = 25


class Run(NamedTuple):
    command: Command
    check: Check  # For a command that is no check, its line and its exit code.
    scope: Scope | None  # None for such a command.

    @property
    def is_narrow(self) -> bool:
        return bool(self.scope and self.scope.is_narrow)


def runs_of(commands: Sequence[Command], root: str | None) -> list[Run]:
    """Each check, and each other command that stood alone. Directories are given from `root`."""
    runs = []
    for command in commands:
        for check in command.checks or _as_check(command):
            check = replace(check, directory=_from_root(check.directory, root))
            runs.append(
                Run(command, check, scope_of(check.line, check.directory) if command.checks else None)
            )
    return runs


def standing(runs: Sequence[Run]) -> list[Run]:
    """The latest word on each check, oldest first."""
    kept: dict[Scope, Run] = {}
    for run in runs:
        if not run.scope or (run.scope in kept and _outlives(kept[run.scope], run)):
            continue
        kept.pop(run.scope, None)
        for scope in list(islice(reversed(kept), _NARROW_REACH if run.is_narrow else None)):
            if _replaces(run, kept[scope]):
                del kept[scope]
        kept[run.scope] = run
    return list(kept.values())


def last_word_on(run: Run, runs: Sequence[Run]) -> Run:
    """The run itself, or the later one that takes its place and speaks for all of it."""
    for later in runs[max(place for place, each in enumerate(runs) if each is run) + 1 :]:
        if _replaces(later, run) and (later.check.outcome == "passed" or later.scope == run.scope):
            run = later
    return run


def _replaces(later: Run, earlier: Run) -> bool:
    ours, theirs = later.scope, earlier.scope
    if ours is None or theirs is None:
        return False
    if ours == theirs:
        return True
    if later.check.outcome == "unknown":
        return False
    return ours.covers(theirs) or (later.check.outcome == "passed" and _started_by_task(later, ours, theirs))


def _started_by_task(run: Run, task: Scope, other: Scope) -> bool:
    """Whether `make test` was seen to start the runner that the other check called by hand."""
    is_whole = not task.selectors and not task.variant and any(map(_WHOLE_TASK.fullmatch, task.targets))
    is_plain = not other.variant and not other.extras and other.directory == task.directory
    return is_whole and is_plain and other.program in run.check.runners


def _outlives(earlier: Run, later: Run) -> bool:
    """A failure stands if the same check, on the same files, is only run again to see more of it."""
    tells_nothing = later.check.outcome == "unknown" and not later.command.is_running
    is_same = earlier.scope == later.scope and earlier.command.edits_before == later.command.edits_before
    return tells_nothing and is_same and earlier.check.outcome == "failed"


def _as_check(command: Command) -> list[Check]:
    steps = [step for step in read_line(command.line).steps if step.words[0] not in PREPARES]
    if len(steps) != 1 or steps[0].filters or command.is_cut or command.exit_code is None:
        return []
    outcome: Outcome = "failed" if command.exit_code else "passed"
    if command.exit_code == 1 and steps[0].words[0] in ASKS_A_QUESTION:
        outcome = "unknown"
    return [Check(steps[0].text, steps[0].directory, outcome, command.exit_code)]


def _from_root(directory: str, root: str | None) -> str:
    base = joined("", root or "")
    return "" if directory == base else directory.removeprefix(f"{base}/") if base else directory
