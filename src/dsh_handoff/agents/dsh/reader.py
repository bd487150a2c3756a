"""DSH's events, turned into ours. The formats differ so little here that one reader takes them all."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from dsh_handoff.agents.dsh import shapes
from dsh_handoff.agents.dsh.tools import Tools, answers
from dsh_handoff.errors import BadInput
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls, events, marker
from dsh_handoff.sessions.events import Event, SessionInfo
from dsh_handoff.sessions.records import (
    Json,
    Reader,
    Unanswered,
    decode,
    decode_or_none,
    typed,
    unknown_type,
    without_text,
)

# The host rebuilds these for every session, so a successor has no use for them.
_ROUTINE_KINDS = frozenset(
    {
        "agent-instructions",
        "compact",
        "compact-checkpoint",
        "goal",
        "runtime-context",
        "skill-catalog",
        "time-context",
        "@deepseek-ai/dsh-system-prompt",
        marker.COMPACTION_KIND,
        marker.NOTICE_KIND,
    }
)
_FROM_AGENTS = ("subagent-settled", "agent-message", "team-message")
_WORK_REPORTS = (*_FROM_AGENTS, "schedule", "webhook", marker.FORWARDED_KIND)
# What DSH puts before a subagent's answer, such as "Agent 3f2a sent a message: ".
_REPORT_OPENING = lazy_pattern(
    r"(?:Background subagent \S+ finished\b.*\n)?Its closing message:\n"
    r"|Agent \S+ sent a message: \n|Team message from (?P<name>.+):\n"
)
_CUT_SHORT = ("aborted", "error", "interrupted", "max-tokens")
# Bookkeeping, by the first part of its type. Any other type without a handler is reported as lost.
_BOOKKEEPING = frozenset(
    """agent agent-preset approval assistant command compact compaction deliverables developer feedback hook
    image job llm model permission plan reasoning-chunks request sandbox schedule session
    session-log-deepseek step subagent system team text-chunks tool-call-chunks tool-workflow turn web
    workspace""".split()  # noqa: SIM905
)
_GOAL_CONTROLS = ("", "clear", "pause", "resume", "edit")
_GOAL_ATTACHMENTS = "\nReference attachments for the goal objective."
_VERSIONS = range(5)


def recognise(record: dict[str, Any], path: Path) -> SessionInfo | None:
    if record.get("type") != "session" or "createdAt" not in record or not calls.string(record, "id"):
        return None
    version = calls.count(record, "version")
    if version not in _VERSIONS:
        named = "unknown" if version is None else f"version {version}"
        raise BadInput(
            f"{path} is a DSH log of format {named}, and this dsh-handoff reads versions 0 to "
            f"{_VERSIONS[-1]}. Upgrade dsh-handoff, or hand off from inside DSH."
        )
    return SessionInfo(
        "dsh",
        record["id"],
        calls.string(record, "cwd") or None,
        is_subagent=record.get("origin") == "subagent",
        preset=calls.string(record, "agentPreset") or None,
    )


class DshReader(Reader):
    def __init__(self, info: SessionInfo) -> None:
        super().__init__(info)
        self._cwd = info.cwd
        self._tools = Tools(info.cwd)
        self._window = 0
        self._approvals = Unanswered("approval")  # A cancelled one's call cannot be allowed later.
        self._approval_calls: dict[str, str] = {}
        self._asks_the_user = True
        self._subagents: dict[str, str] = {}  # Their labels.
        self._inbox: dict[str, list[shapes.Message]] = {}
        self._handlers: dict[str, tuple[Any, Callable[[Any], Iterable[Event]]]] = {
            "agent/inbox/spliced": (shapes.Splice, self._queued),
            "approval/asked": (dict, self._approval_asked),
            "approval/decided": (dict, self._approval_decided),
            "approval/policy": (dict, self._policy_set),
            "assistant/message": (shapes.Step, _step),
            "command/run": (dict, self._command),
            "compact/summary": (shapes.Summary, _compacted),
            "compaction/summary": (shapes.Summary, _compacted),
            "goal/change": (shapes.GoalChange, _goal),
            "job/settled": (shapes.Job, self._tools.job_settled),
            "request/context": (shapes.Route, self._route),
            "session/title": (dict, lambda data: [events.Titled(calls.string(data, "title"))]),
            "steering/message": (shapes.Message, self._message),
            "subagent/catalog": (dict, self._subagent),
            "todo/write": (dict, lambda data: [events.TodosSet(calls.todos(calls.items(data, "todos")))]),
            "tool-workflow/agent-start": (dict, self._subagent),
            "tool/call": (shapes.Call, self._call),
            "tool/code-dispatch": (shapes.Result, self._result),
            "tool/code-dispatch-start": (shapes.Call, self._call),
            "tool/ptc-dispatch": (shapes.Result, self._result),
            "tool/ptc-dispatch-start": (shapes.Call, self._call),
            "tool/result": (shapes.Result, self._result),
            "turn/end": (dict, _turn_ended),
            "turn/start": (dict, lambda _: [events.TurnStarted()]),
            "user/message": (shapes.Message, self._message),
            "working-directory/change": (dict, self._moved),
        }

    def finish(self) -> Iterator[Event]:
        """Prompts that were still queued: typed, but never seen by the model."""
        for target in ("next-step", "next-turn"):
            for message in self._inbox.pop(target, []):
                yield from self._message(message)

    def _events(self, record: Json) -> Iterator[Event]:
        envelope = decode(record, shapes.Envelope)
        handler = self._handlers.get(envelope.type)
        if handler is None:
            if not envelope.ignorable and envelope.type.partition("/")[0] not in _BOOKKEEPING:
                yield unknown_type(self.line)
        elif envelope.surface_op == "append":  # The others rewrite history that was already read.
            shape, handle = handler
            for event in handle(decode(envelope.data, shape)):
                yield from self._approvals.settled_by(event)
                is_timed = isinstance(event, events.ToolCalled | events.ToolReturned)
                yield replace(event, time=envelope.time / 1000) if is_timed else event

    def _message(self, data: shapes.Message) -> Iterable[Event]:
        message = data.message or data
        source, text = message.source, shapes.text_of(message.content)
        kind = source.plugin or source.kind
        if source.kind == "runtime-context":
            self._cwd = _stated_directory(source) or self._cwd
        if source.kind == marker.BRIEF_KIND:
            received = events.BriefReceived(source.handoff_id or marker.marked_handoff(text) or "")
            return [received, events.Injected("loaded", text)] if source.document else [received]
        if source.kind == marker.PRESSURE_KIND:
            return [events.PressureNoted(source.level)]
        if source.kind == "user-question-reply":
            return answers(source.call_id, text)
        if source.kind == "user" and self.info.is_subagent:
            return [events.Injected(events.TYPED_TO_SUBAGENT if source.rpc_id else "task", text)]
        if source.kind == "user":
            return typed(text.removesuffix(_GOAL_ATTACHMENTS)) or [without_text(self.line)]
        if kind in _FROM_AGENTS and not self.info.is_subagent:
            return [self._report(source, text)]
        if kind in _FROM_AGENTS and source.sender_session_id == self.info.parent:
            return [events.Injected("further task", text, is_context=False)]
        return [] if kind in _ROUTINE_KINDS else [events.Injected(kind, text, kind not in _WORK_REPORTS)]

    def _report(self, source: shapes.Source, text: str) -> Event:
        """Where a subagent ended badly, the sentence that says so stays."""
        opening = _REPORT_OPENING.match(text)
        name = source.sender_name or (opening and opening["name"]) or "subagent"
        label = self._subagents.get(source.sender_session_id) or name
        return events.SubagentReported(label, text[opening.end() if opening else 0 :])

    def _subagent(self, data: dict[str, Any]) -> Iterator[Event]:
        child, label = calls.string(data, "childId"), calls.string(data, "label")
        self._subagents[child] = label
        yield events.SubagentStarted(child, label)

    def _policy_set(self, data: dict[str, Any]) -> Iterable[Event]:
        self._asks_the_user = data.get("policy") != "never"  # Then DSH itself rejects every request.
        return ()

    def _approval_asked(self, data: dict[str, Any]) -> Iterator[Event]:
        self._approval_calls[calls.string(data, "id")] = calls.string(data, "callId")
        text = ": ".join(filter(None, (calls.string(data, "toolName"), calls.string(data, "reason"))))
        yield events.Asked(calls.string(data, "id"), text, "approval")

    def _approval_decided(self, data: dict[str, Any]) -> Iterator[Event]:
        call_id = self._approval_calls.pop(calls.string(data, "id"), "")
        if data.get("outcome") == "rejected" and self._asks_the_user:
            self._tools.refused(call_id)
        if data.get("outcome") != "cancelled":
            yield events.Answered(calls.string(data, "id"), "")

    def _queued(self, splice: shapes.Splice) -> Iterable[Event]:
        queue = self._inbox.setdefault(splice.target, [])
        queue[splice.start : splice.start + splice.removed_count] = splice.inserted
        return ()

    def _command(self, data: dict[str, Any]) -> Iterator[Event]:
        """`/plan` sends its text as a message, but `/goal` leaves it only here."""
        words = calls.string(data, "args").strip()
        if data.get("name") == "goal" and words.lower() not in _GOAL_CONTROLS and not self.info.is_subagent:
            yield events.UserSaid(f"/goal {words}")

    def _call(self, call: shapes.Call) -> Iterable[Event]:
        return self._tools.called(call.sub_call_id or call.call_id, call.name, call.arguments, self._cwd)

    def _result(self, result: shapes.Result) -> Iterable[Event]:
        if result.error and result.error.code == "TOOL_OUTCOME_UNKNOWN":
            return  # Written on resuming after a crash. The call still has no outcome.
        body: shapes.Message | shapes.Block = result.message or result
        if body.content and body.content[0].type == "tool-result":
            body = body.content[0]
        call_id = result.sub_call_id or result.call_id or body.tool_call_id
        if result.error and result.error.code == "ASK_CANCELLED":
            yield from self._tools.dismissed(call_id)
        yield from self._tools.returned(call_id, shapes.text_of(body.content), body.is_error)

    def _route(self, route: shapes.Route) -> Iterator[Event]:
        if route.context_window > 0 and route.context_window != self._window:
            self._window = route.context_window
            yield events.WindowSet(self._window)

    def _moved(self, data: dict[str, Any]) -> Iterable[Event]:
        self._cwd = calls.string(data, "cwd") or self.info.cwd
        return ()


def _stated_directory(source: shapes.Source) -> str | None:
    """A copied or moved log has its new workspace in the header, and the earlier one only here."""
    for section in source.sections if isinstance(source.sections, list) else ():
        if calls.string(section, "name") == "working-directory:current":
            quoted = calls.string(section, "text").partition(": ")[2].removesuffix(".")
            return decode_or_none(quoted, str)
    return None


def _step(step: shapes.Step) -> Iterator[Event]:
    for block in (step.message or step).content:
        if block.type == "text" and block.text.strip():
            yield events.AssistantSaid(block.text)
        elif block.type == "reasoning" and block.text.strip():
            yield events.Reasoned(block.text)
    usage = step.usage or shapes.Usage()
    uncached = usage.input_tokens + usage.cache_write_tokens
    yield events.ModelAnswered(uncached, usage.cache_read_tokens, usage.output_tokens)


def _turn_ended(data: dict[str, Any]) -> Iterator[Event]:
    reason = calls.string(calls.member(data, "reason"), "kind")
    if reason == "completed":
        yield events.TurnEnded()
    elif reason in _CUT_SHORT:
        yield events.Interrupted()


def _compacted(data: shapes.Summary) -> Iterator[Event]:
    summary = shapes.text_of(data.summary)
    is_ours = summary.startswith(marker.STAND_IN_MARKER)
    yield events.Compacted("" if is_ours else summary, data.shadowed_token_count)


def _goal(change: shapes.GoalChange) -> Iterator[Event]:
    goal = change.goal
    if goal is None:
        yield events.GoalSet(None, "cleared")
    else:
        yield events.GoalSet(None if goal.phase == "complete" else goal.objective, goal.phase)
