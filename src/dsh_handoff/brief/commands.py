"""The commands that a session ran, each with its last result."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dsh_handoff.brief.shorten import end_of, shorten
from dsh_handoff.sessions import events as ev

# The latest commands are the ones that a claim can be about.
MAX_COMMANDS = 1000

_MAX_COMMAND_CHARS = 240
_OUTPUT_END_CHARS = 600
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Command(Struct, frozen=True):
    line: str
    ref: str
    outcome: Literal["exited", "failed", "running", "unknown"] = "unknown"
    exit_code: int | None = None
    output_end: str = ""
    edited_since: bool = False
    ended_at: float = 0

    @property
    def went_wrong(self) -> bool:
        return self.outcome == "failed" or bool(self.exit_code)


class CommandFold:
    def __init__(self) -> None:
        # By the hash of the whole line, each with the number of edits made before it.
        self._commands: dict[int, tuple[Command, int]] = {}
        self._running: dict[str, int] = {}  # Commands, by call.
        self._edits = 0

    def commands(self) -> tuple[Command, ...]:
        return tuple(
            replace(command, edited_since=self._edits > edits) for command, edits in self._commands.values()
        )

    def called(self, call: ev.ToolCalled, ref: str) -> None:
        if line := (call.command or "").strip():
            key = self._running[call.id] = hash(line)
            if len(line) > _MAX_COMMAND_CHARS:
                pointer = f": ref {ref}" if ref else ""
                line = shorten(line, _MAX_COMMAND_CHARS // 2, lambda n: f"[… {n} characters cut{pointer}]")
            self._commands.pop(key, None)
            self._commands[key] = Command(line, ref), self._edits
            if len(self._commands) > MAX_COMMANDS:
                del self._commands[next(iter(self._commands))]

    def returned(self, result: ev.ToolReturned, ref: str) -> None:
        self._edits += len(result.changed)
        key = self._running.get(result.id) if result.running else self._running.pop(result.id, None)
        if key in self._commands:
            # Counted from its start: a background command does not see the edits made while it ran.
            started, edits_before = self._commands[key]
            self._commands[key] = _ended(started.line, result, ref), edits_before + len(result.changed)


def carry_commands(earlier: Sequence[Command], later: Sequence[Command], edited: bool) -> tuple[Command, ...]:
    """The commands of a chain so far, then those of its next session, which may have `edited` files."""
    run_again = {command.line for command in later}
    carried = (
        replace(
            command,
            edited_since=command.edited_since or edited,
            # Its end is in no log of this session. If it still runs, the live work says so.
            outcome="unknown" if command.outcome == "running" else command.outcome,
        )
        for command in earlier
        if command.line not in run_again
    )
    return (*carried, *later)[-MAX_COMMANDS:]


def _ended(line: str, result: ev.ToolReturned, ref: str) -> Command:
    if result.running:
        return Command(line, ref, "running")
    if not result.exit_code and not result.failed:
        return Command(
            line,
            ref,
            "unknown" if result.exit_code is None else "exited",
            result.exit_code,
            ended_at=result.time,
        )
    plain = _TERMINAL_CODES.sub("", end_of(result.text, _OUTPUT_END_CHARS * 8))
    outcome: Literal["failed", "exited"] = "exited" if result.exit_code else "failed"
    return Command(
        line,
        ref,
        outcome,
        result.exit_code or None,
        end_of(plain.strip(), _OUTPUT_END_CHARS),
        ended_at=result.time,
    )
