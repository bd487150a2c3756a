"""Finding the turns that the user took back.

A log is a tree. After a rewind, the next prompt has the same parent as the first one taken back; but so has
the prompt of a second terminal on the same session. Current versions mark a rewind. In older logs, a branch
counts as taken back unless a later prompt continues it.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from msgspec import Struct

from dsh_handoff.agents.claude import shapes
from dsh_handoff.sessions.records import DAMAGE, decode

_MARKS_REWINDS_FROM = [2, 1, 358]


class _Turn(Struct):
    line: int
    parent: "_Turn | None"
    replaces: "_Turn | None"  # The earlier turn that starts from the same record.
    needs_mark: bool
    is_marked: bool
    last_prompt: int = 0  # The line of the last prompt that descends from it.
    taken_back_at: int = 0


def rewound(lines: Iterable[tuple[int, bytes]]) -> Iterator[range]:
    turns = _turns(lines)
    for turn in reversed(turns):
        turn.last_prompt = max(turn.last_prompt, turn.line)
        if turn.parent:
            turn.parent.last_prompt = max(turn.parent.last_prompt, turn.last_prompt)
    for turn in turns:
        if (old := turn.replaces) and (
            turn.is_marked or (not turn.needs_mark and old.last_prompt < turn.line)
        ):
            old.taken_back_at = turn.line
    for turn, following in pairwise(turns):
        if turn.parent and turn.line < turn.parent.taken_back_at:
            turn.taken_back_at = turn.parent.taken_back_at
        if turn.taken_back_at:
            yield range(turn.line, following.line)


def _turns(lines: Iterable[tuple[int, bytes]]) -> list[_Turn]:
    turns: list[_Turn] = []
    turn_of: dict[int, _Turn | None] = {}  # By the hash of a record's id.
    last_child: dict[object, _Turn] = {}
    is_marked = False
    for number, line in lines:
        try:
            record = decode(line, shapes.Node)
        except DAMAGE:
            continue  # The reading pass reports it.
        latest = turns[-1] if turns else None
        if record.type == "last-prompt" and record.explicit:  # Just before or just after the new prompt.
            if latest and latest.replaces and not latest.is_marked:
                latest.is_marked = True
            else:
                is_marked = True
        if not record.uuid or record.is_sidechain or hash(record.uuid) in turn_of:
            continue
        turn = turn_of.get(hash(record.parent_uuid or record.logical_parent_uuid), latest)
        if record.type == "user" and not record.is_meta and b'"tool_result"' not in line:
            start = _start_of(record)
            needs_mark = list(map(int, re.findall(r"\d{1,9}", record.version))) >= _MARKS_REWINDS_FROM
            is_root = start is not None and not record.parent_uuid
            turn = _Turn(number, None if is_root else turn, last_child.get(start), needs_mark, is_marked)
            turns.append(turn)
            is_marked = False
            if start is not None:
                last_child[start] = turn
        turn_of[hash(record.uuid)] = turn
    return turns


def _start_of(prompt: shapes.Node) -> object:
    """Old logs also start a new root on other occasions, so there a missing parent proves nothing."""
    position = prompt.turn_position
    return prompt.parent_uuid or (position and (prompt.session_id, position.prompt_index))
