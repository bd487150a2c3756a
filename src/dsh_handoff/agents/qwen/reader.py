"""Qwen Code's records, turned into events. Their envelope is Claude Code's, and their messages Gemini's."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from dsh_handoff.agents.qwen import shapes
from dsh_handoff.agents.qwen.tools import Tools
from dsh_handoff.agents.tool_calls import opening_a_turn
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, SessionInfo
from dsh_handoff.sessions.records import (
    DAMAGE,
    Json,
    Reader,
    decode,
    timed,
    typed,
    unknown_type,
    without_text,
)

_PROVENANCES = ("real_user", "assistant_output", "tool_result", "system")
# How the parts start that Qwen Code adds behind the typed ones.
_ADDED = ("\n--- Content from referenced", "<qwen:user-prompt-submit-context>")


def recognise(record: dict[str, Any], path: Path) -> SessionInfo | None:
    session, cwd = calls.string(record, "sessionId"), calls.string(record, "cwd")
    is_qwens = record.get("provenance") in _PROVENANCES or "parts" in calls.member(record, "message")
    if not (session and cwd and is_qwens):
        return None
    if record.get("isSidechain") and (agent := calls.string(record, "agentId")):
        return SessionInfo("qwen", agent, cwd, is_subagent=True)
    source = calls.string(calls.member(record, "forkedFrom"), "sessionId")
    return SessionInfo("qwen", session, cwd, parent=source or None)


class QwenReader(Reader):
    def __init__(self, info: SessionInfo) -> None:
        super().__init__(info)
        self._tools = Tools(info.cwd)
        self._branch = ""
        self._window = 0
        self._command = ""  # As it was typed. The prompt that it expands to follows, marked as the user's.

    @staticmethod
    def rewound(lines: Iterable[tuple[int, bytes]]) -> Iterator[range]:
        """A rewind is a record whose parent is the last one that stays."""
        line_of: dict[str | None, int] = {None: 0}
        for number, line in lines:
            try:
                link = decode(line, shapes.Link)
            except DAMAGE:
                continue  # The reading pass reports it.
            if link.subtype == "rewind":
                yield range(line_of.get(link.parent_uuid, number) + 1, number)
            line_of[link.uuid] = number

    def _events(self, line: Json) -> Iterator[Event]:
        record = decode(line, shapes.Record)
        if record.git_branch and record.git_branch not in (self._branch, "HEAD"):
            self._branch = record.git_branch
            yield events.BranchSeen(self._branch)
        if record.type == "user":
            yield from timed(self._user(record), record.timestamp)
        elif record.type == "assistant":
            yield from self._assistant(record)
        elif record.type == "tool_result":
            for answer in filter(None, (part.function_response for part in record.message.parts)):
                yield from timed(self._tools.returned(answer, record.tool_call_result), record.timestamp)
        elif record.subtype == "slash_command":
            payload = decode(record.system_payload, object)
            if isinstance(payload, dict) and payload.get("sentToModel") is True:
                self._command = calls.string(payload, "rawCommand")
                yield from opening_a_turn(typed(self._command))
        elif record.type == "system":
            yield from _system(record)
        else:
            yield unknown_type(self.line)

    def _user(self, record: shapes.Record) -> Iterable[Event]:
        texts = ("[attachment]" if part.text is None else part.text for part in record.message.parts)
        text = "\n".join(takewhile(lambda part: not part.startswith(_ADDED), texts))
        if record.subtype == "notification":
            return [self._tools.notified(text)]
        if self.info.is_subagent:
            return [events.Injected("task", text)]
        if record.provenance != "real_user":
            return [
                events.Injected(record.subtype or record.provenance, text, record.subtype == "goal_runtime")
            ]
        if self._command:
            command, self._command = self._command, ""
            return [events.Injected(command.partition(" ")[0], text, is_context=True)]
        text = calls.string(decode(record.system_payload, object), "displayText") or text
        if not text:
            return [without_text(self.line)]
        return typed(text) if record.subtype == "mid_turn_user_message" else opening_a_turn(typed(text))

    def _assistant(self, record: shapes.Record) -> Iterator[Event]:
        self._command = ""
        for part in record.message.parts:
            if part.function_call:
                yield from self._tools.called(part.function_call, record.cwd or self.info.cwd)
            elif part.text and part.text.strip():
                yield events.Reasoned(part.text) if part.thought else events.AssistantSaid(part.text)
        if record.message.parts and not any(part.function_call for part in record.message.parts):
            yield events.TurnEnded()
        if record.context_window_size not in (0, self._window):
            self._window = record.context_window_size
            yield events.WindowSet(self._window)
        if usage := record.usage_metadata:
            cached = usage.cached_content_token_count
            yield events.ModelAnswered(
                usage.prompt_token_count - cached, cached, usage.candidates_token_count
            )


def _system(record: shapes.Record) -> Iterator[Event]:
    if record.subtype not in ("chat_compression", "custom_title", "goal_state"):
        return
    payload = decode(record.system_payload, object)
    if record.subtype == "chat_compression":
        opening = next(iter(calls.items(payload, "compressedHistory")), None)
        yield events.Compacted(calls.string(next(iter(calls.items(opening, "parts")), None), "text"))
    elif record.subtype == "goal_state":
        goal = calls.member(calls.member(payload, "snapshot"), "goal")
        status = calls.string(goal, "status") or "active"
        yield events.GoalSet(
            None if status == "complete" else calls.string(goal, "objective") or None, status
        )
    elif title := calls.string(payload, "customTitle"):
        yield events.Titled(title)
