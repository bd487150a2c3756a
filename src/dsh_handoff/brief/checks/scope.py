"""What a run of a check looked at, so that a later run can be seen to take its place.

`pytest -q | tail` and `python -m pytest -x` have one scope. `pytest` covers `pytest tests/a.py -k login`,
and not the other way round. An option that is not known here makes another check, which covers no other.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from dsh_handoff.brief.checks.invocation import Invocation, invocation_of
from dsh_handoff.brief.checks.runners import Kind
from dsh_handoff.brief.checks.shell import Words, joined, read_line
from dsh_handoff.patterns import lazy_pattern

_SELECTS = (
    r"-[kmt]|--?(?:run|skip|grep|deselect|ignore|testNamePattern|test-name-pattern|tests?|example|bench"
    r"|Dtest)"
)
_SELECTS_WITH_NO_VALUE = r"--?(?:lf|last-failed|short|lib|doc|changed|onlyChanged)"
_WIDENS = r"--?(?:race|tags|features|all-features|all-targets|workspace|strict)"
_SHOWS = (
    r"-[nj]|--?(?:count|timeout|tb|reporter|test-reporter|output-format|maxfail|durations|coverprofile|o)"
)
# These change how a run is shown or how long it takes, and not what it checks.
_SHOWS_WITH_NO_VALUE = (
    r"-[qvxsB]+|-r[a-zA-Z]{1,2}|-[nj]\d+|--|--?(?:quiet|silent|verbose|json|pretty|(?:no-)?colou?r|cov\w*|cov-\w+"
    r"|no-header|no-cov|offline|no-daemon|nocapture|failfast|fix|write|noEmit|runInBand|disable-warnings)"
)
_TAKES_VALUE = lazy_pattern(
    f"{_SELECTS}|{_SHOWS}|-p|-pl|-c|--?(?:tags|features|config|project|package|filter)"
)
_BY_NAME = lazy_pattern(r"-(?:run|k|t)=([\w|]+)")
_INCIDENTAL_VARIABLE = lazy_pattern(
    r"(?:CI|TERM|TZ|PYTHON\w*|\w*(?:CACHE|COLOR|PATH|DIR|LOG|DEBUG|TRACE)\w*)="
)


class Scope(NamedTuple):
    program: str
    kind: Kind | None
    directory: str
    targets: frozenset[str]  # Paths, or tasks as `<test>`. With none, it looks at its whole directory.
    selectors: frozenset[str]  # They pick some of the tests.
    extras: frozenset[str]  # They add to what is checked.
    variant: frozenset[str]

    @property
    def is_narrow(self) -> bool:
        """Whether it picks out tests or files, as one does while working on them."""
        return bool(self.selectors) or any(re.search(r"\.\w+$|::", target) for target in self.targets)

    @property
    def is_task(self) -> bool:
        return any(target.endswith(">") for target in self.targets)

    def is_like(self, other: "Scope") -> bool:
        """Whether both are the same kind of check by one program in one place, whatever they looked at."""
        return (self.program, self.kind, self.directory) == (other.program, other.kind, other.directory)

    def covers(self, other: "Scope") -> bool:
        if (self.program, self.variant) != (other.program, other.variant) or not self.extras >= other.extras:
            return False
        if self.selectors and not _selects_no_less(self.selectors, other.selectors):
            return False
        if not self.targets:
            return self.directory == other.directory
        theirs = other.targets or {other.directory}
        return all(any(_holds(ours, target) for ours in self.targets) for target in theirs)


@lru_cache(maxsize=4096)
def scope_of(line: str, directory: str) -> Scope | None:
    """The scope of a line that is one check and nothing else."""
    steps = read_line(line).steps
    invocation = invocation_of(steps[0].words) if steps else None
    return invocation and _scope(invocation, directory)


def _scope(invocation: Invocation, directory: str) -> Scope:
    targets = {joined(directory, f"<{task}>") for task in invocation.tasks}
    selectors, extras, variant = set(), set(), set()
    arguments = invocation.arguments
    if invocation.program == "go test":  # Its `-c` compiles the tests and runs none.
        arguments = tuple("-run=^$" if argument == "-c" else argument for argument in arguments)
    for argument in _with_values(arguments):
        option = argument.partition("=")[0]
        if re.fullmatch(f"{_SHOWS}|{_SHOWS_WITH_NO_VALUE}", option) or _INCIDENTAL_VARIABLE.match(argument):
            continue
        is_module = invocation.program.startswith(("cargo", "mvn")) and option in ("-p", "--package", "-pl")
        if is_module or re.fullmatch(f"{_SELECTS}|{_SELECTS_WITH_NO_VALUE}", option):
            selectors.add(argument)
        elif re.fullmatch(_WIDENS, option):
            extras.add(argument)
        elif argument.startswith("-") or re.match(r"\w+=", argument):
            variant.add(argument)
        elif invocation.tasks:
            selectors.add(argument)
        elif (invocation.program, argument) != ("vitest", "run"):
            targets.add(argument)
    if not invocation.tasks:
        is_go = invocation.program.startswith("go ")
        paths = map(_go_package, targets or {"."}) if is_go else (t.removesuffix("...") for t in targets)
        targets = {joined(directory, path) for path in paths} - (set() if is_go else {directory})
    return Scope(
        invocation.program, invocation.kind, directory, *map(frozenset, (targets, selectors, extras, variant))
    )


def _with_values(arguments: Words) -> list[str]:
    """Each option as one word with its value: `-k login` becomes `-k=login`."""
    words: list[str] = []
    for argument in arguments:
        if words and _TAKES_VALUE.fullmatch(words[-1]) and not argument.startswith("-"):
            words[-1] += f"={argument}"
        else:
            words.append(argument)
    return words


def _go_package(pattern: str) -> str:
    """To Go a folder is one package, and holds those below it only as `folder/...`."""
    return pattern.removesuffix("...") if pattern.endswith("...") else f"{pattern}/*.go"


def _holds(outer: str, inner: str) -> bool:
    if not outer:
        return not inner.startswith(("..", "/", "~", "$"))
    return inner == outer or inner.startswith((f"{outer}/", f"{outer}::"))


def _selects_no_less(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """`-run 'TestA|TestB'` selects all that `-run TestA_Empty` does."""
    return all(any(_matches_no_less(our, their) for their in theirs) for our in ours)


def _matches_no_less(our: str, their: str) -> bool:
    ours, theirs = _BY_NAME.fullmatch(our), _BY_NAME.fullmatch(their)
    if not ours or not theirs:
        return our == their
    return all(any(part in name for part in ours[1].split("|")) for name in theirs[1].split("|"))
