"""The settings of a DSH session that is opened from a stored log."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from dsh_handoff.agents.protocol import Log
from dsh_handoff.store.journal import Permissions, Settings

_READ_ONLY = Permissions("read-only", "ask", "read-only")


def offered_settings(log: Log, directory: Path, title: str) -> Settings:
    """A session of this DSH keeps its settings. A log from elsewhere can narrow the defaults, never widen."""
    inherited = msgspec.convert(log.host_settings() | {"cwd": str(directory), "title": title}, Settings)
    restriction = log.restriction()
    permissions = inherited.permissions or (_READ_ONLY if restriction.read_only else None)
    return replace(inherited, permissions=permissions, plan_mode=restriction.plan_mode)
