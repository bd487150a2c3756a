"""What Codex's own tools did.

Codex logs a call as the model made it, and also reports each command and patch as it ends. For a call made
inside an `exec` script, that report is the only record.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from dsh_handoff.agents.codex import delegates, questions, scripts
from dsh_handoff.agents.codex.reports import SHELL_PATCH, command_line
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, FileChange, ToolCalled, ToolReturned
from dsh_handoff.sessions.records import decode_or_none

_SHELLS = ("shell", "shell_command", "exec_command", "local_shell", "container.exec")
# Sought only in the header, which comes before anything that the command printed.
_EXITED = lazy_pattern(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = lazy_pattern(r"^Process running with session ID (\d+)$", re.MULTILINE)
_PATCHED = "Success. Updated the following files:"
_ABORTED = "aborted by user"
# "exec command rejected by user", but not "… rejected by user approval settings"
_REJECTED = lazy_pattern(r".*\brejected by user\b(?! approval)")


class _Open(NamedTuple):
    name: str
    arguments: calls.Arguments
    changes: tuple[FileChange, ...]


class Tools:
    def __init__(self, root: str | None) -> None:
        self.asks_the_user = True  # Else Codex itself, or a model, decides what is declined.
        self.questions = questions.Questions()
        self.delegates = delegates.Delegates()
        self._root = root
        self._patched = False  # Whether a patch was reported since the last call.
        self._open: dict[str, _Open] = {}
        self._known: set[int] = set()
        self._reports: dict[str, ToolReturned] = {}
        self._running: dict[str, str] = {}  # From a process's session id to the call that started it.

    def called(self, call_id: str, name: str, raw_arguments: Any, cwd: str | None) -> Iterator[Event]:
        arguments = calls.parse_arguments(raw_arguments)
        command = command_line(arguments.get("cmd", arguments.get("command"))) if name in _SHELLS else ""
        patch = calls.string(arguments, "input", "patch") if name == "apply_patch" else ""
        if SHELL_PATCH.match(command):
            patch, command = command, ""
        directory = calls.resolve(calls.string(arguments, "workdir"), cwd)
        changes = calls.patch_changes(patch, directory)
        self._open[call_id] = _Open(name if command or name not in _SHELLS else "", arguments, changes)
        self._known.add(hash(call_id))
        self._patched = False
        yield ToolCalled(
            call_id,
            calls.script_name(name, calls.string(arguments, "input")) if name == "exec" else name,
            calls.readable(arguments),
            command=calls.run_in(command, directory, self._root) or None,
            targets=calls.paths(changes),
            reads=scripts.read_by(command, directory),
        )
        if name == "update_plan":
            yield events.TodosSet(calls.todos(calls.items(arguments, "plan")))
        elif name in questions.TOOLS:
            yield from self.questions.asked(call_id, arguments)

    def returned(self, call_id: str, output: str, cwd: str | None) -> Iterator[Event]:
        call = self._open.pop(call_id, _Open("", {}, ()))
        report = self._reports.pop(call_id, None)
        text, exit_code = _unwrapped(output)
        header = text[:500].partition("Output:")[0] if exit_code is None else ""
        if exited := _EXITED.search(header):
            exit_code = int(exited[1])
        result = ToolReturned(call_id, text)
        if report:
            yield replace(report, text=text)
        elif call.changes and _PATCHED in text[:500]:
            yield replace(result, changed=call.changes)
        elif call.changes:
            refused = self._is_rejected(text) or (self.asks_the_user and text.startswith(_ABORTED))
            yield replace(result, failed=True, refused=refused, unchanged=calls.paths(call.changes))
        elif call.name in _SHELLS and (running := _RUNNING.search(header)):
            self._running[running[1]] = call_id
            yield replace(result, running=True)
        elif call.name in _SHELLS:
            refused = exit_code is None and self._is_rejected(text)
            yield replace(result, exit_code=exit_code, failed=exit_code is None, refused=refused)
        elif call.name == "exec":
            yield from self._script_ended(calls.string(call.arguments, "input"), result, cwd)
        elif call.name in delegates.WAITING_TOOLS and (reports := self.delegates.waited(text)):
            yield from (replace(result, text=""), *reports)
        else:
            yield result
            yield from self._followed_up(call, result, exit_code)

    def reported(self, call: ToolCalled, result: ToolReturned) -> Iterator[Event]:
        """The end of a command or a patch, which may come before or after the model is told of it."""
        self._patched |= bool(call.targets)
        result = replace(result, refused=result.refused and self.asks_the_user)
        process = next((process for process, owner in self._running.items() if owner == call.id), None)
        if call.id in self._open:
            self._reports[call.id] = result
        elif process is not None:
            del self._running[process]
            yield result
        elif hash(call.id) not in self._known:
            self._known.add(hash(call.id))
            yield call
            yield result

    def unreturned(self) -> Iterator[Event]:
        """Calls that ended, in a log that stops before the model was told."""
        yield from self._reports.values()

    def _is_rejected(self, text: str) -> bool:
        return self.asks_the_user and bool(_REJECTED.match(text[:2000]))

    def _script_ended(self, script: str, result: ToolReturned, cwd: str | None) -> Iterator[Event]:
        """A patch that was declined or failed its check is never reported, nor is a new plan."""
        if result.text.startswith("Script failed"):
            error = result.text.partition("apply_patch verification failed")[2]
            named = tuple(path for path in scripts.patched_in(script, cwd) if path in error)
            yield replace(result, failed=True, unchanged=named)
        elif result.text.startswith(_ABORTED):
            yield replace(result, failed=True)
            # A patch takes no time, so one that was stopped was waiting for approval.
            if calls.tools_in_script(script) == {"apply_patch"} and self.asks_the_user and not self._patched:
                patch = ToolCalled(
                    f"{result.id}/patch", "apply_patch", "", targets=scripts.patched_in(script, cwd)
                )
                yield patch
                yield ToolReturned(patch.id, "", failed=True, refused=True, unchanged=patch.targets)
        else:
            yield result
            if plan := scripts.plan_in(script):
                yield events.TodosSet(plan)

    def _followed_up(self, call: _Open, result: ToolReturned, exit_code: int | None) -> Iterator[Event]:
        process = str(call.arguments.get("session_id"))
        if call.name == "write_stdin" and (started := self._running.get(process)):
            printed = result.text.partition("Output:\n")[2]
            yield events.CommandPrinted(started, printed, continues=True, is_last=exit_code is not None)
            if exit_code is not None:
                del self._running[process]
                yield ToolReturned(started, "", exit_code=exit_code)
        elif call.name in questions.TOOLS:
            yield from self.questions.returned(result.id, result.text)


def _unwrapped(output: str) -> tuple[str, int | None]:
    """Older versions put a command's output and exit code in a JSON object."""
    wrapper = decode_or_none(output, dict) if output.startswith('{"output":') else None
    exit_code = calls.count(calls.member(wrapper, "metadata"), "exit_code")
    return (output, None) if exit_code is None else (calls.string(wrapper, "output"), exit_code)
