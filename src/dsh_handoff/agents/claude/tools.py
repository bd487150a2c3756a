"""What Claude Code's own tools did."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from dsh_handoff.agents.claude import shapes
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, FileChange, ToolReturned
from dsh_handoff.sessions.records import decode

_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_DELEGATES = ("Agent", "Task")
_EXITED = re.compile(r"(?:Error: )?Exit code (\d{1,10})\b")
_FEEDBACK = re.compile(
    r"The user doesn't want to proceed with this tool use\..{0,300}?the user said:\n", re.S
)
_NOTIFIED_CALL = re.compile(r"<tool-use-id>([^<]+)</tool-use-id>")
_NOTIFIED_EXIT = re.compile(r"exit code (\d{1,10})\)?\Z")


class _Open(NamedTuple):
    name: str
    arguments: calls.Arguments
    targets: tuple[str, ...]


class Tools:
    def __init__(self) -> None:
        self._open: dict[str, _Open] = {}
        self._background: set[str] = set()
        self._tasks: dict[str, events.Todo] = {}
        self._approved_plan = ""

    def called(self, block: shapes.Block, cwd: str | None) -> Iterator[Event]:
        name, arguments = block.name, calls.parse_arguments(block.input)
        path = calls.string(arguments, "file_path", "notebook_path") if name in _EDITORS else ""
        targets = (calls.resolve(path, cwd),) if path else ()
        self._open[block.id] = _Open(name, arguments, targets)
        yield events.ToolCalled(
            block.id,
            name,
            calls.readable(arguments),
            command=(calls.string(arguments, "command") or None) if name in _SHELLS else None,
            targets=targets,
        )
        if name == "AskUserQuestion":
            for index, question in enumerate(calls.items(arguments, "questions")):
                yield events.Asked(f"{block.id}/{index}", calls.question_text(question))
        elif name == "ExitPlanMode":
            yield events.PlanSet(calls.string(arguments, "plan"))
            yield events.Asked(block.id, calls.PLAN_QUESTION, "approval")

    def returned(self, block: shapes.Block, record: shapes.Record) -> Iterator[Event]:
        text = shapes.text_of(shapes.blocks(block.content))
        result = ToolReturned(block.tool_use_id, text, bool(block.is_error))
        call = self._open.pop(result.id, _Open("", {}, ()))
        if call.name in _SHELLS:
            yield self._command_ended(result, _details(record))
        elif result.failed:
            yield replace(result, unchanged=call.targets)
        else:
            action: Any = "created" if text.startswith("File created successfully") else "edited"
            yield replace(result, changed=tuple(FileChange(path, action) for path in call.targets))
            yield from self._succeeded(call, result, record)
        if result.failed:
            yield from self._refused(call, result, record)

    def notified(self, notice: str) -> Iterator[Event]:
        """The end of a background command comes as a message."""
        call = _NOTIFIED_CALL.search(notice)
        summary = notice.partition("<summary>")[2].rpartition("</summary>")[0]
        if call and summary and call[1] in self._background:
            self._background.remove(call[1])
            exited = _NOTIFIED_EXIT.search(summary)
            yield ToolReturned(call[1], summary, not exited, int(exited[1]) if exited else None)
        else:
            yield events.Injected("task-notification", notice)

    def _command_ended(self, result: ToolReturned, details: Any) -> ToolReturned:
        if result.failed:
            # Version 1 does not log the code, so there a nonzero exit is only known as a failure.
            exited = _EXITED.match(result.text)
            return replace(result, failed=not exited, exit_code=int(exited[1]) if exited else None)
        if calls.string(details, "backgroundTaskId"):
            self._background.add(result.id)
            return replace(result, running=True)
        if isinstance(details, dict) and details.get("interrupted"):
            return replace(result, failed=True)
        # Such as grep's "no matches": an exit code of 1 that Claude Code does not count as an error.
        excused = calls.string(details, "returnCodeInterpretation")
        spill = calls.string(details, "persistedOutputPath")
        return replace(result, exit_code=1 if excused else 0, spills=(spill,) if spill else ())

    def _succeeded(self, call: _Open, result: ToolReturned, record: shapes.Record) -> Iterator[Event]:
        if call.name == "TodoWrite":
            yield events.TodosSet(calls.todos(calls.items(call.arguments, "todos")))
        elif call.name in ("TaskCreate", "TaskUpdate"):
            self._track_task(call.arguments, _details(record))
            yield events.TodosSet(tuple(self._tasks.values()))
        elif call.name == "AskUserQuestion":
            answers = calls.member(_details(record), "answers")
            for index, question in enumerate(calls.items(call.arguments, "questions")):
                answer = calls.string(answers, calls.string(question, "question"))
                yield events.Answered(f"{result.id}/{index}", answer)
        elif call.name == "ExitPlanMode":
            edited = calls.string(_details(record), "plan")
            self._approved_plan = edited or calls.string(call.arguments, "plan")
            yield events.PlanSet(self._approved_plan)
            yield events.Answered(result.id, "")
        elif call.name in _DELEGATES and (child := calls.string(_details(record), "agentId")):
            yield events.SubagentStarted(child, calls.string(call.arguments, "description"))
        else:
            yield from calls.loaded_handoff(call.name, result.text)

    def _refused(self, call: _Open, result: ToolReturned, record: shapes.Record) -> Iterator[Event]:
        feedback = record.user_feedback
        # Older versions leave the words only in the result, which a command or a server could imitate.
        if (
            not feedback
            and call.name in (*_EDITORS, "ExitPlanMode")
            and (said := _FEEDBACK.match(result.text))
        ):
            feedback = result.text[said.end() :]
        if call.name == "ExitPlanMode":
            yield events.PlanSet(self._approved_plan)
            yield events.Answered(result.id, feedback)
        elif feedback:
            yield events.Asked(result.id, f"Allow {call.name}?", "approval")
            yield events.Answered(result.id, feedback)

    def _track_task(self, arguments: calls.Arguments, details: Any) -> None:
        key = calls.string(arguments, "taskId") or calls.string(calls.member(details, "task"), "id")
        before = self._tasks.get(key, events.Todo(f"Task {key}", "pending"))
        status = calls.string(arguments, "status") or before.status
        self._tasks[key] = calls.todo(calls.string(arguments, "subject") or before.text, status)
        if status == "deleted":
            del self._tasks[key]


def _details(record: shapes.Record) -> Any:
    """Decoded only where it is needed: for a read or an edit it repeats the whole file."""
    return decode(record.tool_use_result, object)
