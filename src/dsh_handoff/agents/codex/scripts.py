"""What the text of a script or a command tells, where Codex logs nothing else about it."""

import re

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.events import Todo
from dsh_handoff.sessions.records import decode_or_none

_STRING = r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`"""
# step: "Write the lexer", or "status": 'pending'
_PLAN_FIELD = lazy_pattern(rf"""\b(step|status)["']?\s*:\s*({_STRING})""")
# cat a.py, nl -ba a.py, sed -n '1,80p' a.py, head -n 20 a.py
_READING = lazy_pattern(
    r"(?:^|&&|;) ?(?:cat|nl -ba|sed -n \S+|(?:head|tail) (?:-n |-)\+?\d+) ([\w./][\w./@+-]*)(?=\s|;|$)",
    re.MULTILINE,
)


def plan_in(script: str) -> tuple[Todo, ...]:
    """The steps of the script's last `update_plan`, if they are written out in it."""
    before, call, after = script.rpartition("tools.update_plan(")
    fields = (_PLAN_FIELD.findall(after) or _PLAN_FIELD.findall(before)) if call else []
    steps = [_unquoted(value) for name, value in fields if name == "step"]
    statuses = [_unquoted(value) for name, value in fields if name == "status"]
    return tuple(map(calls.todo, steps, statuses))


def patched_in(script: str, cwd: str | None) -> tuple[str, ...]:
    """The files that the patches in a script name."""
    return calls.paths(calls.patch_changes(script.replace("\\n", "\n"), cwd))


def read_by(command: str, directory: str) -> tuple[str, ...]:
    """The files that a command prints. Codex has no tool for reading."""
    return tuple(dict.fromkeys(calls.resolve(path, directory) for path in _READING.findall(command)))


def _unquoted(literal: str) -> str:
    return decode_or_none(literal, str) or literal[1:-1].replace("\\'", "'")
