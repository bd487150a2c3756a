"""Keeping up with the host's sessions, so that little is left to do at a handoff.

The plugin sends a session's newest events with each step. Pressure is folded at once; the slow part,
redaction, is left to a background thread. Any gap, as after a restart, is filled by asking the host.
"""

import logging
import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from dsh_handoff.agents.dsh.places import is_spill_of
from dsh_handoff.agents.dsh.reader import DshReader
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.document import Header, render
from dsh_handoff.brief.refs import TAG_CHARS, session_tag
from dsh_handoff.config import Config
from dsh_handoff.engine.host import EventPage, Host, HostFailed
from dsh_handoff.engine.rpc import describe_bug
from dsh_handoff.home import dsh_home
from dsh_handoff.pipeline.digest import Digest, Record, transcript_options
from dsh_handoff.pipeline.pressure import Gauge, Reading
from dsh_handoff.redaction import Redactor, known_secrets
from dsh_handoff.sessions.events import Event, SessionInfo
from dsh_handoff.store.fingerprints import inherit_secrets
from dsh_handoff.store.passages import passages_of_session
from dsh_handoff.store.store import Store

log = logging.getLogger(__name__)

# A session that was dropped is read again when it is next needed.
_MAX_TRACKED = 200
# Lets the events of several quick steps be redacted as one batch.
_GATHER_SECONDS = 0.1
# Ever rarer, so that all drafts together cost a few times the last.
_FIRST_DRAFT_AT_EVENTS = 100
_GROWTH_BETWEEN_DRAFTS = 1.2


class Tracked:
    def __init__(self, page: EventPage) -> None:
        self.info = SessionInfo("dsh", page.id, page.cwd, page.is_subagent, page.preset, page.parent)
        self.tag = session_tag(page.id)
        self.gauge = Gauge()
        self.closed = False  # A subagent that the host has unloaded, with its last event seen.
        self.has_stepped = False
        self.auto_handoff_tried = False
        self.draft_due_at: float = _FIRST_DRAFT_AT_EVENTS
        self.digesting = threading.RLock()
        self.digest: Digest | None = None
        self._reader = DshReader(self.info)
        self._reading = threading.Lock()
        self._undigested: list[Event | Record] = []
        self._latest = replace(page, events=[])
        self.position = 0

    @property
    def caught_up(self) -> bool:
        return self.position >= self._latest.end

    def take(self, page: EventPage) -> None:
        with self._reading:
            if page.end >= self._latest.end:
                self._latest = replace(page, events=[])
            if page.start > self.position:
                return
            for record in page.events[self.position - page.start :]:
                if events := list(self._reader.read(record)):
                    self._undigested += [Record(self.position), *events]
                self.position += 1
                for event in events:
                    self.gauge.add(event)

    def reading(self, config: Config) -> Reading:
        return self.gauge.reading(config, self._latest.route, self._latest.compaction)

    def drain_into(self, digest: Digest) -> None:
        with self._reading:
            events, self._undigested = self._undigested, []
        digest.feed(events)


class Tracker:
    def __init__(self, host: Host, config: Callable[[], Config]) -> None:
        self.spill_root: Path | None = None
        self._host = host
        self._config = config
        self._sessions: OrderedDict[str, Tracked] = OrderedDict()
        self._options: tuple[bool, ...] = ()
        self._changed = threading.Condition()
        self._behind: dict[str, Tracked] = {}
        threading.Thread(target=self._keep_up, daemon=True).start()

    def advance(self, page: EventPage, closed: bool = False) -> Tracked:
        session = self._track(page)
        session.take(page)
        session.closed = closed and session.caught_up and page.is_subagent
        with self._changed:
            self._behind[page.id] = session
            self._changed.notify()
        return session

    def current(self, session_id: str) -> Tracked:
        """With every event read. Calls the host."""
        self._drop_outdated()
        session = self._sessions.get(session_id)
        if session is None or not session.closed:
            session = self.advance(self._host.events(session_id, session.position if session else 0))
        if not session.caught_up:
            with session.digesting:
                self._digest(session)
        return session

    @contextmanager
    def digest_of(self, session_id: str) -> Iterator[Digest]:
        session = self.current(session_id)
        with session.digesting:
            digest = self._digest(session)
            inherit_secrets(Store.default(), digest.received, digest.redactor)
            if not session.info.is_subagent:
                self._learn_from_subagents(digest)
            yield digest

    def _forget(self, session_id: str) -> None:
        with self._changed:
            self._sessions.pop(session_id, None)

    def _track(self, page: EventPage) -> Tracked:
        self._drop_outdated()
        with self._changed:
            session = self._sessions.get(page.id)
            if session is None or session.info.cwd != page.cwd:  # It was moved.
                session = self._sessions[page.id] = Tracked(page)
            self._sessions.move_to_end(page.id)
            if len(self._sessions) > _MAX_TRACKED:
                self._sessions.popitem(last=False)
            return session

    def _drop_outdated(self) -> None:
        with self._changed:
            if (options := transcript_options(self._config())) != self._options:
                self._options = options
                self._sessions.clear()

    def _digest(self, session: Tracked) -> Digest:
        if session.digest is None:
            owns_spill = partial(is_spill_of, session.info.id, self.spill_root)
            stored = passages_of_session(Store.default(), session.info.id)
            session.digest = Digest(session.info, self._config(), Redactor(), owns_spill, stored)
        session.digest.redactor.add_known(known_secrets(os.environ, dsh_home()))
        try:
            session.drain_into(session.digest)
            while not session.caught_up:
                page = self._host.events(session.info.id, session.position)
                if not page.events:
                    raise HostFailed("The session's log is shorter than it was.", "会话日志比之前短了。")
                session.take(page)
                session.drain_into(session.digest)
        except BaseException:
            self._forget(session.info.id)  # Events were taken and may not have been digested.
            raise
        self._learn_from_sources(session.digest)
        return session.digest

    def _learn_from_sources(self, digest: Digest) -> None:
        """An earlier session may have given a secret away since it was handed off."""
        tags = {handoff_id[:TAG_CHARS] for handoff_id in digest.received}
        with self._changed:
            sources = [other.digest for other in self._sessions.values() if other.tag in tags]
        for source in filter(None, sources):
            digest.redactor.learn_from(source.redactor)

    def _learn_from_subagents(self, digest: Digest) -> None:
        """A session may use a secret whose label only a subagent saw, and the person may type to one."""
        found = list(digest.subagents)
        for subagent_id in found:  # Grows, as their own subagents come to light.
            # One that runs in another program has no log here.
            with suppress(HostFailed), self.digest_of(subagent_id) as subagent:
                digest.redactor.learn_from(subagent.redactor)
                digest.note_words_to(subagent_id, subagent.typed_to_it)
                found += [child for child in subagent.subagents if child not in found]

    def _draft_if_due(self, session: Tracked, digest: Digest) -> None:
        """Shortening replies is most of the work of a first brief. A draft leaves that in the cache."""
        if session.position >= session.draft_due_at and not session.info.is_subagent:
            session.draft_due_at = session.position * _GROWTH_BETWEEN_DRAFTS
            header = Header(handoff_id="", source=session.info.id, cwd=session.info.cwd)
            render(header, Contents(ledger=digest.ledger()), self._config().brief_max_tokens)

    def _keep_up(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._behind)
                waiting = all(session.caught_up for session in self._behind.values())
            if waiting:
                time.sleep(_GATHER_SECONDS)
            with self._changed:
                behind, self._behind = self._behind, {}
            for session in behind.values():
                if session.digesting.acquire(blocking=False):  # Else a flow is doing this very work.
                    try:
                        self._draft_if_due(session, self._digest(session))
                    except Exception as error:
                        log.warning("Could not keep up with %s: %s", session.info.id, describe_bug(error))
                    finally:
                        session.digesting.release()
