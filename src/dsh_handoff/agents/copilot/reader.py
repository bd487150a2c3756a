"""Copilot CLI's events, turned into ours. Its subagents write to the same file.

A rewind needs no reading: Copilot CLI cuts the file.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from dsh_handoff.agents.copilot.shapes import Data, Place, Record
from dsh_handoff.agents.copilot.tools import Tools
from dsh_handoff.agents.json_log import too_new
from dsh_handoff.agents.tool_calls import opening_a_turn
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, SessionInfo
from dsh_handoff.sessions.records import Json, Reader, decode, timed, typed, unknown_type, without_text

_NEWEST_VERSION = 1
_READ = {
    *("session.start", "session.resume", "session.context_changed", "session.usage_record"),
    *("session.compaction_complete", "session.task_complete", "session.error", "abort"),
    *("user.message", "assistant.message", "system.notification", "human_response.recorded"),
    *("tool.execution_start", "tool.execution_complete", "tool.user_requested", "permission.completed"),
    *("subagent.started", "subagent.completed"),
}
# Each release adds bookkeeping to these families.
_PASSED_OVER = (
    *("session.", "assistant.", "system.", "tool.", "tool_search.", "external_tool.", "permission."),
    *("subagent.", "model.", "hook.", "skill.", "mcp."),
)


def recognise(record: dict[str, Any], path: Path) -> SessionInfo | None:
    data = calls.member(record, "data")
    if record.get("type") != "session.start" or not (session := calls.string(data, "sessionId")):
        return None
    if (version := calls.count(data, "version")) is None or version > _NEWEST_VERSION:
        raise too_new(path, "Copilot CLI", version, _NEWEST_VERSION)
    return SessionInfo("copilot", session, calls.string(calls.member(data, "context"), "cwd") or None)


class CopilotReader(Reader):
    def __init__(self, info: SessionInfo) -> None:
        super().__init__(info)
        self._tools = Tools(info.cwd)
        self._cwd, self._branch, self._window = info.cwd, "", 0
        self._users_command = ""
        self._reports: dict[str, events.SubagentReported] = {}  # So far, of those in the background.

    def finish(self) -> Iterable[Event]:
        return self._tools.unread_ends()

    def _events(self, line: Json) -> Iterable[Event]:
        record = decode(line, Record)
        if record.type not in _READ:
            return () if record.type.startswith(_PASSED_OVER) else [unknown_type(self.line)]
        data = decode(record.data, Data)
        if record.type.startswith(("tool.", "permission.", "human_response.")):
            found = timed(self._tool(record.type, data), record.timestamp)
            # A subagent's calls are real, but its questions and plans are not the session's.
            real = (events.ToolCalled, events.ToolReturned, events.SubagentReported)
            return (event for event in found if isinstance(event, real)) if record.agent_id else found
        if record.agent_id or data.parent_tool_call_id:
            return self._subagent(record.type, record.agent_id or "", data)
        return self._session(record.type, data, record.timestamp)

    def _tool(self, kind: str, data: Data) -> Iterable[Event]:
        if kind == "tool.execution_start":
            return self._tools.called(data, self._cwd)
        if kind == "human_response.recorded":
            return self._tools.plan_decided(data)
        if kind == "permission.completed":
            return self._tools.permission_decided(data)
        if kind == "tool.user_requested":
            self._users_command = calls.string(data.arguments, "command")
        elif data.is_user_requested:
            output = data.result.content if data.result else ""
            return [events.Injected("user's shell", f"$ {self._users_command}\n{output}")]
        else:
            return self._tools.returned(data, self._cwd)
        return ()

    def _subagent(self, kind: str, agent: str, data: Data) -> Iterator[Event]:
        """The report of one that the session waits for is the result of its call."""
        if kind == "subagent.started" and data.execution_mode != "sync":
            self._reports[agent] = events.SubagentReported(data.agent_description, "")
        elif kind == "assistant.message" and data.content.strip() and agent in self._reports:
            self._reports[agent] = events.SubagentReported(self._reports[agent].label, data.content)
        elif kind == "subagent.completed" and (report := self._reports.pop(agent, None)) and report.text:
            yield report

    def _session(self, kind: str, data: Data, timestamp: str) -> Iterator[Event]:
        if kind == "user.message":
            yield from self._tools.unread_ends() if data.delivery != "steering" else ()
            yield from self._user(data)
        elif kind == "assistant.message":
            if data.reasoning_text:
                yield events.Reasoned(data.reasoning_text)
            if data.content.strip():
                yield events.AssistantSaid(data.content)
                yield from () if data.tool_requests else [events.TurnEnded()]
        elif kind == "session.task_complete" and data.summary:
            yield events.AssistantSaid(data.summary)
            yield events.TurnEnded()
        elif kind == "system.notification":
            yield from self._tools.notified(data, timestamp)
        elif kind in ("abort", "session.error"):
            yield events.Interrupted()
        elif kind == "session.compaction_complete" and data.success:
            yield events.Compacted(data.summary_content or "", data.tokens_removed or 0)
        elif usage := data.usage:
            if usage.max_prompt_tokens not in (0, self._window):
                self._window = usage.max_prompt_tokens
                yield events.WindowSet(self._window)
            cached = usage.cache_read_tokens
            yield events.ModelAnswered(usage.input_tokens - cached, cached, usage.output_tokens)
        else:
            yield from self._moved(data.context or data)

    def _user(self, data: Data) -> list[Event]:
        """`content` is the text as typed, unless a `source` names the skill, agent or schedule behind it."""
        if data.is_autopilot_continuation or data.source not in (None, "user"):
            return [events.Injected(data.source or "autopilot", data.content, is_context=True)]
        if not data.content:
            return [without_text(self.line)]
        return typed(data.content) if data.delivery == "steering" else opening_a_turn(typed(data.content))

    def _moved(self, place: Place) -> Iterator[Event]:
        self._cwd = place.cwd or self._cwd
        if place.branch and place.branch not in (self._branch, "HEAD"):
            self._branch = place.branch
            yield events.BranchSeen(place.branch)
