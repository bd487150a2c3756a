"""Pairing tool calls with their results, for an agent whose tools a small table can describe."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, FileChange, ToolCalled, ToolReturned


class Toolset(NamedTuple):
    """The names of an agent's own tools, and of their arguments."""

    shells: tuple[str, ...]
    editors: tuple[str, ...]
    readers: tuple[str, ...]
    path_keys: tuple[str, ...]
    directory_key: str = ""  # Where a shell runs its command.


class Call(NamedTuple):
    name: str
    arguments: calls.Arguments
    changes: tuple[FileChange, ...]  # What it sets out to do.
    is_command: bool
    approval_question: str

    def with_changes(
        self, result: ToolReturned, action: Literal["created", "written"] | None = None
    ) -> ToolReturned:
        """The result, with the files that the call changed or failed to change."""
        if result.failed:
            return replace(result, unchanged=calls.paths(self.changes))
        changes = (FileChange(change.path, action or change.action) for change in self.changes)
        return replace(result, changed=tuple(changes))


class OpenCalls:
    """The calls that have no result yet."""

    def __init__(self, tools: Toolset, root: str | None) -> None:
        self._tools, self._root = tools, root
        self._open: dict[str, Call] = {}

    def open(self, call_id: str, name: str, given: Any, cwd: str | None) -> ToolCalled:
        tools, arguments = self._tools, calls.parse_arguments(given)
        path = calls.string(arguments, *tools.path_keys)
        named = (calls.resolve(path, cwd),) if path else ()
        changes = tuple(FileChange(path, "edited") for path in named if name in tools.editors)
        if name == "apply_patch":
            changes = calls.patch_changes(calls.string(arguments, "patchText", "patch", "input"), cwd)
        command = calls.string(arguments, "command") if name in tools.shells else ""
        directory = calls.resolve(calls.string(arguments, tools.directory_key), cwd)
        called = ToolCalled(
            call_id,
            name,
            calls.readable(arguments),
            command=calls.run_in(command, directory, self._root) or None,
            targets=calls.paths(changes),
            reads=named if name in tools.readers else (),
        )
        self._open[call_id] = Call(name, arguments, changes, bool(command), calls.approval_question(called))
        return called

    def close(self, call_id: str) -> Call:
        return self._open.pop(call_id, Call("", {}, (), False, ""))


def questions_in(call_id: str, arguments: Any) -> Iterator[events.Asked]:
    for index, question in enumerate(calls.items(arguments, "questions")):
        yield events.Asked(f"{call_id}/{index}", calls.question_text(question))


def refusal_words(call_id: str, call: Call, words: str) -> list[Event]:
    """What the user typed in declining a call."""
    asked = events.Asked(call_id, call.approval_question, "approval")
    return [asked, events.Answered(call_id, words)] if words else []


def opening_a_turn(message: Iterable[Event]) -> list[Event]:
    found = list(message)
    return [events.TurnStarted(), *found] if found else []
