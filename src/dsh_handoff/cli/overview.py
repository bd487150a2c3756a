"""Stored sessions as `sessions` lists them, at a cost that does not depend on the length of their logs."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from dsh_handoff.agents import registry
from dsh_handoff.agents.find import Warn, is_directory, newest_first, opened, was_used
from dsh_handoff.agents.protocol import Log, Stored
from dsh_handoff.cli import output
from dsh_handoff.cli.session_index import Glance, Index, Known
from dsh_handoff.errors import HandoffError
from dsh_handoff.sessions import events

if TYPE_CHECKING:
    from dsh_handoff.redaction import Redactor

_TITLE_CHARS = 100
HEADINGS = ("SESSION", "AGENT", "AGE", "SIZE", "PRESSURE", "DIRECTORY", "TITLE")


class Overview(Struct, frozen=True, rename="camel"):
    id: str
    agent: str
    title: str
    cwd: str | None
    here: bool
    path: Path
    modified_at: datetime
    bytes: int
    context_tokens: int
    pressure: str

    def row(self) -> tuple[str, ...]:
        """The cells under `HEADINGS`."""
        return (
            events.short_id(self.id),
            self.agent,
            output.age(self.modified_at.timestamp()),
            output.size(self.bytes),
            f"{self.pressure} {self.context_tokens / 1000:.0f}k",
            "." if self.here else Path(self.cwd or "?").name[:20],
            self.title,
        )


def recent_sessions(directory: Path, agent: str | None, limit: int, warn: Warn) -> list[Overview]:
    """Those that were used, newest first, but `directory`'s before all others."""
    index, agents = Index.load(), [registry.agent_named(agent)] if agent else registry.all_agents()
    found = newest_first(agents, warn)
    known = dict(_known(found, index, warn))
    changed = any(index.known.get(key) is not session for key, session in known.items())
    here_first = sorted(_current(found, known), key=lambda s: not is_directory(known[s.key].cwd, directory))
    listed: list[Overview] = []
    redactor = cache(_redactor)
    for stored in here_first:
        session = known[stored.key]
        if session.glance is None and (log := opened(stored, warn)):
            session.glance, changed = _glance(log, redactor()), True
        if session.glance and session.glance.was_used:
            listed.append(_overview(session, session.glance, directory))
            if len(listed) == limit:
                break
    others = {key: session for key, session in index.known.items() if agent and session.agent != agent}
    if changed or len(others) + len(known) != len(index.known):
        Index(known=others | known).save()
    return listed


def _known(found: list[Stored], index: Index, warn: Warn) -> Iterator[tuple[str, Known]]:
    for stored in found:
        if (session := index.known.get(stored.key)) and session.modified == stored.modified:
            yield stored.key, session
        elif log := opened(stored, warn):
            info, path = log.info, str(log.path)
            yield (
                stored.key,
                Known(stored.modified, info.agent, info.id, info.cwd, info.is_subagent, path, log.size),
            )


def _current(found: list[Stored], known: dict[str, Known]) -> list[Stored]:
    """Without subagents, and of a session with several files, the newest."""
    newest: dict[tuple[str, str], Stored] = {}
    for stored in found:
        if (session := known.get(stored.key)) and not session.is_subagent:
            newest.setdefault((session.agent, session.id), stored)
    return list(newest.values())


def _redactor() -> "Redactor":
    """Knows what any handoff has found, since a title may hold a secret without its label."""
    # A listing of sessions that were all seen before does not wait for the imports here and below.
    from dsh_handoff.redaction import local_redactor
    from dsh_handoff.store.fingerprints import inherit_all_secrets
    from dsh_handoff.store.store import Store

    redactor = local_redactor()
    with suppress(HandoffError):  # A damaged store hides no session.
        inherit_all_secrets(Store.default(), redactor)
    return redactor


def _glance(log: Log, redactor: "Redactor") -> Glance:
    from dsh_handoff.config import Config
    from dsh_handoff.pipeline.boundary import learning
    from dsh_handoff.pipeline.pressure import Gauge

    gauge, title, opening = Gauge(), "", ""
    redactor.names.set_project(log.info.cwd or "")
    for event in learning(log.sample(), redactor):
        gauge.add(event)
        if isinstance(event, events.Titled):
            title = event.title
        elif isinstance(event, events.UserSaid | events.AssistantSaid):
            opening = opening or event.text
    reading = gauge.reading(Config())
    # Redacted before it is cut, which could leave part of a secret that no rule knows.
    (title,) = redactor.redact_all([title or opening])
    return Glance(
        was_used(log), " ".join(title.split())[:_TITLE_CHARS], reading.context_tokens, reading.level
    )


def _overview(session: Known, glance: Glance, directory: Path) -> Overview:
    return Overview(
        session.id,
        session.agent,
        glance.title,
        session.cwd,
        is_directory(session.cwd, directory),
        Path(session.path),
        datetime.fromtimestamp(int(session.modified)).astimezone(),
        session.size,
        glance.context_tokens,
        glance.pressure,
    )
