"""Claude Code's records, turned into events. Much that it logs in the user's role was typed by nobody."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from dsh_handoff.agents.claude import shapes
from dsh_handoff.agents.claude.tools import Tools
from dsh_handoff.agents.folders import UUID
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, SessionInfo
from dsh_handoff.sessions.records import DAMAGE, Json, Reader, decode, typed, unknown_type

_CONTEXT = re.compile(
    r"\s*<(system-reminder|ide_opened_file|ide_selection|local-command-caveat)>.*?</\1>\s*", re.S
)
_REPORT = re.compile(
    r"<(bash-input|bash-stdout|bash-stderr|local-command-std\w+|teammate-message|channel)[ >]"
)
_WORK_REPORTS = ("task-notification", "teammate-message", "bash-input", "bash-stdout")
_COMMAND_NAME = re.compile(r"<command-name>([^<]*)</command-name>")
_INTERRUPTIONS = ("[Request interrupted by user]", "[Request interrupted by user for tool use]")
_SUMMARY = "This session is being continued from a previous conversation"
# Built-in commands whose text is addressed to the model. The others only change settings.
_SPOKEN_COMMANDS = ("/goal", "/plan", "/compact")
_REAL_IN_SIDE_CHAIN = (events.ToolCalled, events.ToolReturned, events.SubagentStarted, events.Unreadable)


def recognise(record: dict[str, Any], path: Path) -> SessionInfo | None:
    session, cwd = calls.string(record, "sessionId"), calls.string(record, "cwd")
    if not (session and cwd and "parentUuid" in record):
        return None
    if record.get("isSidechain") and (agent := calls.string(record, "agentId")):
        return SessionInfo("claude", agent, cwd, is_subagent=True)
    # A resumed session may open with records copied from the one before, so its file's name comes first.
    return SessionInfo("claude", path.stem if UUID.fullmatch(path.stem) else session, cwd)


class ClaudeReader(Reader):
    def __init__(self, info: SessionInfo) -> None:
        super().__init__(info)
        self._tools = Tools()
        self._seen: set[int] = set()
        self._step = ""
        self._named_by_user = False

    @staticmethod
    def rewound(lines: Iterable[tuple[int, bytes]]) -> Iterator[range]:
        """After a rewind, the next prompt has the same parent as the first one taken back."""
        first_child: dict[str | int, int] = {}
        seen: set[str] = set()
        for number, line in lines:
            if b'"tool_result"' in line or b'"user"' not in line:
                continue
            try:
                record = decode(line, shapes.Record)
            except DAMAGE:
                continue  # The reading pass reports it.
            if record.type != "user" or record.is_sidechain or record.is_meta or record.uuid in seen:
                continue
            seen.add(record.uuid)
            # Old logs also start a new root on other occasions, so there a missing parent proves nothing.
            position = record.turn_position
            parent = record.parent_uuid or (position.prompt_index if position else None)
            if parent is not None:
                if parent in first_child:
                    yield range(first_child[parent], number)
                first_child[parent] = number

    def _events(self, line: Json) -> Iterable[Event]:
        record = decode(line, shapes.Record)
        if not record.uuid:
            return self._title(record)
        if hash(record.uuid) in self._seen:  # Resuming and compacting write some records again.
            return ()
        self._seen.add(hash(record.uuid))
        found = self._conversation(record)
        return _side_chain(found) if record.is_sidechain else found

    def _title(self, record: shapes.Record) -> Iterator[Event]:
        if record.custom_title:
            self._named_by_user = True
            yield events.Titled(record.custom_title)
        elif record.ai_title and not self._named_by_user:
            yield events.Titled(record.ai_title)

    def _conversation(self, record: shapes.Record) -> Iterator[Event]:
        attachment = record.attachment
        if record.type == "assistant":
            yield from self._assistant(decode(record.message, shapes.Message), record.cwd or self.info.cwd)
        elif record.type == "user":
            yield from self._user(record, shapes.blocks(decode(record.message, shapes.Message).content))
        elif attachment.type == "queued_command" and not attachment.is_meta:
            content = decode(b'{"content":%s}' % bytes(attachment.prompt), shapes.Message).content
            human = "human" if attachment.command_mode == "prompt" else attachment.command_mode
            yield from self._message(shapes.blocks(content), (attachment.origin or shapes.Origin(human)).kind)
        elif record.type not in ("attachment", "system", "progress"):
            yield unknown_type(self.line)

    def _assistant(self, message: shapes.Message, cwd: str | None) -> Iterator[Event]:
        content = shapes.blocks(message.content)
        if message.model == "<synthetic>":  # An API error or a quota notice, in the model's role.
            yield events.Injected("claude-code", shapes.text_of(content), is_context=True)
            return
        for block in content:
            if block.type == "text" and block.text.strip():
                yield events.AssistantSaid(block.text)
            elif block.type == "thinking" and block.thinking.strip():
                yield events.Reasoned(block.thinking)
            elif block.type == "tool_use":
                yield from self._tools.called(block, cwd)
        if (usage := message.usage) and message.id != self._step:  # One reply is logged block by block.
            self._step = message.id
            uncached = (usage.input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
            yield events.ModelAnswered(uncached, usage.cache_read_input_tokens or 0, usage.output_tokens or 0)

    def _user(self, record: shapes.Record, content: list[shapes.Block]) -> Iterator[Event]:
        said = []
        for block in content:
            if block.type == "tool_result":
                yield from self._tools.returned(block, record)
            else:
                said.append(block)
        if record.is_compact_summary or (said and said[0].text.startswith(_SUMMARY) and not record.origin):
            yield events.Compacted(shapes.text_of(said))
        elif said and not record.is_meta:
            for event in self._message(said, (record.origin or shapes.Origin()).kind):
                if isinstance(event, events.UserSaid | events.BriefReceived):
                    yield events.TurnStarted()
                yield event

    def _message(self, content: list[shapes.Block], origin: str) -> Iterable[Event]:
        text = _without_context(shapes.text_of(content))
        if text.startswith("<task-notification>"):
            return self._tools.notified(text)
        if origin != "human":
            return [events.Injected(origin, text, is_context=origin not in _WORK_REPORTS)]
        if report := _REPORT.match(text):
            return [events.Injected(report[1], text, is_context=report[1] not in _WORK_REPORTS)]
        if text.startswith(("<command-name>", "<command-message>")):
            return typed(_slash_command(text))
        return [] if text in _INTERRUPTIONS else typed(text)


def _without_context(text: str) -> str:
    start = 0
    while context := _CONTEXT.match(text, start):
        start = context.end()
    before, reminder, _ = text[start:].partition("\n<system-reminder>")
    return before if reminder and text.rstrip().endswith("</system-reminder>") else text[start:]


def _slash_command(text: str) -> str:
    """A command that expands to a prompt is logged with its message first; a built-in one, with its name."""
    name = _COMMAND_NAME.search(text)
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
    if name and (text.startswith("<command-message>") or (arguments and name[1] in _SPOKEN_COMMANDS)):
        return f"{name[1]} {arguments}".rstrip()
    return ""


def _side_chain(found: Iterable[Event]) -> Iterator[Event]:
    """A subagent's calls are real, but its task, todos and usage are not the session's."""
    for event in found:
        if isinstance(event, events.UserSaid | events.AssistantSaid | events.Injected):
            yield events.Injected("subagent", event.text)
        elif isinstance(event, _REAL_IN_SIDE_CHAIN):
            yield event
