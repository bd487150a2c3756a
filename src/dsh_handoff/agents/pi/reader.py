"""pi's entries, turned into events. One file is a tree, whose live branch ends in the last entry."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from dsh_handoff.agents.json_log import too_new
from dsh_handoff.agents.pi import shapes
from dsh_handoff.agents.pi.places import templates_for
from dsh_handoff.agents.protocol import SERVER
from dsh_handoff.agents.templates import Template, prompt_events
from dsh_handoff.agents.tool_calls import OpenCalls, Toolset, opening_a_turn
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, SessionInfo, ToolReturned
from dsh_handoff.sessions.records import (
    DAMAGE,
    Json,
    Reader,
    decode,
    timed,
    unknown_type,
    without_text,
)

TOOLS = Toolset(("bash", "powershell"), ("write", "edit"), ("read",), ("path",))
REFUSED = "The user refused this call."  # What ask_first.js answers for them.

_NEWEST_VERSION = 3
_BOOKKEEPING = (
    "session",
    "model_change",
    "thinking_level_change",
    "usage",
    "context_edit",
    "custom",
    "label",
)
_SENT_BY_AN_EXTENSION = "dsh-handoff-untyped"  # extension.js logs it before such a prompt.
_EXITED = lazy_pattern(r"Command exited with code (\d{1,10})\Z")
# What pi puts before the typed text: <skill name="pdf" location="...">...</skill>, or for `pi @a.py`,
# <file name="/project/a.py">...</file>
_SKILL = lazy_pattern(r'<skill name="([^"\n]+)" location="[^"\n]+">\n.*?\n</skill>\s*', re.S)
_FILE = lazy_pattern(r'<file name="([^"\n]+)">.*?</file>\n', re.S)


def recognise(record: dict[str, Any], path: Path) -> SessionInfo | None:
    session = calls.string(record, "id")
    if record.get("type") != "session" or not session or "timestamp" not in record or "createdAt" in record:
        return None
    version = calls.count({"version": 1} | record, "version")
    if version is None or version > _NEWEST_VERSION:
        raise too_new(path, "pi", version, _NEWEST_VERSION)
    # A fork names the file of its source, which is <time>_<id>.jsonl.
    source = calls.string(record, "parentSession").rpartition("Z_")[2].removesuffix(".jsonl")
    return SessionInfo("pi", session, calls.string(record, "cwd") or None, parent=source or None)


class _Node(NamedTuple):
    line: int
    parent: "int | None"  # The parent's index.


class PiReader(Reader):
    def __init__(self, info: SessionInfo) -> None:
        super().__init__(info)
        self._calls = OpenCalls(TOOLS, info.cwd)
        self._in_turn = False
        self._sent_by_extensions: set[str] = set()

    @staticmethod
    def rewound(lines: Iterable[tuple[int, bytes]]) -> Iterator[range]:
        """The lines between each entry of the live branch and its parent."""
        nodes: list[_Node] = []
        index_of: dict[str, int] = {}
        for number, line in lines:
            try:
                link = decode(line, shapes.Link)
            except DAMAGE:
                continue  # The reading pass reports it.
            if link.id and link.type != "session":
                # Where the parent was lost, all before it still counts.
                previous = len(nodes) - 1 if nodes else None
                nodes.append(
                    _Node(number, index_of.get(link.parent_id, previous) if link.parent_id else None)
                )
                index_of[link.id] = len(nodes) - 1
        node = nodes[-1] if nodes else None
        while node:
            parent = None if node.parent is None else nodes[node.parent]
            if between := range(parent.line + 1 if parent else 2, node.line):
                yield between
            node = parent

    def _events(self, line: Json) -> Iterator[Event]:
        entry = decode(line, shapes.Entry)
        if entry.type == "message":
            yield from timed(self._message(entry.message), entry.timestamp)
        elif entry.type == "compaction":
            yield events.Compacted(entry.summary)
        elif entry.type == "branch_summary":
            yield events.Injected("summary of an abandoned branch", entry.summary)
        elif entry.type == "custom_message":
            yield _from_an_extension(entry.custom_type, entry.content)
        elif entry.custom_type == _SENT_BY_AN_EXTENSION:
            self._sent_by_extensions.add(calls.string(entry.data, "text"))
        elif entry.type == "session_info":
            yield from [events.Titled(entry.name)] if entry.name else ()
        elif entry.type not in _BOOKKEEPING:
            yield unknown_type(self.line)

    def _message(self, message: shapes.Message) -> Iterable[Event]:
        if message.role == "user":
            found = self._prompt(shapes.text_of(message.content))
            return found if self._in_turn else opening_a_turn(found)
        if message.role == "assistant":
            return self._assistant(message)
        if message.role == "toolResult":
            return self._result(message)
        if message.role == "bashExecution":  # With `!!`, the user keeps a command from the model.
            ran = events.Injected("user's shell", f"$ {message.command}\n{message.output}")
            return [] if message.exclude_from_context else [ran]
        if message.role in ("custom", "hookMessage"):
            return [_from_an_extension(message.custom_type, message.content)]
        return [] if message.role == "system" else [unknown_type(self.line)]

    def _prompt(self, text: str) -> list[Event]:
        if text in self._sent_by_extensions:
            self._sent_by_extensions.remove(text)
            return [events.Injected("extension", text)]
        return prompt_events(_as_typed(text), self._templates) if text else [without_text(self.line)]

    @cached_property
    def _templates(self) -> list[Template]:
        return list(templates_for(self.info.cwd))

    def _assistant(self, message: shapes.Message) -> Iterator[Event]:
        self._in_turn = message.stop_reason == "toolUse"
        content = message.content
        for block in [shapes.Block("text", content)] if isinstance(content, str) else content:
            if block.type == "text" and block.text.strip():
                yield events.AssistantSaid(block.text)
            elif block.type == "thinking" and block.thinking.strip():
                yield events.Reasoned(block.thinking)
            elif block.type == "toolCall":
                yield self._calls.open(block.id, block.name, block.arguments, self.info.cwd)
        if message.stop_reason in ("aborted", "error"):
            yield events.Interrupted()
        elif usage := message.usage:
            yield events.ModelAnswered(usage.input + usage.cache_write, usage.cache_read, usage.output)
        if message.stop_reason == "stop":
            yield events.TurnEnded()

    def _result(self, message: shapes.Message) -> Iterator[Event]:
        text, call = shapes.text_of(message.content), self._calls.close(message.tool_call_id)
        result = ToolReturned(
            message.tool_call_id, text, message.is_error, refused=message.is_error and text == REFUSED
        )
        if call.is_command:
            exited = _EXITED.search(text[-40:]) if result.failed else None
            code = int(exited[1]) if exited else None if result.failed else 0
            spill = calls.string(decode(message.details, object), "fullOutputPath")
            yield replace(result, failed=code is None, exit_code=code, spills=(spill,) if spill else ())
        else:
            yield call.with_changes(result, "written" if call.name == "write" else None)
            yield from calls.loaded_handoff(call.name, text)


def _from_an_extension(kind: str, content: str | list[shapes.Block]) -> events.Injected:
    return events.Injected(kind or "extension", shapes.text_of(content), is_context=kind == SERVER)


def _as_typed(text: str) -> str:
    """The message with the name of each skill or file in place of its content."""
    names, start = [], 0
    while found := (skill := _SKILL.match(text, start)) or _FILE.match(text, start):
        names.append(f"/skill:{found[1]}" if skill else f"@{found[1]}")
        start = found.end()
    return " ".join([*names, text[start:]]).rstrip() if names else text
