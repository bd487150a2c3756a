"""The verdict of each check on a command line, from what it printed and from an exit code that is its own."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from dsh_handoff.brief.checks import evidence, filters, output
from dsh_handoff.brief.checks.evidence import Evidence
from dsh_handoff.brief.checks.invocation import Invocation, invocation_of
from dsh_handoff.brief.checks.parts import Part, divide
from dsh_handoff.brief.checks.shell import Script, Status, Step, joined, only_step, read_line
from dsh_handoff.brief.shorten import start_of
from dsh_handoff.patterns import lazy_pattern

Outcome = Literal["passed", "failed", "unknown"]

_MAX_LINE_CHARS = 1000
_MAX_CHECKS_READ = 30  # Each searches the output, so a line with more has only its exit code to go by.
_MAX_NAMES = 5
_MAX_NAME_CHARS = 200
PREPARES = frozenset({"cd", "pushd", "popd", "source", ".", "export", "set"})
_NO_DIRECTORY = lazy_pattern(r"\bcd:.*(?:no such file|not a directory|can't cd)", re.IGNORECASE)


class Check(Struct, frozen=True, omit_defaults=True):
    """One run of tests, a build or a linter."""

    line: str  # The check alone, without what stood before or behind it.
    directory: str = ""
    outcome: Outcome = "unknown"
    exit_code: int | None = None  # Only ever its own.
    counts: str = ""
    failures: tuple[str, ...] = ()  # The first few names.
    more_failures: int = 0
    runners: tuple[str, ...] = ()  # Its own, or those that a task was seen to start.
    output_file: str = ""


def started_checks(line: str) -> tuple[Check, ...]:
    """The checks of a line that has not ended."""
    checks = _invocations(read_line(line).steps)
    return tuple(_started(step, invocation) for step, invocation in checks.items() if invocation.is_check)


def judge(
    line: str, text: str, exit_code: int | None, is_whole: bool = True, has_end: bool = True
) -> tuple[Check, ...]:
    """The checks that ran.

    Unless the text `is_whole`, its silence means nothing. Unless it `has_end`, nor does the pass of a part.
    """
    script = read_line(line)
    for step in script.steps:
        step.in_background |= not has_end
    checks = _invocations(script.steps)
    if not checks:
        return ()
    text, is_whole = (output.readable(text), is_whole) if len(checks) <= _MAX_CHECKS_READ else ("", False)
    if exit_code and _NO_DIRECTORY.search(text[:500]):
        return ()
    divided = divide(script.steps, text)
    found = [
        each
        for part in divided.parts
        for each in evidence.gather(part, checks, divided.parts[-1].text, is_whole)
    ]
    found.sort(key=lambda each: script.steps.index(each.step))
    ran = [*divided.echoes, *(each.step for each in found if each.has_run)]
    return tuple(_verdicts(found, _own_exit_codes(script, exit_code, divided.exit_codes, ran)))


def judge_file(check: Check, line: str, text: str) -> Check | None:
    """The check judged anew, if the line does nothing but show the file that its output went to."""
    reader, steps = only_step(line), read_line(check.line).steps
    if reader is None or check.output_file not in reader.words or not steps:
        return None
    step = steps[0]
    step.filters = evidence.filters_of_reading(reader, check.output_file)
    step.in_background = True  # It may still be writing.
    text = output.readable(text)
    found = evidence.gather(Part([step], text), _invocations([step]), text, is_whole=False)
    return next((each for each in _verdicts(found, {}) if each.outcome != "unknown"), None)


def _invocations(steps: Sequence[Step]) -> dict[Step, Invocation]:
    found = {}
    is_stashed = False
    for step in steps:
        # What runs between `git stash` and `git stash pop` checks other code than the session's.
        if step.words[:2] == ("git", "stash") and not {"list", "show", "drop"} & set(step.words):
            is_stashed = not {"pop", "apply"} & set(step.words)
        elif not is_stashed and (invocation := invocation_of(step.words)):
            found[step] = invocation
    return {step: each for step, each in found.items() if each.is_check} or found


def _own_exit_codes(
    script: Script, exit_code: int | None, echoed: list[tuple[Status, int]], ran: list[Step]
) -> dict[Step, int]:
    codes = {earlier: 0 for step in ran for earlier in step.after}
    for status, code in echoed if exit_code is None else [*echoed, (script.status, exit_code)]:
        suspects = [
            step
            for step in status.suspects
            if step is None or not (step in codes or step.words[0] in PREPARES)
        ]
        if code == 0:
            codes |= dict.fromkeys(status.vouches_for, 0)
        elif len(suspects) == 1 and suspects[0]:
            codes[suspects[0]] = code
    return codes


def _verdicts(found: list[Evidence], exit_codes: dict[Step, int]) -> Iterator[Check]:
    failed: set[Step] = set()
    for each in found:
        step, exit_code = each.step, exit_codes.get(each.step)
        outcome = _outcome(each, exit_code)
        never_ran = step.after & failed and not each.has_run and exit_code != 0
        if never_ran or (not each.invocation.is_check and not each.readings):
            continue
        if outcome == "failed" or (outcome == "unknown" and each.failures):
            failed.add(step)
        # Another check's failure is not shown beside a pass.
        readings = [reading for reading in each.readings if outcome != "passed" or not reading.failures]
        names = output.names_of(readings, each.text) if outcome != "passed" else []
        is_all = filters.shows_all(step, each.lines)
        # Cargo counts each program of tests apart, so the end of its output tells no total.
        is_subtotal = not is_all and outcome == "passed" and each.invocation.program == "cargo test"
        is_cut = any(words[0] in ("head", "tail") for words in step.filters)
        counts = "" if is_subtotal and is_cut else output.counts_of(readings, each.text, is_all)
        started = _started(step, each.invocation)
        yield Check(
            started.line,
            started.directory,
            outcome,
            exit_code,
            counts,
            tuple(filter(None, (start_of(name, _MAX_NAME_CHARS) for name in names[:_MAX_NAMES]))),
            max(len(names) - _MAX_NAMES, 0),
            _runners(each),
            started.output_file,
        )


def _runners(found: Evidence) -> tuple[str, ...]:
    own = found.invocation.runner
    return (own.command,) if own else tuple(each.runner.command for each in found.readings if each.passes)


def _outcome(found: Evidence, exit_code: int | None) -> Outcome:
    if exit_code:
        return "failed"
    if exit_code is None:
        return "failed" if found.has_own_failure else "passed" if found.shows_pass else "unknown"
    # A task may swallow the exit code of its tests. Stray lines that look like a compiler's prove less.
    reported = any(each.failures and (each.counts or each.runner.kind == "test") for each in found.readings)
    if not found.has_own_failure or not reported:
        return "passed"
    if found.ends_in_pass:  # Its tests may have printed the failures of another run.
        return "passed" if found.invocation.runner else "unknown"
    return "failed"


def _started(step: Step, invocation: Invocation) -> Check:
    file = "" if step.output_file == "/dev/null" else step.output_file
    return Check(
        start_of(step.text, _MAX_LINE_CHARS), joined(step.directory, invocation.directory), output_file=file
    )
