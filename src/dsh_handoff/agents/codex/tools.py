"""What Codex's own tools did.

Codex logs a call as the model made it, and also reports each command and patch as it ends. For a call made
inside an `exec` script, that report is the only record.
"""

import re
import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, FileChange, ToolCalled, ToolReturned
from dsh_handoff.sessions.records import decode_or_none

_SHELLS = ("shell", "shell_command", "exec_command", "local_shell", "container.exec")
_QUESTIONS = ("request_user_input", "request_user_input_async")
# Sought only in the header, which comes before anything that the command printed.
_EXITED = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d{1,10})$", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
_SHELL_PATCH = re.compile(r"\s*apply_?patch\b")
_PATCHED = "Success. Updated the following files:"
_OUTPUT_END = 2000


class _Open(NamedTuple):
    name: str
    arguments: calls.Arguments
    changes: tuple[FileChange, ...]


class Tools:
    def __init__(self) -> None:
        self._open: dict[str, _Open] = {}
        self._known: set[int] = set()
        self._reports: dict[str, ToolReturned] = {}
        self._running: dict[str, str] = {}  # From a process's session id to the call that started it.

    def called(self, call_id: str, name: str, raw_arguments: Any, cwd: str | None) -> Iterator[Event]:
        arguments = calls.parse_arguments(raw_arguments)
        command = command_line(arguments.get("cmd", arguments.get("command"))) if name in _SHELLS else ""
        patch = calls.string(arguments, "input", "patch") if name == "apply_patch" else ""
        if _SHELL_PATCH.match(command):
            patch, command = command, ""
        directory = calls.resolve(calls.string(arguments, "workdir"), cwd)
        changes, command = calls.patch_changes(patch, directory), calls.run_in(command, directory, cwd)
        self._open[call_id] = _Open(name if command or name not in _SHELLS else "", arguments, changes)
        self._known.add(hash(call_id))
        yield ToolCalled(call_id, name, calls.readable(arguments), command or None, calls.paths(changes))
        if name == "update_plan":
            yield events.TodosSet(calls.todos(calls.items(arguments, "plan")))
        elif name in _QUESTIONS:
            for index, question in enumerate(calls.items(arguments, "questions")):
                key = calls.string(question, "id") or index
                yield events.Asked(f"{call_id}/{key}", calls.question_text(question))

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
            yield replace(result, failed=True, unchanged=calls.paths(call.changes))
        elif call.name in _SHELLS and (running := _RUNNING.search(header)):
            self._running[running[1]] = call_id
            yield replace(result, running=True)
        elif call.name in _SHELLS:
            yield replace(result, exit_code=exit_code, failed=exit_code is None)
        elif call.name == "exec" and text.startswith("Script failed"):
            yield replace(result, failed=True, unchanged=_rejected_in_script(call, text, cwd))
        else:
            yield result
            yield from self._followed_up(call, result, exit_code)

    def reported(self, call: ToolCalled, result: ToolReturned) -> Iterator[Event]:
        """The end of a command or a patch, which may come before or after the model is told of it."""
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

    def _followed_up(self, call: _Open, result: ToolReturned, exit_code: int | None) -> Iterator[Event]:
        if call.name == "write_stdin" and exit_code is not None:
            if started := self._running.pop(str(call.arguments.get("session_id")), None):
                yield ToolReturned(started, result.text[-_OUTPUT_END:], exit_code=exit_code)
        elif call.name in _QUESTIONS:
            for key, answer in calls.member(decode_or_none(result.text, dict), "answers").items():
                yield events.Answered(
                    f"{result.id}/{key}", "; ".join(map(str, calls.items(answer, "answers")))
                )


def command_line(command: Any) -> str:
    """The script alone, where the command is a shell that is given one."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = [str(word) for word in command]
    if words and _SHELL_PATCH.match(words[0]):
        return "\n".join(words)
    return words[-1] if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command", "/c") else shlex.join(words)


def command_report(call_id: str, item: dict[str, Any]) -> tuple[ToolCalled, ToolReturned]:
    command = command_line(item.get("command"))
    exit_code = calls.count(item, "exit_code")  # Codex writes -1 when the command did not run.
    return (
        ToolCalled(call_id, "exec_command", f"cmd: {command}", command or None),
        ToolReturned(
            call_id, calls.string(item, "aggregated_output", "stdout"), exit_code is None, exit_code
        ),
    )


def patch_report(call_id: str, item: dict[str, Any], cwd: str | None) -> tuple[ToolCalled, ToolReturned]:
    changes, diffs = [], []
    for name, change in calls.member(item, "changes").items():
        path, kind = calls.resolve(name, cwd), calls.string(change, "type")
        diffs.append(f"{name}\n{calls.string(change, 'unified_diff', 'content')}")
        if moved_to := calls.string(change, "move_path"):
            changes += [FileChange(path, "deleted"), FileChange(calls.resolve(moved_to, cwd), "created")]
        else:
            changes.append(
                FileChange(path, "created" if kind == "add" else "deleted" if kind == "delete" else "edited")
            )
    call = ToolCalled(call_id, "apply_patch", "\n".join(diffs), targets=calls.paths(changes))
    result = ToolReturned(call_id, calls.string(item, "stdout", "stderr"))
    if item.get("success", item.get("status") == "completed"):
        return call, replace(result, changed=tuple(changes))
    return call, replace(result, failed=True, unchanged=call.targets)


def _unwrapped(output: str) -> tuple[str, int | None]:
    """Older versions put a command's output and exit code in a JSON object."""
    wrapper = decode_or_none(output, dict) if output.startswith('{"output":') else None
    exit_code = calls.count(calls.member(wrapper, "metadata"), "exit_code")
    return (output, None) if exit_code is None else (calls.string(wrapper, "output"), exit_code)


def _rejected_in_script(call: _Open, text: str, cwd: str | None) -> tuple[str, ...]:
    """A patch that fails its check is never reported, so the script and the error have to name the file."""
    error = text.partition("apply_patch verification failed")[2]
    script = calls.string(call.arguments, "input").replace("\\n", "\n")
    return tuple(path for path in calls.paths(calls.patch_changes(script, cwd)) if path in error)
