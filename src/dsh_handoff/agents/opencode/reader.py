"""OpenCode's rows, turned into events: each message, then its parts.

`patch` parts are left aside. They list whatever changed on disk during a step, the user's own edits too.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec.structs import replace

from dsh_handoff.agents.opencode import commands, shapes
from dsh_handoff.agents.templates import Template
from dsh_handoff.agents.tool_calls import (
    Call,
    OpenCalls,
    Toolset,
    opening_a_turn,
    questions_in,
    refusal_words,
)
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, SessionInfo, ToolReturned
from dsh_handoff.sessions.records import Json, Reader, decode, unknown_type

_TOOLS = Toolset(("bash",), ("write", "edit", "multiedit"), ("read",), ("filePath",), "workdir")
_PASSED_OVER = ("step-start", "patch", "snapshot", "file", "agent", "compaction", "retry")
_USERS_SHELL = "The following tool was executed by the user"
_REFUSED = "The user rejected permission to use this specific tool call"


class OpenCodeReader(Reader):
    def __init__(self, info: SessionInfo) -> None:
        super().__init__(info)
        self._calls = OpenCalls(_TOOLS, info.cwd)
        self._message: shapes.Message | None = None
        self._expects_message = True
        self._in_turn = False
        self._users_shell = False

    def read_message(self, message: Json | None, parts: Iterable[Json | None]) -> Iterator[Event]:
        """The events of a message and its parts. None stands for a row past the size limit."""
        self._message, self._expects_message = None, True
        yield from self._row(message)
        self._expects_message = False
        for part in parts:
            yield from self._row(part)
        yield from self._ending()

    def _row(self, data: Json | None) -> Iterable[Event]:
        return self.skip("a row past the size limit") if data is None else self.read(data)

    def _events(self, row: Json) -> Iterable[Event]:
        if self._expects_message:
            self._message = decode(row, shapes.Message)
            return () if self._message.role in ("user", "assistant") else [unknown_type(self.line)]
        part = decode(row, shapes.Part)
        if part.type in _PASSED_OVER:
            return ()
        if part.type == "subtask":
            found = commands.typed_behind_subtask(part.command, part.prompt, self._templates)
            return self._prompt(found) if part.command else ()
        if part.type == "tool":
            return self._tool(part)
        if part.type not in ("text", "reasoning", "step-finish"):
            return [unknown_type(self.line)]
        if self._message and self._message.role == "assistant":
            return self._assistant(part, self._message)
        # Where the message's own row is lost, nothing says who wrote its text.
        return self._user(part) if self._message else [events.Injected("unknown author", part.text)]

    def _ending(self) -> Iterator[Event]:
        message = self._message
        if message and message.role == "assistant":
            self._users_shell = False
            self._in_turn = message.finish == "tool-calls" and not message.error
            # An overflow is no end: a compaction follows, and the turn goes on.
            if message.error and calls.string(message.error, "name") != "ContextOverflowError":
                yield events.Interrupted()
            elif message.finish == "stop" and not message.is_summary:
                yield events.TurnEnded()

    def _user(self, part: shapes.Part) -> list[Event]:
        if part.synthetic or part.ignored:
            self._users_shell = part.text == _USERS_SHELL
            return []
        if self.info.is_subagent:
            return [events.Injected("task", part.text)]
        return self._prompt(commands.typed_behind(part.text, self._templates))

    def _prompt(self, found: list[Event]) -> list[Event]:
        in_turn, self._in_turn = self._in_turn, True
        return found if in_turn else opening_a_turn(found)

    @cached_property
    def _templates(self) -> list[Template]:
        return list(commands.templates_for(self.info.cwd))

    def _assistant(self, part: shapes.Part, message: shapes.Message) -> Iterator[Event]:
        if message.is_summary:
            if part.type == "text" and message.finish and not message.error:
                yield events.Compacted(part.text)
        elif part.type == "step-finish":
            used = part.tokens
            yield events.ModelAnswered(
                used.input + used.cache.write, used.cache.read, used.output + used.reasoning
            )
        elif part.text.strip():
            yield events.AssistantSaid(part.text) if part.type == "text" else events.Reasoned(part.text)

    def _tool(self, part: shapes.Part) -> Iterator[Event]:
        state = part.state
        if self._users_shell:
            yield events.Injected("user's shell", f"$ {calls.string(state.input, 'command')}\n{state.output}")
            return
        cwd = calls.string(self._message.path if self._message else None, "cwd") or self.info.cwd
        yield self._calls.open(part.call_id, part.tool, state.input, cwd)
        call = self._calls.close(part.call_id)
        if call.name == "question":
            yield from questions_in(part.call_id, call.arguments)
        elif call.name == "task" and (child := calls.string(state.metadata, "sessionId")):
            yield events.SubagentStarted(child, calls.string(call.arguments, "description"))
        if state.status in ("completed", "error"):
            yield from _returned(part.call_id, call, state)


def _returned(call_id: str, call: Call, state: shapes.State) -> Iterator[Event]:
    failed, metadata = state.status == "error", state.metadata if isinstance(state.metadata, dict) else {}
    spill = calls.string(metadata, "outputPath")
    result = ToolReturned(
        call_id,
        state.error if failed else state.output,
        failed,
        spills=(spill,) if spill else (),
        time=state.time.end / 1000,
        refused=failed and state.error.startswith(_REFUSED),
    )
    if call.is_command:  # One that failed is "completed" too, and one that was stopped has no code.
        code = calls.count(metadata, "exit")
        yield replace(result, failed=code is None, exit_code=code)
    elif call.name == "task" and (report := _report_in(result.text)):
        yield replace(result, text="")
        yield events.SubagentReported(calls.string(call.arguments, "description"), report)
    else:
        yield call.with_changes(result, "created" if metadata.get("exists") is False else None)
        yield from calls.loaded_handoff(call.name, result.text)
    if result.refused:
        yield from refusal_words(call_id, call, result.text.partition("following feedback: ")[2])
    elif call.name == "todowrite" and not failed:
        listed = calls.items(call.arguments, "todos")
        yield events.TodosSet(calls.todos([t for t in listed if calls.string(t, "status") != "cancelled"]))
    elif call.name == "question" and not failed:
        for index, chosen in enumerate(calls.items(metadata, "answers")):
            labels = chosen if isinstance(chosen, list) else []
            yield events.Answered(f"{call_id}/{index}", ", ".join(map(str, labels)))


def _report_in(result: str) -> str:
    return result.partition("<task_result>")[2].rpartition("</task_result>")[0].strip()
