"""Leaving out the results that a successor cannot use. The transcript keeps them all.

Such are a single test that passed before later edits, a failed look around in an earlier turn, and a
command that failed and was then done over.
"""

from collections.abc import Iterator, Sequence

from dsh_handoff.brief.checks.invocation import program_of
from dsh_handoff.brief.checks.scope import Scope
from dsh_handoff.brief.checks.shell import ASKS_A_QUESTION, Words, read_line
from dsh_handoff.brief.checks.standing import Run
from dsh_handoff.brief.checks.verdict import PREPARES
from dsh_handoff.brief.commands import Command
from dsh_handoff.patterns import lazy_pattern

_MAX_NARROW_RUNS = 3
_LOOKS_AROUND = lazy_pattern(
    r"(?:type|ps|lsof|ls|cat|head|tail|sed|awk|nl|wc|jq|find|fd|tree|stat|file|echo|printf|pwd|sleep"
    r"|go (?:doc|list|env)|gh \w+ (?:view|list|diff)"
    r"|git (?:log|show|diff|status|grep|blame|rev-parse|ls-files|ls-tree|merge-base|check-ignore))(?: |$)"
)


def worth_showing(runs: list[Run]) -> list[Run]:
    """Of the runs that stand, those that still tell something."""
    narrow = [place for place, run in enumerate(runs) if run.is_narrow and run.check.outcome != "failed"]
    surplus = set(narrow[:-_MAX_NARROW_RUNS])
    return [
        run
        for place, run in enumerate(runs)
        if place not in surplus and not _is_stale(run, runs[place + 1 :])
    ]


def loose_ends(commands: Sequence[Command]) -> Iterator[Command]:
    """The commands that did not end well, latest first, unless a check tells why or they were done over."""
    done_later: set[Words] = set()
    for command in reversed(commands):
        if command.is_from_earlier_turn:
            continue
        programs = _programs(command)
        open_ones = {words for words in programs if words[:2] not in done_later}
        if command is not commands[-1]:  # The last one may be what the agent was stuck on.
            open_ones = {words for words in open_ones if not _LOOKS_AROUND.match(" ".join(words))}
        if open_ones and _is_unexplained(command):
            yield command
        done_later |= {words[:2] for words in programs}


def _is_stale(run: Run, later_runs: list[Run]) -> bool:
    scope = run.scope
    if not run.command.edited_since or run.command.is_running or scope is None:
        return False
    here = [later for later in later_runs if later.scope and later.scope.directory == scope.directory]
    if run.check.outcome != "failed":
        is_outside = scope.directory.startswith(("/", "..", "~")) or scope.directory[1:2] == ":"
        if is_outside and run.command.is_from_earlier_turn and later_runs and later_runs[-1] not in here:
            return True  # The work has left that checkout.
        alike = (later for later in here if later.scope and later.scope.is_like(scope))
        return run.is_narrow or any(
            later.check.outcome != "unknown" and not later.is_narrow for later in alike
        )
    return any(_settles(later, scope, run.command.is_from_earlier_turn) for later in here)


def _settles(later: Run, failed: Scope, is_from_earlier_turn: bool) -> bool:
    """Whether a pass leaves no use for an out-of-date failure that it is not known to cover."""
    if later.scope is None or later.check.outcome != "passed" or failed.program not in later.check.runners:
        return False
    if failed.kind == "lint" and failed.variant:  # A linter that was tried with options of the moment.
        return not later.is_narrow
    # A test that was picked out and worked on has often been renamed since, or was only a probe.
    moved_on = is_from_earlier_turn and bool(failed.selectors) and later.scope.targets == failed.targets
    return moved_on or (failed.is_narrow and later.scope.is_task and not later.is_narrow)


def _is_unexplained(command: Command) -> bool:
    if command.checks:
        return command.went_wrong and all(check.outcome != "failed" for check in command.checks)
    return command.went_wrong or command.outcome != "exited"


def _programs(command: Command) -> set[Words]:
    """What it ran. After a failure, only what can have caused it."""
    script = read_line(command.line)
    suspects = script.status.suspects
    steps = [step for step in script.steps if not command.exit_code or step in suspects or None in suspects]
    is_answer = command.exit_code == 1
    return {
        words
        for step in steps
        if (words := program_of(step.words))
        and (words[0] not in PREPARES or len(steps) == 1)
        and not (is_answer and [words, *step.filters][-1][0] in ASKS_A_QUESTION)
    }
