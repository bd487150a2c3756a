"""Bringing a brief to an agent in parts, where one read of a file or one MCP result would cut it."""

import json
from typing import NamedTuple

from dsh_handoff.agents.protocol import Limits
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions.marker import LOAD_TOOL

_MAX_LINES = 900  # The strictest agent shows 1,000 at a time.
_NUMBERING_BYTES = 7  # What a reader puts before each line.


class Lines(NamedTuple):
    first: int  # Counted from 1.
    last: int


def line_ranges(text: str, max_bytes: int) -> list[Lines]:
    """As few ranges as hold the text, each within `max_bytes` unless it is one line."""
    ranges, first, size = [], 1, 0
    lines = text.removesuffix("\n").split("\n")
    for number, line in enumerate(lines, 1):
        line_size = len(json.dumps(line, ensure_ascii=False).encode()) + _NUMBERING_BYTES
        if size and (size + line_size > max_bytes or number - first >= _MAX_LINES):
            ranges.append(Lines(first, number - 1))
            first, size = number, 0
        size += line_size
    return [*ranges, Lines(first, len(lines))]


def reading_advice(brief: str, limits: Limits) -> str:
    """Sentences for the first prompt, or nothing if one read shows the whole file."""
    advice = ""
    if len(ranges := line_ranges(brief, limits.file_bytes)) > 1:
        listed = ", ".join(f"{lines.first}-{lines.last}" for lines in ranges)
        advice += f"One read would cut the brief, so read it in these ranges of lines: {listed}. "
    numbered = enumerate(brief.split("\n"), 1)
    # JavaScript counts an emoji as two characters.
    if long := [n for n, line in numbered if len(line.encode("utf-16-le")) > 2 * limits.line_characters]:
        advice += f"Your reader cuts long lines, so print these in a shell too: {', '.join(map(str, long))}. "
    return advice


def part_of(brief: str, handoff_id: str, number: int, limits: Limits | None) -> str:
    """One part of the brief, which says how to get the next. A client that we do not know gets it whole."""
    ranges = line_ranges(brief, limits.result_bytes) if limits else []
    if not 1 <= number <= max(len(ranges), 1):
        raise BadInput(f"There is no such part. This brief has {max(len(ranges), 1)}.")
    if len(ranges) <= 1:
        return brief
    lines = ranges[number - 1]
    text = "\n".join(brief.split("\n")[lines.first - 1 : lines.last])
    following = f' Call `{LOAD_TOOL}` with {{"id": "{handoff_id}", "part": {number + 1}}} before you start.'
    return f"{text}\n\n[Part {number} of {len(ranges)}.{following * (number < len(ranges))}]"
