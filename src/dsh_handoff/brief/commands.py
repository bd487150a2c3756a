"""The commands that a session ran, each with its last result and the verdicts of its checks."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from dsh_handoff.brief.checks.output import plain
from dsh_handoff.brief.checks.verdict import Check, judge, judge_file, started_checks
from dsh_handoff.brief.shorten import end_of, shorten
from dsh_handoff.sessions import events as ev

# The latest commands are the ones that a claim can be about.
MAX_COMMANDS = 1000

_MAX_COMMAND_CHARS = 240
_OUTPUT_END_CHARS = 400
_EARLY_OUTPUT_CHARS = 8000
_CUT = re.compile(r"\[… \d+ characters cut")


class Command(Struct, frozen=True):
    line: str
    ref: str
    outcome: Literal["exited", "failed", "running", "unknown"] = "unknown"
    exit_code: int | None = None  # Of the whole line.
    output_end: str = ""
    edited_since: bool = False
    ended_at: float = 0
    checks: tuple[Check, ...] | None = None  # None only as version 0.2.0 stored it.
    edits_before: int = 0  # How many files its session had changed when it started.
    is_from_earlier_turn: bool = False  # The user has written since, and other commands have run.

    def __post_init__(self) -> None:
        if self.checks is None:
            # What is left of a cut line may have lost its pipe, and with it whose exit code this is.
            exit_code = None if self.is_cut else self.exit_code
            force_setattr(self, "checks", judge(self.line, self.output_end, exit_code, is_whole=False))

    @property
    def went_wrong(self) -> bool:
        return self.outcome == "failed" or bool(self.exit_code)

    @property
    def is_running(self) -> bool:
        """Of a command from an earlier turn, the end has more likely gone unlogged."""
        return self.outcome == "running" and not self.is_from_earlier_turn

    @property
    def is_cut(self) -> bool:
        return bool(_CUT.search(self.line))


class _Open(NamedTuple):
    line: str  # Uncut.
    early_output: str | None = None  # What it printed before it went to the background.


class CommandFold:
    def __init__(self) -> None:
        self._commands: dict[str, Command] = {}  # By call, in the order in which they started.
        self._open: dict[str, _Open] = {}
        self._latest_call: dict[int, str] = {}  # By the hash of the line.
        self._writers: dict[str, str] = {}  # The calls whose checks sent their output to a file, by file.
        self._edits = 0
        self._user_spoke = False

    def commands(self) -> tuple[Command, ...]:
        return tuple(
            replace(command, edited_since=self._edits > command.edits_before)
            for command in self._commands.values()
        )

    def user_spoke(self) -> None:
        self._user_spoke = True

    def called(self, call: ev.ToolCalled, ref: str) -> None:
        if not (line := (call.command or "").strip()):
            return
        if self._user_spoke:
            self._user_spoke = False
            self._commands = {key: _of_earlier_turn(command) for key, command in self._commands.items()}
        self._open[call.id] = _Open(line)
        self._commands.pop(call.id, None)
        self._commands[call.id] = Command(
            _shortened(line, ref), ref, checks=started_checks(line), edits_before=self._edits
        )
        if len(self._commands) > MAX_COMMANDS:
            del self._commands[next(iter(self._commands))]

    def returned(self, result: ev.ToolReturned, ref: str) -> None:
        self._edits += len(result.changed)
        opened, command = self._open.pop(result.id, None), self._commands.get(result.id)
        if opened is None or command is None:
            return
        if result.refused:
            del self._commands[result.id]
        elif result.running:
            self._open[result.id] = _Open(opened.line, end_of(result.text, _EARLY_OUTPUT_CHARS))
            self._commands[result.id] = replace(command, ref=ref, outcome="running")
        else:
            self._commands[result.id] = _ended(command, opened, result, ref)
            self._drop_earlier_run(result.id, opened.line)
            self._read_back(result, opened.line, ref)

    def _drop_earlier_run(self, call: str, line: str) -> None:
        """Only one that this run says as much as: `lint && test` may now have stopped at `lint`."""
        earlier_call, self._latest_call[hash(line)] = self._latest_call.get(hash(line), call), call
        earlier, later = self._commands.get(earlier_call), self._commands[call]
        decided = {check.line for check in later.checks or () if check.outcome != "unknown"}
        if earlier and earlier_call != call and all(check.line in decided for check in earlier.checks or ()):
            del self._commands[earlier_call]

    def _read_back(self, result: ev.ToolReturned, line: str, ref: str) -> None:
        """After `pytest > out.txt`, a later `tail out.txt` tells how it went."""
        for file, call in self._writers.items():
            if call != result.id and file in line and (writer := self._commands.get(call)):
                checks = tuple(
                    (check.outcome == "unknown" and judge_file(check, line, result.text)) or check
                    for check in writer.checks or ()
                )
                if checks != writer.checks:
                    self._commands[call] = replace(writer, checks=checks, ref=ref)
        for check in self._commands[result.id].checks or ():
            if check.output_file:
                self._writers[check.output_file] = result.id


def carry_commands(earlier: Sequence[Command], later: Sequence[Command], edited: bool) -> tuple[Command, ...]:
    """The commands of a chain so far, then those of its next session, which may have `edited` files."""
    last_edit = max((command.edits_before for command in earlier), default=0)
    carried = (
        replace(
            command,
            edited_since=command.edited_since or edited,
            # Its end is in no log of this session. If it still runs, the live work says so.
            outcome="unknown" if command.outcome == "running" else command.outcome,
            edits_before=command.edits_before - last_edit - 1,  # Before any of the next session's.
            is_from_earlier_turn=command.is_from_earlier_turn or bool(later),
        )
        for command in earlier
    )
    return (*carried, *later)[-MAX_COMMANDS:]


def _of_earlier_turn(command: Command) -> Command:
    return command if command.is_from_earlier_turn else replace(command, is_from_earlier_turn=True)


def _shortened(line: str, ref: str) -> str:
    if len(line) <= _MAX_COMMAND_CHARS:
        return line
    pointer = f": ref {ref}" if ref else ""
    return shorten(line, _MAX_COMMAND_CHARS // 2, lambda count: f"[… {count} characters cut{pointer}]")


def _ended(command: Command, opened: _Open, result: ev.ToolReturned, ref: str) -> Command:
    exit_code = None if result.failed and not result.exit_code else result.exit_code
    # What a command prints in the background may reach the log by other calls, or not at all.
    is_whole = opened.early_output is None and not result.failed
    text = f"{opened.early_output}\n{result.text}" if opened.early_output else result.text
    checks = judge(opened.line, text, exit_code, is_whole)
    has_failure = result.failed or exit_code or any(check.outcome == "failed" for check in checks)
    return replace(
        command,
        ref=ref,
        outcome="exited" if exit_code is not None else "failed" if result.failed else "unknown",
        exit_code=exit_code,
        output_end=_ending(result.text) if has_failure else "",
        ended_at=result.time,
        checks=checks,
        # Counted from its start: a background command does not see the edits made while it ran.
        edits_before=command.edits_before + len(result.changed),
    )


def _ending(text: str) -> str:
    return end_of(plain(end_of(text, _OUTPUT_END_CHARS * 8)).strip(), _OUTPUT_END_CHARS)
