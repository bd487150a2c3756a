"""File changes that a session made through its subagents, which keep logs of their own."""

from collections import deque
from collections.abc import Callable, Iterable

from dsh_handoff.agents.protocol import Log
from dsh_handoff.sessions.events import Event, FileChange, SubagentStarted, ToolReturned


def subagent_changes(
    log: Log, child_ids: Iterable[str], through: Callable[[Iterable[Event]], Iterable[Event]] = iter
) -> tuple[FileChange, ...]:
    """The changes of all its descendants, whose events pass `through` on the way.

    A forked subagent's log repeats its parent's changes, so apply the parent's own after these.
    """
    changes: list[FileChange] = []
    waiting, visited = deque(log.subagents(child_ids)), {log.info.id}
    while waiting:
        child = waiting.popleft()
        if child.info.id in visited:
            continue
        visited.add(child.info.id)
        started = []
        for event in through(child.events()):
            if isinstance(event, ToolReturned):
                changes += event.changed
            elif isinstance(event, SubagentStarted):
                started.append(event.id)
        waiting += child.subagents(started)
    return tuple(changes)
