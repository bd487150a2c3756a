"""What Copilot CLI's own tools did."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec.structs import replace

from dsh_handoff.agents.copilot.shapes import Data, Error
from dsh_handoff.agents.tool_calls import Call, OpenCalls, Toolset, refusal_words
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, FileChange, ToolReturned
from dsh_handoff.sessions.records import timed

_TOOLS = Toolset(("bash", "powershell"), ("create", "edit"), ("view",), ("path",))
_ACTIONS: dict[str, Literal["created", "deleted"]] = {"create": "created", "delete": "deleted"}
# A command's last line: <shellId: 3 completed with exit code 1>, or formerly <exited with exit code 1>
_EXITED = lazy_pattern(r"\n?<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>\s*\Z")
# <command started in background with shellId: s1>, <command with shellId: 1 is still running after ...>
_RUNNING = lazy_pattern(r"<command [^<>\n]{0,60}?shellId: ([^\s<>]+)[^<>]*>\s*\Z")
_SAVED = lazy_pattern(r"Output too large to read at once \([^)\n]*\)\. Saved to: (.+)")
_FROM_A_HOOK = lazy_pattern(r'\n\nTool "[^"\n]+" \w+\. Additional guidance from postToolUse\w* hooks:\n')
_ANSWER = lazy_pattern(r"User (?:responded|selected): ")


class Tools:
    def __init__(self, root: str | None) -> None:
        self._calls = OpenCalls(_TOOLS, root)
        self._background: dict[str, str] = {}  # The call that started each shell.
        self._ended: dict[str, Event] = {}  # Shells whose output the agent has yet to read.
        self._refusals: dict[str, str] = {}  # What the user said, by call.
        self._approved_plan = ""

    def called(self, data: Data, cwd: str | None) -> Iterator[Event]:
        call_id, name, arguments = data.tool_call_id, data.tool_name, data.arguments
        yield self._calls.open(call_id, name, arguments, cwd)
        if name == "ask_user":
            text = calls.string(arguments, "question", "message")
            options = calls.items(arguments, "choices")
            yield events.Asked(call_id, calls.question_text({"question": text, "options": options}))
        elif name == "exit_plan_mode":
            yield events.PlanSet(calls.string(arguments, "summary"))
            yield events.Asked(call_id, calls.PLAN_QUESTION, "approval")

    def permission_decided(self, data: Data) -> Iterator[Event]:
        if data.result and data.result.kind == "cancelled":  # Esc ends the turn, and no result is logged.
            refusal = ToolReturned(data.tool_call_id, "", failed=True, refused=True)
            yield self._calls.close(data.tool_call_id).with_changes(refusal)
        if data.result and data.result.kind == "denied-interactively-by-user":
            self._refusals[data.tool_call_id] = data.result.feedback or ""

    def plan_decided(self, data: Data) -> Iterator[Event]:
        if calls.string(data.response, "responseKind") == "exit_plan_mode":
            if data.response.get("approved") is True:
                self._approved_plan = calls.string(data.response, "planContent", "summary")
            yield events.PlanSet(self._approved_plan)
            words = calls.string(data.response, "feedback") if data.actor == "human_response" else ""
            yield events.Answered(data.tool_call_id, words)

    def returned(self, data: Data, cwd: str | None) -> Iterator[Event]:
        call, error = self._calls.close(data.tool_call_id), data.error
        text = data.result.content if data.result else error.message if isinstance(error, Error) else ""
        words = self._refusals.pop(data.tool_call_id, None)
        text = _FROM_A_HOOK.split(text, 1)[0]
        result = ToolReturned(data.tool_call_id, text, not data.success, refused=words is not None)
        if call.is_command:
            yield self._command_ended(result, data.shell_execution)
        elif call.name in ("read_bash", "read_powershell") and _EXITED.search(text[-200:]):
            yield from self._read_to_its_end(calls.string(call.arguments, "shellId"), result)
        elif call.name == "task" and data.success and calls.string(call.arguments, "mode") != "background":
            yield replace(result, text="")
            yield events.SubagentReported(calls.string(call.arguments, "description"), text)
        else:
            yield _with_changes(call, result, data, cwd)
            yield from calls.loaded_handoff(call.name, text)
        if call.name in ("ask_user", "exit_plan_mode"):
            answer = _ANSWER.match(text)
            yield events.Answered(result.id, text[answer.end() :] if answer else "")
        yield from refusal_words(result.id, call, words or "")

    def notified(self, data: Data, timestamp: str) -> Iterator[Event]:
        """A shell's end waits here, since its output comes only when the agent reads it."""
        shell = calls.string(data.kind, "shellId")
        if shell in self._background:
            code = calls.count(data.kind, "exitCode")
            (self._ended[shell],) = timed(
                [ToolReturned(self._background[shell], "", code is None, code)], timestamp
            )
        else:
            yield events.Injected("notification", data.content)

    def unread_ends(self) -> list[Event]:
        ended, self._ended = self._ended, {}
        for shell in ended:
            self._background.pop(shell, None)
        return [*ended.values()]

    def _command_ended(self, result: ToolReturned, execution: Any) -> ToolReturned:
        """A command that fails is still marked a success. Older versions have its code only in the text."""
        text, tail = result.text, result.text[-600:]
        exited, code = _EXITED.search(tail), calls.count(execution, "exitCode")
        if exited:
            text, code = text.removesuffix(exited[0]), int(exited[1]) if code is None else code
        elif code is None and (running := _RUNNING.search(tail)):
            self._background[running[1]] = result.id
            return replace(result, running=True)
        saved = _SAVED.match(text)
        return replace(result, text=text, exit_code=code, spills=(saved[1],) if saved else ())

    def _read_to_its_end(self, shell: str, result: ToolReturned) -> Iterator[ToolReturned]:
        self._ended.pop(shell, None)
        if started := self._background.pop(shell, None):
            yield self._command_ended(replace(result, id=started), None)
            result = replace(result, text="")
        yield result


def _with_changes(call: Call, result: ToolReturned, data: Data, cwd: str | None) -> ToolReturned:
    if not data.file_edits:
        return call.with_changes(result, "created" if call.name == "create" else None)
    edits = (FileChange(calls.resolve(e.path, cwd), _ACTIONS.get(e.kind, "edited")) for e in data.file_edits)
    return replace(result, changed=tuple(edits))
