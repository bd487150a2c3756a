"""Moving a source's working state to its successor, so that nothing but a person wakes the source."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any

from msgspec.structs import replace

from dsh_handoff.engine.handoff.forward import Outcome, forward
from dsh_handoff.engine.handoff.successor import carrying
from dsh_handoff.engine.host import Queued, SessionState, message
from dsh_handoff.engine.services import Services
from dsh_handoff.phrase import Phrase
from dsh_handoff.pipeline.boundary import redacted
from dsh_handoff.redaction import Redactor
from dsh_handoff.sessions.marker import FORWARDED_KIND
from dsh_handoff.store.journal import Goal, Handoff
from dsh_handoff.store.journal_writer import JournalWriter
from dsh_handoff.store.store import Store

_TYPED = ("user", "user-question-reply")
_RESULTS = ("subagent-settled", "agent-message", FORWARDED_KIND)
_SECRET_REMOVED = Phrase(
    "a secret in the text of the goal or of a schedule, which was redacted",
    "目标或定时任务文本中的密钥（已脱敏）",
)
_UNINTERRUPTED = Phrase("subagent {id}, which could not be interrupted", "无法中断的子代理 {id}")
_JOB_NOTICE = re.compile(r"background job (\S+)")
# DSH refuses a time that is past when the request arrives.
_SOON = timedelta(seconds=2)


def with_working_state(store: Store, handoff: Handoff, state: SessionState, redactor: Redactor) -> Handoff:
    """The record with the source's goal and schedules, redacted."""
    # A restart disarms every goal, so what an earlier note of this handoff saw still counts.
    was_running = handoff.goal is not None and handoff.goal.running
    own, goal = state.goal, None
    if own and own.phase != "complete":
        running = own.phase == "active" and (own.activation == "armed" or was_running)
        goal = Goal(redactor.redact(own.objective), own.max_goal_rounds - own.rounds_started, running)
    schedules = redacted(state.schedules, redactor)
    if schedules != state.schedules or (own and goal and goal.objective != own.objective):
        handoff = handoff.leaving_behind(_SECRET_REMOVED)
    # The source gave its goal and schedules to a successor that is now gone.
    if handoff.replaces and (replaced := store.load(handoff.replaces)) and replaced.step == "done":
        goal = replaced.goal if own and own.phase == "paused" else goal
        schedules += replaced.schedules
    return replace(handoff, goal=goal, schedules=schedules)


def is_steered(source: SessionState) -> bool:
    return any(queued.steers and queued.source.get("kind") in _TYPED for queued in source.inbox)


def retire(services: Services, journal: JournalWriter) -> None:
    handoff = journal.handoff
    source = services.host.describe(handoff.source.id)
    if source.goal and source.goal.phase == "active":
        services.host.pause_goal(source.id)
    diverted = _move_live_work(services, journal, source)
    # A result may have come in just before it was diverted.
    _move_queue(services, handoff, services.host.describe(source.id).inbox if diverted else source.inbox)
    if handoff.goal or handoff.schedules:
        successor = services.host.describe(handoff.successor.id)
        _start_goal(services, journal, successor)
        _move_schedules(services, journal, source, successor)


def _move_live_work(services: Services, journal: JournalWriter, source: SessionState) -> bool:
    contents = services.store.contents(journal.handoff.id)
    live = [work for work in contents.ledger.live if not work.owner] if contents else []
    # A job that has just ended has left a notice, whose output only the source could read.
    notices = (_JOB_NOTICE.match(q.text) for q in source.inbox if q.source.get("kind") == "tool-jobs")
    wanted = {work.id for work in live} | {notice[1] for notice in notices if notice}
    jobs = [job.id for job in source.jobs if job.id in wanted or job.status == "running"]
    subagents = [work for work in live if work.kind == "subagent"]
    if jobs or subagents:
        services.host.divert(source.id, jobs, [work.id for work in subagents])
    for work in subagents:
        if work.interrupted:
            with carrying(journal, _UNINTERRUPTED.filled(id=work.id)):
                services.host.interrupt(source.id, work.id)
    return bool(jobs or subagents)


def _move_queue(services: Services, handoff: Handoff, inbox: Sequence[Queued]) -> None:
    typed = [queued.id for queued in inbox if queued.source.get("kind") in _TYPED]
    if typed:
        services.host.take_queued(handoff.source.id, typed, handoff.successor_id)
    for queued in inbox:
        if queued.source.get("kind") in _RESULTS:
            sender = queued.source.get("senderSessionId", "")
            forward(services, handoff.source.id, Outcome(key=queued.id, sender=sender, text=queued.text))
        elif queued.source.get("kind") == "schedule":  # A reminder that has fallen due is still to be obeyed.
            with services.digest(handoff.source.id) as digest:
                reminder = message(digest.redactor.redact(queued.text), "schedule", queued.id)
            services.host.deliver(handoff.successor.id, reminder)
    # The rest is context for a step that the source will not take.
    if rest := [queued.id for queued in inbox if queued.id not in typed]:
        services.host.take_queued(handoff.source.id, rest, None)


def _start_goal(services: Services, journal: JournalWriter, successor: SessionState) -> None:
    goal = journal.handoff.goal
    if goal is None or successor.goal:
        return
    if goal.rounds_left < 1:
        journal.leave_behind(Phrase("the goal: it has no rounds left", "目标：轮数已用完"))
        return
    with carrying(journal, Phrase("the goal", "目标")):
        services.host.create_goal(successor.id, goal.objective, goal.rounds_left, paused=not goal.running)


def _move_schedules(
    services: Services, journal: JournalWriter, source: SessionState, successor: SessionState
) -> None:
    already_there = Counter(schedule["prompt"] for schedule in successor.schedules)
    on_source = {schedule["id"] for schedule in source.schedules}
    for schedule in journal.handoff.schedules:
        with carrying(journal, Phrase("schedule {id}", "定时任务 {id}").filled(id=schedule["id"])):
            if already_there[schedule["prompt"]]:
                already_there[schedule["prompt"]] -= 1
            else:
                services.host.create_schedule(successor.id, _schedule_request(schedule))
            if schedule["id"] in on_source:
                services.host.delete_schedule(source.id, schedule["id"])


def _schedule_request(record: dict[str, Any]) -> dict[str, Any]:
    """DSH lists a schedule in one shape, and takes it in another."""
    request = {"title": record.get("title") or "Reminder", "prompt": record["prompt"]}
    match kind := record["kind"]:
        case "every":
            return request | {"every_seconds": record["everySeconds"]}
        case "daily" | "weekly" | "cron":
            rule = {key: record[key] for key in ("time", "weekdays", "expression") if key in record}
            return request | {kind: rule | {"time_zone": record["timeZone"]}}
    due = max(datetime.fromisoformat(record["scheduledAt"]), datetime.now(UTC) + _SOON)
    return request | {"at": due.isoformat(timespec="milliseconds")}
