"""What the flows that run inside a host work with."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.entries import relative
from dsh_handoff.brief.ledger import LiveWork
from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.brief.shorten import clip
from dsh_handoff.config import Config
from dsh_handoff.engine.host import Host, HostFailed, SessionState
from dsh_handoff.engine.operation import Operation
from dsh_handoff.errors import HandoffError
from dsh_handoff.phrase import Phrase
from dsh_handoff.pipeline.authorship import Run
from dsh_handoff.pipeline.digest import Digest
from dsh_handoff.pipeline.publish import Publisher
from dsh_handoff.sessions.events import FileChange
from dsh_handoff.store.store import Store

_PROGRESS_CHARS = 600


@dataclass(frozen=True)
class Services:
    store: Store
    config: Config
    host: Host
    # Lends a session's digest, caught up with its last event.
    digest: Callable[[str], AbstractContextManager[Digest]]
    # What the user can watch and cancel. A tool call gets one that nobody holds.
    operation: Operation = field(default_factory=Operation)

    @contextmanager
    def publisher(self, session_id: str) -> Iterator[Publisher]:
        with self.digest(session_id) as digest:
            yield Publisher(self.store, self.config, digest)

    def source(self, session_id: str) -> tuple[SessionState, Path]:
        """The state and workspace of a session that may be handed off."""
        state = self.host.describe(session_id)
        if state.is_subagent:
            raise HandoffError(
                "A subagent cannot hand off. Report to the agent that started you instead.",
                "子代理不能交接。",
            )
        if state.cwd is None:
            raise HandoffError(
                "This session has no working directory, so it cannot be handed off.",
                "本会话没有工作目录，因此不能交接。",
            )
        return state, existing_workspace(state.cwd)

    def compose(
        self,
        publisher: Publisher,
        state: SessionState,
        narrative: Narrative | None,
        focus: str = "",
        notes: Sequence[Phrase] = (),
        with_live_work: bool = True,
    ) -> Contents:
        subagents = publisher.digest.subagents
        changes, runs = self._work_of(subagents)
        return publisher.compose(
            narrative,
            focus=focus,
            live=[*self._still_running(publisher.digest), *self._live_work(state, bool(subagents))]
            if with_live_work
            else (),
            subagent_changes=changes,
            subagent_runs=runs,
            notes=notes,
            working_directory=state.working_directory,
        )

    def _live_work(self, state: SessionState, has_subagents: bool) -> list[LiveWork]:
        live = [LiveWork("job", job.id, job.label) for job in state.jobs if job.status == "running"]
        for subagent in self.host.subagents(state.id) if has_subagents else ():
            if not subagent.running:
                continue
            task, progress = subagent.label, ""
            with self._subagent(subagent.id) as digest:
                if digest:
                    task, progress = digest.task or task, _progress(digest)
            live.append(LiveWork("subagent", subagent.id, task, progress, self.config.subagents != "keep"))
        return live

    def _still_running(self, digest: Digest) -> Iterator[LiveWork]:
        """What earlier sessions of the chain left running, and whose result has yet to come."""
        for handoff in filter(None, map(self.store.load, digest.received)):
            contents = self.store.contents(handoff.id) if handoff.retires_source else None
            for work in contents.ledger.live if contents else ():
                owner = work.owner or handoff.source.id
                if not work.interrupted and self.host.is_running(owner, work.kind, work.id):
                    yield replace(work, owner=owner)

    def _work_of(self, subagent_ids: Sequence[str]) -> tuple[list[FileChange], list[Run]]:
        """The files that these subagents changed with tools, and the commands that they ran."""
        changes: list[FileChange] = []
        runs: list[Run] = []
        found = list(subagent_ids)
        for subagent_id in found:  # Grows, as their own subagents come to light.
            with self._subagent(subagent_id) as digest:
                if digest:
                    changes += digest.ledger().files
                    runs += digest.runs.ended
                    found += [child for child in digest.subagents if child not in found]
        return changes, runs

    @contextmanager
    def _subagent(self, subagent_id: str) -> Iterator[Digest | None]:
        """One that runs in another program has no log here."""
        with ExitStack() as stack:
            try:
                digest = stack.enter_context(self.digest(subagent_id))
            except HostFailed:
                digest = None
            yield digest


def existing_workspace(cwd: str) -> Path:
    if not Path(cwd).is_dir():
        raise HandoffError(
            f"The workspace {cwd} no longer exists. Restore it, then try again.",
            f"工作区 {cwd} 已不存在。请先恢复它，再重试。",
        )
    return Path(cwd)


def _progress(digest: Digest) -> str:
    ledger = digest.ledger()
    lines = [
        *([ledger.last_words.text] if ledger.last_words else []),
        *(f"{change.action} {relative(change.path, digest.info.cwd)}" for change in ledger.files),
        *(f"$ {command.line}" for command in ledger.commands[-3:]),
    ]
    return clip("\n".join(lines), _PROGRESS_CHARS)
