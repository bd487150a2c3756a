"""Codex's records, turned into events.

The user's words come from its UI events alone: messages in the user's role also carry injected context.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Raw, Struct

from dsh_handoff.agents.codex import delegates, prompts, reports, tools
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, SessionInfo
from dsh_handoff.sessions.records import (
    DAMAGE,
    Json,
    Reader,
    Unanswered,
    decode,
    decode_or_none,
    timed,
    typed,
    unknown_type,
    without_text,
)

Payload = dict[str, Any]

_GOAL_BY_USER = '<codex_internal_context source="user_goal">\nUser '
_BOOKKEEPING = (
    "dynamic_tools_updated",
    "inter_agent_communication_metadata",
    "realtime_item",
    "security_risk_score",
    "token_usage_record",
    "world_state",
)
_SILENT_ITEMS = (
    "additional_tools",
    "compaction",
    "compaction_trigger",
    "configuration_update",
    "context_compaction",
    "ghost_snapshot",
    "image_generation_call",
    "tool_search_call",
    "tool_search_output",
    "web_search_call",
)


class _Record(Struct):
    type: str
    timestamp: Any = ""
    payload: Raw = Raw(b"{}")


class _Usage(Struct):
    input_tokens: int = 0
    cached_input_tokens: int = 0
    output_tokens: int = 0


class _Counts(Struct):
    last_token_usage: _Usage
    total_token_usage: _Usage | None = None


class _TokenCount(Struct):
    info: _Counts | None = None


def recognise(record: dict[str, Any], path: Path) -> SessionInfo | None:
    meta = calls.member(record, "payload")
    if record.get("type") != "session_meta" or not calls.string(meta, "id"):
        return None
    is_subagent = "subagent" in calls.member(meta, "source")
    return SessionInfo("codex", meta["id"], calls.string(meta, "cwd") or None, is_subagent)


def first_prompt(records: Iterable[dict[str, Any]]) -> str:
    for record in records:
        report = calls.member(record, "payload")
        if report.get("type") == "user_message":
            return calls.string(report, "message")
        if (item := calls.member(report, "item")).get("type") == "UserMessage":
            return _text(item.get("content"))
    return ""


class CodexReader(Reader):
    def __init__(self, info: SessionInfo) -> None:
        super().__init__(info)
        self._cwd = info.cwd
        self._tools = tools.Tools(info.cwd)
        self._total: _Usage | None = None
        self._window = 0
        self._branch = ""
        self._plan_is_open = False
        self._is_heartbeat = False  # Of the next prompt, which only its twin in the model's history says.
        self._review_prompts: tuple[str, ...] = ()  # How a prompt opens that Codex writes for `/review`.
        self._questions = Unanswered("question")  # During work, the answer comes as an ordinary message.

    @staticmethod
    def rewound(lines: Iterable[tuple[int, bytes]]) -> Iterator[range]:
        """Older versions note how many turns were rolled back. Newer ones start another file instead."""
        turns: list[int] = []
        for number, line in lines:
            if b'"user_message"' not in line and b'"thread_rolled_back"' not in line:
                continue
            try:
                payload = decode(decode(line, _Record).payload, Payload)
            except DAMAGE:
                continue  # The reading pass reports it.
            taken = calls.count(payload, "num_turns")
            if payload.get("type") == "user_message":
                turns.append(number)
            elif payload.get("type") == "thread_rolled_back" and taken and turns:
                yield range(turns[-taken:][0], number)
                del turns[-taken:]

    def finish(self) -> Iterable[Event]:
        return [*self._tools.unreturned(), *self._tools.questions.unreturned()]

    def _events(self, line: Json) -> Iterator[Event]:
        record = decode(line, _Record)
        if record.type in _BOOKKEEPING:
            return
        for event in timed(self._payload(record, decode(record.payload, Payload)), record.timestamp):
            yield from self._questions.settled_by(event)
            yield event

    def _payload(self, record: _Record, payload: Payload) -> Iterable[Event]:
        kind = calls.string(payload, "type")
        match record.type:
            case "response_item":
                return self._history_item(kind, payload)
            case "event_msg" if kind == "token_count":
                return self._usage(decode(record.payload, _TokenCount).info, payload)
            case "event_msg" if kind == "item_completed":
                item = calls.member(payload, "item")
                return self._report(calls.string(item, "type"), calls.string(item, "id"), item)
            case "event_msg":
                return self._report(kind, calls.string(payload, "call_id"), payload)
            case "compacted":
                return [events.Compacted(calls.string(payload, "message"))]
            case "turn_context":
                self._cwd = calls.string(payload, "cwd") or self._cwd
                by_user = payload.get("approvals_reviewer") in (None, "user")
                self._tools.asks_the_user = by_user and payload.get("approval_policy") != "never"
                return ()
            case "inter_agent_communication":
                return self._history_item("agent_message", payload)
            case "session_meta":
                return self._branch_in(payload)
            case "retained_context":  # Any other kind repeats a message.
                if kind == "verified_answer":
                    self._tools.questions.verified(payload)
                return ()
        return [unknown_type(self.line)]

    def _branch_in(self, header: Payload) -> Iterator[Event]:
        branch = calls.string(calls.member(header, "git"), "branch")
        if branch not in ("", self._branch):
            self._branch = branch
            yield events.BranchSeen(branch)

    def _history_item(self, kind: str, item: Payload) -> Iterator[Event]:
        call_id = calls.string(item, "call_id")
        match kind:
            case "message":
                about = calls.member(item, "internal_chat_message_metadata_passthrough")
                self._is_heartbeat |= "user.heartbeat" in calls.items(about, "content_item_kinds")
                yield from self._message(calls.string(item, "role"), _text(item.get("content")))
            case "reasoning":
                if thought := _text(item.get("content")) or _text(item.get("summary")):
                    yield events.Reasoned(thought)
            case "function_call" | "custom_tool_call":
                arguments = item.get("arguments", item.get("input"))
                yield from self._tools.called(call_id, calls.string(item, "name"), arguments, self._cwd)
            case "local_shell_call":
                yield from self._tools.called(call_id, "local_shell", item.get("action"), self._cwd)
            case "function_call_output" | "custom_tool_call_output":
                if call_id:  # Without one it is context that Codex supplies, such as the goal.
                    yield from self._tools.returned(call_id, _text(item.get("output")), self._cwd)
            case "agent_message" if self.info.is_subagent:
                yield events.Injected("task", _text(item.get("content")))
            case "agent_message":
                yield from self._tools.delegates.wrote(
                    calls.string(item, "author"), _text(item.get("content"))
                )
            case _ if kind not in _SILENT_ITEMS:
                yield unknown_type(self.line)

    def _message(self, role: str, text: str) -> Iterator[Event]:
        if role == "assistant" and text.strip():
            yield from self._tools.questions.unreturned()
            yield events.AssistantSaid(text)
        elif role == "user" and text.startswith(delegates.NOTIFICATION):
            yield from self._tools.delegates.notified(text)
        elif role == "user" and text.startswith(_GOAL_BY_USER):
            # `/goal` has no UI event with the words, and clearing the goal has none at all.
            action = text.removeprefix(_GOAL_BY_USER).partition("\n")[0]
            if action == "cleared the goal.":
                yield events.GoalSet(None, "cleared")
            elif objective := decode_or_none(action.removeprefix("set the goal: "), str):
                yield from self._said(f"/goal {objective}")

    def _report(self, kind: str, call_id: str, report: Payload) -> Iterable[Event]:
        match kind:
            case "user_message" if report.get("kind") not in ("environment_context", "user_instructions"):
                images = calls.items(report, "images") + calls.items(report, "local_images")
                return self._said(calls.string(report, "message") + "\n[image]" * len(images))
            case "UserMessage":
                return self._said(_text(report.get("content")))
            case "task_started":
                return [events.TurnStarted(), *self._window_of(report)]
            case "task_complete" | "turn_aborted":
                self._is_heartbeat, self._review_prompts = False, ()
                is_whole = kind == "task_complete" and not report.get("error")
                return [
                    *self._tools.questions.unreturned(),
                    events.TurnEnded() if is_whole else events.Interrupted(),
                ]
            case "entered_review_mode" | "EnteredReviewMode":
                asked_for = calls.string(calls.member(report, "target"), "instructions")
                self._review_prompts = (asked_for or "Review the ",)
                return [] if self.info.is_subagent else typed(f"/review {asked_for}".rstrip())
            case "CommandExecution" | "exec_command_end":
                return self._tools.reported(*reports.command_report(call_id, report, self.info.cwd))
            case "FileChange" | "patch_apply_end":
                return self._tools.reported(*reports.patch_report(call_id, report, self._cwd))
            case "McpToolCall" | "mcp_tool_call_end":
                return _loaded_handoff(report)
            case "Plan":
                self._plan_is_open = True
                return [events.PlanSet(calls.string(report, "text"))]
            case "thread_goal_updated":
                goal = calls.member(report, "goal")
                status = calls.string(goal, "status")
                return [
                    events.GoalSet(None if status == "complete" else calls.string(goal, "objective"), status)
                ]
            case "thread_name_updated":
                return [events.Titled(calls.string(report, "thread_name"))]
            case "collab_agent_spawn_end":
                label = calls.string(report, "new_agent_nickname")
                return self._tools.delegates.started(calls.string(report, "new_thread_id"), label)
            case "SubAgentActivity" | "sub_agent_activity" if report.get("kind") == "started":
                label = calls.string(report, "agent_path")
                return self._tools.delegates.started(calls.string(report, "agent_thread_id"), label)
        return ()

    def _said(self, text: str) -> Iterable[Event]:
        if self.info.is_subagent:
            return [events.Injected("task", text)]
        is_heartbeat, self._is_heartbeat = self._is_heartbeat, False
        review_prompts, self._review_prompts = self._review_prompts, ()
        plan_is_open, self._plan_is_open = self._plan_is_open, False
        if is_heartbeat or text.startswith(review_prompts):
            return [events.Injected("scheduled" if is_heartbeat else "review", text)]
        answers = list(self._tools.questions.replied(text))
        return answers or prompts.prompt_events(text, plan_is_open) or [without_text(self.line)]

    def _usage(self, counts: _Counts | None, payload: Payload) -> Iterator[Event]:
        yield from self._window_of(calls.member(payload, "info"))
        if counts and counts.total_token_usage != self._total:  # Repeated whenever the rate limits change.
            self._total, last = counts.total_token_usage, counts.last_token_usage
            uncached = last.input_tokens - last.cached_input_tokens
            yield events.ModelAnswered(uncached, last.cached_input_tokens, last.output_tokens)

    def _window_of(self, report: Payload) -> Iterator[Event]:
        window = calls.count(report, "model_context_window")
        if window and window != self._window:
            self._window = window
            yield events.WindowSet(window)


def _loaded_handoff(report: Payload) -> Iterable[Event]:
    tool = calls.string(report, "tool") or calls.string(calls.member(report, "invocation"), "tool")
    result = calls.member(report, "result")
    return calls.loaded_handoff(tool, _text((calls.member(result, "Ok") or result).get("content")))


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    blocks = content if isinstance(content, list) else [content] if content else []
    return "\n".join(
        calls.string(block, "text") if isinstance(block, dict) and "text" in block else _placeholder(block)
        for block in blocks
    )


def _placeholder(block: Any) -> str:
    return f"[{calls.string(block, 'type').removeprefix('input_').removeprefix('local_')}]"
