"""What a session did through its subagents, which keep logs of their own."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from dsh_handoff.agents.protocol import Log
from dsh_handoff.brief.deliveries import DeliveryFold
from dsh_handoff.brief.git_output import git_call
from dsh_handoff.sessions.events import (
    TYPED_TO_SUBAGENT,
    Event,
    FileChange,
    Injected,
    SubagentStarted,
    ToolCalled,
    ToolReturned,
)


class Delivery(NamedTuple):
    """A subagent's call that may have committed, pushed or opened a pull request."""

    subagent: str
    call: ToolCalled
    result: ToolReturned


class SubagentWork(NamedTuple):
    changes: list[FileChange]
    deliveries: list[Delivery]
    typed: dict[str, list[str]]  # What the person typed to each.


def subagent_work(
    log: Log, child_ids: Iterable[str], through: Callable[[Iterable[Event]], Iterable[Event]] = iter
) -> SubagentWork:
    """The work of all its descendants, whose events pass `through` on the way.

    A forked subagent's log repeats its parent's changes, so apply the parent's own after these.
    """
    work = SubagentWork([], [], {})
    waiting, visited = deque(log.subagents(child_ids)), {log.info.id}
    while waiting:
        child = waiting.popleft()
        if child.info.id in visited:
            continue
        visited.add(child.info.id)
        started, delivering = [], dict[str, ToolCalled]()
        for event in through(child.events()):
            if isinstance(event, ToolCalled) and (call := git_call(event)) and call.delivers:
                delivering[event.id] = event
            elif isinstance(event, ToolReturned):
                work.changes.extend(event.changed)
                if event.id in delivering:
                    work.deliveries.append(Delivery(child.info.id, delivering[event.id], event))
            elif isinstance(event, SubagentStarted):
                started.append(event.id)
            else:
                note_typed(work.typed.setdefault(child.info.id, []), event)
        waiting += child.subagents(started)
    return work


def note_typed(typed: list[str], event: Event) -> None:
    """Keeps what the person types to a subagent. All before its task was its parent's history."""
    if isinstance(event, Injected) and event.origin == TYPED_TO_SUBAGENT:
        typed.append(event.text)
    elif isinstance(event, Injected) and event.origin == "task":
        typed.clear()


def joint_deliveries(log: Log, deliveries: Iterable[Delivery]) -> DeliveryFold:
    """The session's and its subagents', in the order of time, since one may push what another committed."""
    fold, waiting = DeliveryFold(), deque(sorted(deliveries, key=lambda delivery: delivery.result.time))
    own_calls: set[tuple[str, str | None]] = set()

    def catch_up(time: float) -> None:
        while waiting and waiting[0].result.time < time:
            delivery = waiting.popleft()
            if (delivery.call.id, delivery.call.command) not in own_calls:  # A fork repeats them.
                fold.add_subagents(*delivery)

    for event in log.events():
        if isinstance(event, ToolCalled):
            own_calls.add((event.id, event.command))
        elif isinstance(event, ToolReturned):
            catch_up(event.time)
        fold.add(event)
    catch_up(float("inf"))
    return fold
