"""File changes that a session made through its subagents, which keep logs of their own."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from dsh_handoff.agents import places
from dsh_handoff.agents.logs import Log, try_open_log
from dsh_handoff.sessions.events import FileChange, SubagentStarted, ToolReturned


def subagent_changes(log: Log, child_ids: Iterable[str]) -> tuple[FileChange, ...]:
    """A forked subagent's log repeats its parent's changes, so apply the parent's own after these."""
    # One that was still running has no record in its parent's log.
    unrecorded = places.claude_subagent_ids(log.path) if log.info.agent == "claude" else []
    children = ((child, _child_log(log, child)) for child in (*child_ids, *unrecorded))
    return tuple(_changes(log.info.id, children))


def _changes(parent_id: str, children: Iterable[tuple[str, Path | None]]) -> Iterator[FileChange]:
    waiting, visited = deque(children), {parent_id}
    while waiting:
        child_id, path = waiting.popleft()
        child = try_open_log(path) if path and child_id not in visited else None
        if child is None:
            continue
        visited.add(child_id)
        for event in child.events():
            if isinstance(event, ToolReturned):
                yield from event.changed
            elif isinstance(event, SubagentStarted):
                waiting.append((event.id, _child_log(child, event.id)))


def _child_log(parent: Log, child_id: str) -> Path | None:
    if parent.info.agent == "dsh":
        return places.dsh_session_log(parent.path.parent.parent.parent, child_id)
    if parent.info.agent == "claude":
        return places.claude_subagent_log(parent.path, child_id)
    return places.codex_rollout(parent.path, child_id)
