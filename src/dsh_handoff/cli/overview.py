"""Stored sessions as `sessions` lists them, at a cost that does not depend on the length of their logs."""

from datetime import datetime
from itertools import islice
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dsh_handoff.agents.find import is_directory, stored_sessions, was_used
from dsh_handoff.agents.protocol import Log
from dsh_handoff.config import Config
from dsh_handoff.pipeline.pressure import Gauge, Level
from dsh_handoff.redaction import local_redactor
from dsh_handoff.sessions import events

_TITLE_CHARS = 100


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
    pressure: Level

    @property
    def short_id(self) -> str:
        """Its end, since some agents' ids begin with the time."""
        return self.id[-8:]


def recent_sessions(directory: Path, agent: str | None, limit: int) -> list[Overview]:
    logs = [log for log in stored_sessions() if agent in (None, log.info.agent)]
    logs.sort(key=lambda log: not is_directory(log.info.cwd, directory))
    found = [_overview(log, directory) for log in islice(filter(was_used, logs), limit)]
    # Redacted before they are cut, which could leave part of a secret that no rule knows.
    titles = local_redactor().redact_all([overview.title for overview in found])
    return [
        replace(overview, title=" ".join(title.split())[:_TITLE_CHARS])
        for overview, title in zip(found, titles, strict=True)
    ]


def _overview(log: Log, directory: Path) -> Overview:
    gauge, title, opening = Gauge(), "", ""
    for event in log.sample():
        gauge.add(event)
        if isinstance(event, events.Titled):
            title = event.title
        elif isinstance(event, events.UserSaid | events.AssistantSaid):
            opening = opening or event.text
    reading = gauge.reading(Config())
    return Overview(
        log.info.id,
        log.info.agent,
        title or opening,
        log.info.cwd,
        is_directory(log.info.cwd, directory),
        log.path,
        datetime.fromtimestamp(int(log.modified)).astimezone(),
        log.size,
        reading.context_tokens,
        reading.level,
    )
