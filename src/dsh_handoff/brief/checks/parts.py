"""Dividing a line's output among its steps, by what `echo` printed between them."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from dsh_handoff.brief.checks.shell import Status, Step
from dsh_handoff.patterns import lazy_pattern

_EXIT_CODE = lazy_pattern(r"\$\?|\$\{?PIPESTATUS(?:\[0\]\})?|\$\{?pipestatus\[1\]\}?")
# Test runners print these themselves.
_NO_MARKERS = ("PASS", "FAIL")


class Part(NamedTuple):
    steps: list[Step]
    text: str


class Divided(NamedTuple):
    parts: list[Part]
    echoes: list[Step]  # Those that are seen to have run.
    exit_codes: list[tuple[Status, int]]  # As `echo "exit: $?"` printed them.


def divide(steps: Sequence[Step], text: str) -> Divided:
    divided = Divided([], [], [])
    markers = {step: marker for step in steps if (marker := _marker(step))}
    expected = Counter(markers.values())
    # A marker that stands more often than it was echoed may be another program's line.
    found = {marker: list(re.finditer(marker, text, re.MULTILINE)) for marker in expected}
    waiting: list[Step] = []
    start = 0
    for step in steps:
        marker = markers.get(step, "")
        candidates = found[marker] if marker and len(found[marker]) == expected[marker] else []
        line = next((each for each in candidates if each.start() >= start), None)
        if line is None:
            waiting.append(step)
            continue
        divided.echoes.append(step)
        if line.groups():
            is_of_pipe = "$?" not in step.text and waiting
            status = Status(frozenset(waiting[-1:]), frozenset(waiting[-1:])) if is_of_pipe else step.previous
            divided.exit_codes.append((status, int(line[1])))
        divided.parts.append(Part(waiting, text[start : line.start()]))
        waiting, start = [], line.end() + 1
    divided.parts.append(Part(waiting, text[start:]))
    _follow_files(divided.parts)
    return divided


def _follow_files(parts: list[Part]) -> None:
    """In `pytest > out; echo $?; tail out`, the check belongs to the part that shows its file."""
    for place, part in enumerate(parts):
        for step in [step for step in part.steps if step.output_file not in ("", "/dev/null")]:
            showing = (each for each in parts[place:] if _reads_after(step, each.steps))
            if (later := next(showing, part)) is not part:
                part.steps.remove(step)
                later.steps.insert(0, step)


def _reads_after(writer: Step, steps: list[Step]) -> bool:
    later = steps[steps.index(writer) + 1 :] if writer in steps else steps
    return any(writer.output_file in step.words for step in later)


def _marker(step: Step) -> str:
    """The pattern of the line that an `echo` prints, where that can be known."""
    if step.words[0] != "echo" or step.filters or step.output_file:
        return ""
    said = " ".join(word for word in step.words[1:] if word != "-e").replace("\\n", "\n").strip()
    pieces = _EXIT_CODE.split(said)
    if not said or said in _NO_MARKERS or any("$" in piece or "`" in piece for piece in pieces):
        return ""
    return "^ *" + r"(\d{1,3})".join(map(re.escape, pieces)) + "$"
