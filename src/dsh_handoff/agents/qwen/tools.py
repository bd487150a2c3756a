"""What Qwen Code's own tools did."""

import html
import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from dsh_handoff.agents.qwen import shapes
from dsh_handoff.agents.tool_calls import Call, OpenCalls, Toolset, questions_in
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, ToolReturned

_TOOLS = Toolset(
    shells=("run_shell_command",),
    editors=("write_file", "edit", "replace", "notebook_edit"),
    readers=("read_file",),
    path_keys=("file_path", "notebook_path", "absolute_path"),
    directory_key="directory",
)
_DELEGATES = ("agent", "task")
_EXITED = lazy_pattern(r"\nExit Code: (\d{1,10})\nSignal: ")
_IN_BACKGROUND = lazy_pattern(r"Background shell started\.\nid: (\S+)")
_CREATED = ("Successfully created", "Created new file")
_REFUSED = "[Operation Cancelled] Reason: User did not allow"


class Tools:
    def __init__(self, root: str | None) -> None:
        self._calls = OpenCalls(_TOOLS, root)
        self._background: dict[str, str] = {}  # The call that started each shell.
        self._approved_plan = ""

    def called(self, call: shapes.FunctionCall, cwd: str | None) -> Iterator[Event]:
        name, arguments = call.name, call.args
        if name == "tool_call":  # The bridge to a tool that was not declared to the model.
            name, arguments = calls.string(arguments, "name"), calls.member(arguments, "arguments")
        yield self._calls.open(call.id, name, arguments, cwd)
        if name == "ask_user_question":
            yield from questions_in(call.id, arguments)
        elif name == "exit_plan_mode":
            yield events.PlanSet(calls.string(arguments, "plan"))
            yield events.Asked(call.id, calls.PLAN_QUESTION, "approval")

    def returned(self, answer: shapes.FunctionResponse, outcome: shapes.Outcome) -> Iterator[Event]:
        call, shown = self._calls.close(answer.id), outcome.result_display
        text = calls.string(answer.response, "error", "output")
        failed = "error" in answer.response
        refused = failed and text.startswith(_REFUSED)
        result = ToolReturned(answer.id, text, failed, refused=refused)
        if call.is_command:
            yield self._command_ended(result, shown)
        elif call.name in _DELEGATES and not failed and calls.string(shown, "status") == "completed":
            yield replace(result, text="")
            yield events.SubagentReported(calls.string(call.arguments, "description"), text)
        else:
            yield call.with_changes(result, "created" if text.startswith(_CREATED) else None)
            yield from self._effects(call, result, shown)
        if outcome.status == "cancelled" and not refused:
            yield events.Interrupted()

    def notified(self, notice: str) -> Event:
        """The end of work in the background comes as a message."""
        if started := self._background.pop(_element(notice, "task-id"), None):
            failure = _element(notice, "result").removeprefix("exited with code ")
            code = _element(notice, "exit-code") or failure
            exit_code = int(code) if code.isascii() and code.isdigit() and len(code) < 10 else None
            text = _element(notice, "output-tail") or _element(notice, "summary")
            return ToolReturned(started, text, exit_code is None, exit_code)
        if (report := _element(notice, "result")) and _element(notice, "kind") in ("", "agent"):
            return events.SubagentReported(_element(notice, "summary"), report)
        return events.Injected("task-notification", notice)

    def _command_ended(self, result: ToolReturned, shown: Any) -> ToolReturned:
        if shell := _IN_BACKGROUND.match(result.text):
            self._background[shell[1]] = result.id
            return replace(result, running=True)
        # A subagent's log, and that of an older version, has the code only in the text.
        printed = _EXITED.findall(result.text)
        code = int(printed[-1]) if printed else None
        if calls.string(shown, "type") == "shell_result":
            code, output = calls.count(shown, "exitCode"), calls.string(shown, "output")
            spills = tuple(path for path in calls.items(shown, "outputFiles") if isinstance(path, str))
            result = replace(result, text=result.text if code is None else output, spills=spills)
        return replace(result, failed=code is None, exit_code=code)

    def _effects(self, call: Call, result: ToolReturned, shown: Any) -> Iterator[Event]:
        if call.name == "ask_user_question":
            given = {
                calls.string(a, "question"): calls.string(a, "answer") for a in calls.items(shown, "answers")
            }
            for index, question in enumerate(calls.items(call.arguments, "questions")):
                yield events.Answered(
                    f"{result.id}/{index}", given.get(calls.string(question, "question"), "")
                )
        elif call.name == "exit_plan_mode":
            if is_approval(result.text):
                self._approved_plan = calls.string(shown, "plan") or calls.string(call.arguments, "plan")
            yield events.PlanSet(self._approved_plan)
            yield events.Answered(result.id, "")
        elif call.name == "todo_write" and not result.failed:
            yield events.TodosSet(calls.todos(calls.items(call.arguments, "todos")))
        else:
            yield from calls.loaded_handoff(call.name, result.text)


def is_approval(result: str) -> bool:
    """Whether the result of `exit_plan_mode` lets the work begin."""
    return result.startswith("User approved")


def _element(notice: str, name: str) -> str:
    found = re.search(f"<{name}(?: [^<>]*)?>([^<]*)</{name}>", notice)
    return html.unescape(found[1]) if found else ""
