"""The commands that a session ran, each with its last result and the verdicts of its checks."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import force_setattr, replace

from dsh_handoff.brief.checks.edits import edits_files
from dsh_handoff.brief.checks.output import plain
from dsh_handoff.brief.checks.verdict import Check, judge, judge_file, started_checks
from dsh_handoff.brief.shorten import end_of, shorten
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import events as ev

# The latest commands are the ones that a claim can be about.
MAX_COMMANDS = 1000

_MAX_COMMAND_CHARS = 240
_OUTPUT_END_CHARS = 400
_BACKGROUND_OUTPUT_CHARS = 60_000
_BACKGROUND_COMMANDS = 20
_OVERLAP_CHARS = 200
_CUT = lazy_pattern(r"\[… \d+ characters cut")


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


class _Background(Struct):
    """A command whose output and end reach the log apart, in either order."""

    line: str  # Uncut.
    output: str = ""
    has_all_output: bool = False
    output_ref: str = ""
    end: ev.ToolReturned | None = None

    def add(self, text: str, ref: str, continues: bool) -> None:
        text = plain(end_of(text, _BACKGROUND_OUTPUT_CHARS)).strip("\n")
        if text and (continues or text not in self.output):
            whole = f"{self.output}\n{text}" if continues and self.output else text
            self.output, self.output_ref = end_of(whole, _BACKGROUND_OUTPUT_CHARS), ref


class CommandFold:
    def __init__(self) -> None:
        self._commands: dict[str, Command] = {}  # By call, in the order in which they started.
        self._open: dict[str, str] = {}  # The uncut lines.
        self._background: dict[str, _Background] = {}
        self._last_ref = ""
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
        self._open[call.id] = line
        self._commands.pop(call.id, None)
        self._commands[call.id] = Command(
            _shortened(line, ref), ref, checks=started_checks(line), edits_before=self._edits
        )
        if len(self._commands) > MAX_COMMANDS:
            del self._commands[next(iter(self._commands))]

    def returned(self, result: ev.ToolReturned, ref: str) -> None:
        self._edits += len(result.changed)
        self._last_ref = ref
        line, command = self._open.get(result.id), self._commands.get(result.id)
        if not result.running:
            self._open.pop(result.id, None)
        if line is None or command is None:
            return
        if not result.failed and command.outcome != "running" and edits_files(line):
            self._edits += 1  # Taken to come before the line's own checks.
            command = self._commands[result.id] = replace(command, edits_before=command.edits_before + 1)
        if result.refused:
            del self._commands[result.id]
        elif result.running:
            self._background.setdefault(result.id, _Background(line)).add(result.text, ref, continues=True)
            self._commands[result.id] = replace(command, ref=ref, outcome="running")
            if len(self._background) > _BACKGROUND_COMMANDS:
                del self._background[next(iter(self._background))]
        else:
            if background := self._background.get(result.id):
                # Some agents give the whole output with the end, some the rest of it, and some none.
                repeats = background.output[-_OVERLAP_CHARS:] in plain(result.text)
                background.add(result.text, ref, continues=not repeats)
                background.has_all_output |= bool(result.text) and not result.failed
                background.end = replace(result, text="")
                self._judge_background(result.id, background)
            else:
                is_whole = command.outcome != "running" and not result.failed
                self._commands[result.id] = _ended(command, line, result, ref, is_whole, not result.failed)
            self._drop_earlier_run(result.id, line)
            self._read_back(result, line, ref)

    def printed(self, event: ev.CommandPrinted) -> None:
        background = self._background.get(event.id)
        if background and not background.has_all_output and event.id in self._commands:
            background.add(event.text, self._last_ref, event.continues)
            background.has_all_output = event.is_last
            self._judge_background(event.id, background)

    def _judge_background(self, call: str, background: _Background) -> None:
        if background.end is None:
            return
        before, result = self._commands[call], replace(background.end, text=background.output)
        ref = background.output_ref or self._last_ref
        after = _ended(before, background.line, result, ref, False, background.has_all_output)
        # A second look at another part of the output takes nothing back.
        if before.outcome == "running" or _decided(after) >= _decided(before):
            self._commands[call] = after

    def _drop_earlier_run(self, call: str, line: str) -> None:
        """Only one that this run says as much as: `lint && test` may now have stopped at `lint`."""
        earlier_call, self._latest_call[hash(line)] = self._latest_call.get(hash(line), call), call
        earlier, later = self._commands.get(earlier_call), self._commands[call]
        decided = _decided(later)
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


def _decided(command: Command) -> set[str]:
    return {check.line for check in command.checks or () if check.outcome != "unknown"}


def _ended(
    command: Command, line: str, result: ev.ToolReturned, ref: str, is_whole: bool, has_end: bool
) -> Command:
    exit_code = None if result.failed and not result.exit_code else result.exit_code
    checks = judge(line, result.text, exit_code, is_whole, has_end)
    has_failure = result.failed or exit_code or any(check.outcome == "failed" for check in checks)
    return replace(
        command,
        ref=ref,
        outcome="exited" if exit_code is not None else "failed" if result.failed else "unknown",
        exit_code=exit_code,
        output_end=_ending(result.text) if has_failure and (has_end or result.failed) else "",
        ended_at=result.time,
        checks=checks,
        # Counted from its start: a background command does not see the edits made while it ran.
        edits_before=command.edits_before + len(result.changed),
    )


def _ending(text: str) -> str:
    return end_of(plain(end_of(text, _OUTPUT_END_CHARS * 8)).strip(), _OUTPUT_END_CHARS)
