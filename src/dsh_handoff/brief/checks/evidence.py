"""What the output of a line shows of each check on it. Several may have printed into one text."""

import re
from collections import Counter

from msgspec import Struct, field

from dsh_handoff.brief.checks import filters, output
from dsh_handoff.brief.checks.invocation import Invocation
from dsh_handoff.brief.checks.parts import Part
from dsh_handoff.brief.checks.runners import RUNNERS, TASK_FAILED, Runner
from dsh_handoff.brief.checks.shell import ASKS_A_QUESTION, Step
from dsh_handoff.patterns import lazy_pattern

# After the last sign of a pass, any of these leaves the matter open. "0 errors" and "pkg/errors" do not.
_TROUBLE = lazy_pattern(
    r"(?<![\w/.=-])(?<!\b0 )(?:errors?|fail(?:ed|ure)?|fatal|panic|killed|terminated|timed out"
    r"|not found|cannot|no such|truncated|persisted-output|output is gone|cut at)\b(?![/_-]|\.\w|:? 0\b)"
    r"|(?-i:^(?:\w+Error|Traceback)\b)",
    re.IGNORECASE | re.MULTILINE,
)
# A task runner's own lines: "> shop@1.0.0 lint", "$ eslint ." and "Finished in 3s".
_BANNER = lazy_pattern(r"^(?:[>$] .*|Finished in .*|Done in .*)$", re.MULTILINE)
_NPM_REMARK = lazy_pattern(r"^npm (?:warn|WARN|notice)\b.*", re.MULTILINE)
# These may show an earlier run's output.
_SHOWS_A_LOG = ("cat", "tail", "head", "grep", "gh")


class Evidence(Struct):
    step: Step
    invocation: Invocation
    text: str = ""
    readings: list[output.Reading] = field(default_factory=list)
    failures: set[int] = field(default_factory=set)  # The places of the lines that show one.
    has_own_failure: bool = False  # One that no other check on the line could have printed.
    is_followed: bool = False  # Another step prints into the text after it.
    has_run: bool = False
    shows_pass: bool = False

    @property
    def lines(self) -> int:
        return self.text.strip("\n").count("\n") + 1

    @property
    def ends_in_pass(self) -> bool:
        passes = (sign.start for reading in self.readings for sign in reading.passes)
        return max(passes, default=-1) > max(self.failures, default=-1)


def gather(part: Part, checks: dict[Step, Invocation], errors: str, is_whole: bool) -> list[Evidence]:
    """The evidence for the checks of one part.

    `errors` is the end of the line's output, where standard error may have been put.
    """
    found = [Evidence(step, checks[step]) for step in part.steps if step in checks]
    printing = [each for each in found if _is_shown(each.step, part.steps)]
    for each in printing:
        each.text = part.text
        later = part.steps[part.steps.index(each.step) + 1 :]
        each.is_followed = any(each.step.output_file not in step.words for step in later)
        _read(each, printing)
    _share_out(printing)
    failures = Counter(place for each in printing for place in each.failures)
    passes = Counter(place for each in printing for place in _places_of_passes(each))
    for each in printing:
        is_mixed = bool(_places_of_passes(each)) and _has_other_output(part.steps)
        each.has_own_failure = not is_mixed and any(failures[place] == 1 for place in each.failures)
        claimants = [passes[place] for place in _places_of_passes(each)]
        each.has_run = each.has_own_failure or 1 in claimants
        aside = errors if each.step.errors == "apart" and errors is not part.text else ""
        if each.failures or _has_trouble(each, aside):
            continue
        has_a_pass_for_each = len(claimants) >= max(claimants, default=1) * each.step.rounds
        is_silent_pass = is_whole and _is_silent_pass(each, printing)
        each.shows_pass = is_silent_pass or (has_a_pass_for_each and _prints_pass(each))
    return found


def _has_other_output(steps: list[Step]) -> bool:
    files = {step.output_file for step in steps} - {""}
    return any(
        step.words[0] in _SHOWS_A_LOG
        and not step.output_file
        and not files & set(step.words)
        and any(word.endswith((".log", ".txt", ".out", "-log", "-log-failed")) for word in step.words)
        for step in steps
    )


def _is_shown(step: Step, steps: list[Step]) -> bool:
    """Output that went to a file shows only if a later step reads that file."""
    if step.output_file:
        readers = [each for each in steps[steps.index(step) + 1 :] if step.output_file in each.words]
        if not readers:
            return False
        step.filters += filters_of_reading(readers[0], step.output_file)
    return True


def filters_of_reading(reader: Step, file: str) -> list[tuple[str, ...]]:
    """`tail -5 out.txt` shows of a check what `| tail -5` would have."""
    return [tuple(word for word in reader.words if word != file), *reader.filters]


def _read(evidence: Evidence, rivals: list[Evidence]) -> None:
    invocation, text = evidence.invocation, evidence.text
    if invocation.runner:
        runners = [invocation.runner]
    else:
        # A task may start any runner, but that of another kind of check on the line is the other's.
        taken = {rival.invocation.kind for rival in rivals} - {invocation.kind}
        direct = {rival.invocation.runner for rival in rivals}
        runners = [row for row in RUNNERS if row.kind not in taken and row not in direct]
        runners.sort(key=lambda row: row.kind != invocation.kind)
    readings = (output.read(runner, text) for runner in runners)
    evidence.readings = [each for each in readings if each.passes or each.failures or each.counts]
    evidence.failures = {sign.start for reading in evidence.readings for sign in reading.failures}
    for sign in () if invocation.runner else output.signs(TASK_FAILED, text):
        named = [
            rival for rival in rivals if any(sign.name.startswith(task) for task in rival.invocation.tasks)
        ]
        if not named or any(rival is evidence for rival in named):
            evidence.failures.add(sign.start)


def _share_out(found: list[Evidence]) -> None:
    """Where one runner ran several times and printed a summary each time, each run gets its own."""
    for runner in {each.invocation.runner for each in found}:
        runs = [each for each in found if runner and each.invocation.runner == runner]
        if runner is None or runner.failure_words or len(runs) < 2 or not runs[0].readings:
            continue
        ends = sorted(runs[0].readings[0].counts)
        # One run of Bun's prints two lines of counts, of which only one is a verdict.
        if len(ends) != len(runs) or not set(ends) <= runs[0].failures | _places_of_passes(runs[0]):
            continue
        text, start = runs[0].text, 0
        for run, end in zip(runs, ends, strict=True):
            stop = text.find("\n", end) + 1 or len(text)
            # Padded, so that places still tell the runs' lines apart.
            run.text, start = "\n" * start + text[start:stop], stop
            _read(run, [run])


def _has_trouble(evidence: Evidence, text: str) -> bool:
    runner = evidence.invocation.runner
    return bool(_TROUBLE.search(text) or (runner and output.read(runner, text).failures))


def _places_of_passes(evidence: Evidence) -> set[int]:
    return {sign.start for reading in evidence.readings for sign in reading.passes}


def _prints_pass(evidence: Evidence) -> bool:
    step, invocation = evidence.step, evidence.invocation
    for reading in evidence.readings if filters.keeps_lines_whole(step) else ():
        runner = reading.runner
        # That a task compiled its tests does not show that it ran them.
        is_preparation = not invocation.runner and invocation.kind == "test" and runner.kind != "test"
        if not reading.passes or (is_preparation and not reading.counts):
            continue
        if _may_hide_a_gate(evidence, runner):
            return False
        is_doubtful = runner.doubtful and re.search(runner.doubtful, evidence.text)
        is_last_word = invocation.runner and not runner.failure_words and not is_doubtful
        if is_last_word and evidence.is_followed:
            return True
        if is_last_word or _would_show_a_failure(evidence, runner):
            last = max(sign.end for each in evidence.readings for sign in each.passes)
            return not _TROUBLE.search(evidence.text[last:].partition("\n")[2])
    return False


def _would_show_a_failure(evidence: Evidence, runner: Runner) -> bool:
    step, words = evidence.step, runner.failure_words or ("",)
    is_seen = not step.in_background and step.errors != "hidden"
    return is_seen and all(filters.would_show(step, word, evidence.lines) for word in words)


def _may_hide_a_gate(evidence: Evidence, runner: Runner) -> bool:
    step, gate = evidence.step, runner.gate
    if not gate or not any(word.startswith(gate.option) for word in evidence.invocation.arguments):
        return False
    reaches_it = filters.shows_all(step, evidence.lines) or re.search(gate.above, evidence.text, re.MULTILINE)
    return not (
        reaches_it and step.errors != "hidden" and filters.would_show(step, gate.line, evidence.lines)
    )


def _is_silent_pass(evidence: Evidence, rivals: list[Evidence]) -> bool:
    """A compiler or a linter that has nothing to say has passed, if nothing could have hidden its words."""
    step, runner = evidence.step, evidence.invocation.runner
    if step.in_background or step.is_optional or step.errors == "hidden" or not filters.shows_any(step):
        return False
    # A time limit stops it without a word, and a test such as `[ -f x ] &&` skips it without one.
    if "timeout" in step.words or any(earlier.words[0] in ASKS_A_QUESTION for earlier in step.after):
        return False
    is_all = filters.shows_all(step, evidence.lines)
    if step.shares_filters and not is_all:
        return False
    text = _NPM_REMARK.sub("", evidence.text)
    if runner is None:
        started = _BANNER.search(evidence.text) and evidence.invocation.kind != "test"
        return bool(started) and is_all and not _BANNER.sub("", text).strip()
    if not runner.is_quiet:
        return False
    is_others = any(_places_of_passes(rival) for rival in rivals if rival is not evidence) and not any(
        rival.failures for rival in rivals
    )
    return not text.strip() or (is_others and not _TROUBLE.search(evidence.text))
