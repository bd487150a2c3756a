"""What Claude Code's own tools did."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from dsh_handoff.agents.claude import background, shapes
from dsh_handoff.agents.claude.delegates import Delegates, element
from dsh_handoff.agents.claude.refusals import refusal_in
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, FileChange, ToolCalled, ToolReturned
from dsh_handoff.sessions.records import decode

_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_READERS = ("Read", "NotebookRead")
_DELEGATES = ("Agent", "Task")
_SCHEDULERS = ("CronCreate", "ScheduleWakeup")
_EXITED = lazy_pattern(r"(?:Error: )?Exit code (\d{1,10})\b")
# "<persisted-output>\nOutput too large (66.3KB). Full output saved to: /…/tool-results/toolu_1.txt", or
# "Error: result (90,000 characters) exceeds maximum allowed tokens. Output has been saved to /…/a.txt."
_SPILL = lazy_pattern(
    r"(?:<persisted-output>\n|Error: result \().{0,200}? saved to:? (.+?)\.?$", re.MULTILINE
)


class _Open(NamedTuple):
    event: ToolCalled
    arguments: calls.Arguments


class _Early(NamedTuple):
    block: shapes.Block
    record: shapes.Record
    note: str


class Tools:
    """Pairs each call with its result, in whichever order they were logged."""

    def __init__(self, root: str | None) -> None:
        self.scheduled: set[str] = set()  # Prompts that the model arranged to be sent to itself.
        self._root = root
        self._open: dict[str, _Open] = {}
        self._early: dict[str, _Early] = {}
        self._under_way: set[str] = set()
        self._background = background.Background()
        self._delegates = Delegates()
        self._tasks: dict[str, events.Todo] = {}
        self._approved_plan = ""
        self._last_plan_call = ""

    def called(self, block: shapes.Block, cwd: str | None) -> Iterator[Event]:
        name, arguments = block.name, calls.parse_arguments(block.input)
        path = calls.string(arguments, "file_path", "notebook_path")
        paths = (calls.resolve(path, cwd),) if path else ()
        command = calls.string(arguments, "command") if name in _SHELLS else ""
        call = ToolCalled(
            block.id,
            name,
            calls.readable(arguments),
            command=calls.run_in(command, calls.resolve("", cwd), self._root) or None,
            targets=paths if name in _EDITORS else (),
            reads=paths if name in _READERS else (),
        )
        self._open[block.id] = _Open(call, arguments)
        yield call
        if name == "AskUserQuestion":
            for index, question in enumerate(calls.items(arguments, "questions")):
                yield events.Asked(f"{block.id}/{index}", calls.question_text(question))
        elif name == "ExitPlanMode":
            self._last_plan_call = block.id
            yield events.PlanSet(calls.string(arguments, "plan"))
            yield events.Asked(block.id, calls.PLAN_QUESTION, "approval")
        elif name in _SCHEDULERS:
            self.scheduled.add(calls.string(arguments, "prompt"))
        if early := self._early.pop(block.id, None):
            yield from self._result(*early)

    def progressed(self, call_id: str) -> None:
        if call_id in self._open:
            self._under_way.add(call_id)

    def returned(self, block: shapes.Block, record: shapes.Record, note: str) -> Iterator[Event]:
        """The events for a result. `note` is what the user typed on allowing the call."""
        if block.tool_use_id in self._open:
            yield from self._result(block, record, note)
        else:
            self._early[block.tool_use_id] = _Early(block, record, note)

    def unpaired(self) -> Iterator[Event]:
        """The results whose calls never came."""
        early, self._early = self._early, {}
        for result in early.values():
            yield from self._result(*result)

    def notified(self, notice: str) -> Iterator[Event]:
        """The end of a background command or a subagent comes as a message."""
        if ended := self._background.notified(notice):
            yield from ended
        elif element(notice, "result"):
            yield from self._delegates.notified(notice)
        else:
            yield events.Injected("task-notification", notice)

    def plan_approved(self, plan: str, feedback: str) -> Iterator[Event]:
        """The events for a plan that was approved by clearing the context, so that its call got no result."""
        self._approved_plan = plan
        yield events.PlanSet(plan)
        if not self._open.pop(self._last_plan_call, None):
            yield events.Asked(self._last_plan_call, calls.PLAN_QUESTION, "approval")
        yield events.Answered(self._last_plan_call, feedback)

    def _result(self, block: shapes.Block, record: shapes.Record, words: str) -> Iterator[Event]:
        text = shapes.text_of(shapes.blocks(block.content))
        spill = _SPILL.match(text)
        result = ToolReturned(
            block.tool_use_id, text, bool(block.is_error), spills=spill.groups() if spill else ()
        )
        call = self._open.pop(result.id, None) or _Open(ToolCalled(result.id, "tool", ""), {})
        if result.failed:
            is_shell = call.event.name in _SHELLS
            refusal = refusal_in(text, record, is_shell, has_run=result.id in self._under_way)
            yield from self._failed(call, replace(result, refused=refusal is not None))
            words = (refusal and refusal.words) or words
        else:
            yield from self._succeeded(call, result, record)
        self._under_way.discard(result.id)
        if call.event.name == "ExitPlanMode":
            yield events.PlanSet(self._approved_plan)
            yield events.Answered(result.id, words)
        elif words:
            yield events.Asked(result.id, calls.approval_question(call.event), "approval")
            yield events.Answered(result.id, words)

    def _failed(self, call: _Open, result: ToolReturned) -> Iterator[Event]:
        name = call.event.name
        if name in _SHELLS and (exited := _EXITED.match(result.text)):
            # Version 1 does not log the code, so there a nonzero exit is only known as a failure.
            yield replace(result, failed=False, exit_code=int(exited[1]))
        elif name in ("AskUserQuestion", "ExitPlanMode"):  # To dismiss these refuses no action.
            yield replace(result, refused=False)
            for index in range(len(calls.items(call.arguments, "questions"))):
                yield events.Answered(f"{result.id}/{index}", "")
        else:
            yield replace(result, unchanged=call.event.targets)

    def _succeeded(self, call: _Open, result: ToolReturned, record: shapes.Record) -> Iterator[Event]:
        name, arguments = call.event.name, call.arguments
        if name in _SHELLS:
            yield self._command_ended(result, _details(record))
        elif name in _DELEGATES:
            yield from self._delegates.returned(
                calls.string(arguments, "description"), result, _details(record)
            )
        elif name in background.READING_TOOLS:
            yield from self._task_read(result, _details(record))
        else:
            action: Any = "created" if result.text.startswith("File created successfully") else "edited"
            yield replace(result, changed=tuple(FileChange(path, action) for path in call.event.targets))
        yield from self._background.file_read(call.event, result.text)
        if name in background.STOPPING_TOOLS:
            yield from self._background.stopped(arguments)
        elif name == "TodoWrite":
            yield events.TodosSet(calls.todos(calls.items(arguments, "todos")))
        elif name in ("TaskCreate", "TaskUpdate"):
            self._track_task(arguments, _details(record))
            yield events.TodosSet(tuple(self._tasks.values()))
        elif name == "AskUserQuestion":
            yield from _answers(result.id, arguments, _details(record))
        elif name == "ExitPlanMode":
            self._approved_plan = calls.string(_details(record), "plan") or calls.string(arguments, "plan")
        else:
            yield from calls.loaded_handoff(name, result.text)

    def _command_ended(self, result: ToolReturned, details: Any) -> ToolReturned:
        if task := calls.string(details, "backgroundTaskId"):
            self._background.started(task, result.id)
            return replace(result, running=True)
        if isinstance(details, dict) and details.get("interrupted"):
            return replace(result, failed=True)
        # Such as grep's "no matches": an exit code of 1 that Claude Code does not count as an error.
        excused = calls.string(details, "returnCodeInterpretation")
        spill = calls.string(details, "persistedOutputPath")
        return replace(result, exit_code=1 if excused else 0, spills=(spill,) if spill else result.spills)

    def _task_read(self, result: ToolReturned, details: Any) -> Iterator[Event]:
        """The model asked for the output of a background command or a subagent."""
        task = calls.member(details, "task")
        if task.get("task_type") == "local_agent" and task.get("status") == "completed":
            yield replace(result, text="")
            label, report = calls.string(task, "description"), calls.string(task, "result", "output")
            yield from self._delegates.reported(calls.string(task, "task_id"), label, report)
        else:
            yield result
            yield from self._background.polled(details)

    def _track_task(self, arguments: calls.Arguments, details: Any) -> None:
        key = calls.string(arguments, "taskId") or calls.string(calls.member(details, "task"), "id")
        before = self._tasks.get(key, events.Todo(f"Task {key}", "pending"))
        status = calls.string(arguments, "status") or before.status
        self._tasks[key] = calls.todo(calls.string(arguments, "subject") or before.text, status)
        if status == "deleted":
            del self._tasks[key]


def _answers(call_id: str, arguments: calls.Arguments, details: Any) -> Iterator[Event]:
    """Each choice, with the note that was typed beside it."""
    for index, question in enumerate(calls.items(arguments, "questions")):
        asked = calls.string(question, "question")
        choice = calls.string(calls.member(details, "answers"), asked)
        note = calls.string(calls.member(calls.member(details, "annotations"), asked), "notes")
        yield events.Answered(f"{call_id}/{index}", "; ".join(filter(None, dict.fromkeys((choice, note)))))


def _details(record: shapes.Record) -> Any:
    """Decoded only where it is needed: for a read or an edit it repeats the whole file."""
    return decode(record.tool_use_result, object)
