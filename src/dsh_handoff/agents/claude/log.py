"""A session of Claude Code: its file, the files beside it, and any earlier file that it continues."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

from dsh_handoff.agents.claude import permissions
from dsh_handoff.agents.claude.reader import ClaudeReader, recognise
from dsh_handoff.agents.claude.side_chains import Decisions
from dsh_handoff.agents.folders import UUID, is_name
from dsh_handoff.agents.json_log import TAIL_BYTES, JsonLog, opening_records
from dsh_handoff.agents.protocol import Log, Restriction
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.events import Answered, Asked, Event, SubagentStarted
from dsh_handoff.sessions.lines import MISSING_START, Extent, Lost

# "… read the full transcript at: /home/me/.claude/projects/-shop/3ebf3bfc-….jsonl"
_EARLIER_LOG = lazy_pattern(rf"full transcript at: .*[/\\]({UUID.pattern}\.jsonl)")


class ClaudeLog(JsonLog):
    reader = ClaudeReader
    recognise = staticmethod(recognise)
    lines_to_recognise = 1000  # There is no header, and a log may open with many lines of bookkeeping.

    def later_directory(self) -> str:
        """Where `/cd` or a worktree took it. The file then moves to that directory's folder."""
        folder = re.sub(r"[^A-Za-z0-9]", "-", self.info.cwd or "")[:200]
        has_moved = self.path.parent.parent.name == "projects" and self.path.parent.name[:200] != folder
        within = self.size if has_moved else TAIL_BYTES
        record = self.last_record((b'"relocatedCwd"', b'"worktreeSession"'), within)
        worktree = calls.member(record, "worktreeSession")
        moved_to = calls.string(record, "relocatedCwd") or calls.string(worktree, "worktreePath")
        if record and not moved_to:  # It has left a worktree, so any `/cd` counts again.
            return calls.string(self.last_record((b'"relocatedCwd"',), within), "relocatedCwd")
        return moved_to

    def events(self, on_read: Callable[[int], None] = lambda _: None) -> Iterator[Event]:
        """Its own, and where each subagent starts, what the user decided about that one's calls."""
        children, decisions = {child.info.id: child for child in self.subagents(())}, Decisions()
        for event in super().events(on_read):
            decisions.note(event)
            yield event
            if isinstance(event, SubagentStarted) and (child := children.pop(event.id, None)):
                yield from decisions.among(child.events())
        for child in children.values():  # A call after the last turn would read as unfinished work.
            yield from (
                found for found in decisions.among(child.events()) if isinstance(found, Asked | Answered)
            )

    def history(self) -> list[Extent | Lost]:
        return [Extent(log.path, log.size) if log else MISSING_START for log in self._files]

    def subagents(self, ids: Iterable[str]) -> Iterable[Log]:
        """A workflow's, and one that was still running, have no record in the log, so all are listed."""
        beside = (self.path.parent / f"agent-{child}.jsonl" for child in ids if is_name(child))
        below = (path for folder in self._folders("subagents") for path in folder.rglob("agent-*.jsonl"))
        return sorted(self.readable([*beside, *below]), key=lambda log: log.modified)

    def owns_spill(self, path: Path) -> bool:
        return any(path.parent == folder.resolve() for folder in self._folders("tool-results"))

    def restriction(self) -> Restriction:
        return permissions.restriction(self.records())

    def _folders(self, name: str) -> Iterator[Path]:
        return (log.path.with_suffix("") / name for log in self._files if log)

    @cached_property
    def _files(self) -> list[Self | None]:
        """Oldest first; None for a missing one. Approving a plan may clear the context into a new file."""
        files: list[Self | None] = [self]
        while files[0] and (opening := files[0]._plan_opening()):
            name = _EARLIER_LOG.search(opening)
            # Sought by its name alone, so that a log cannot point to any other file.
            found = self.readable(self.path.parent.parent.glob(f"*/{name[1]}") if name else ())
            files.insert(0, next((log for log in found if log not in files), None))
        return files

    def _plan_opening(self) -> str:
        """What Claude Code wrote after the plan that opens this file, or nothing if none does."""
        for record in opening_records(Extent(self.path, self.size), self.lines_to_recognise):
            if record.get("type") == "assistant":
                break
            if plan := calls.string(record, "planContent"):
                return calls.string(record.get("message"), "content").partition(plan)[2]
        return ""
