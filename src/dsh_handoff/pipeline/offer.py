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
    settings = replace(inherited, plan_mode=restriction.plan_mode)
    if inherited.permissions:
        return settings
    if restriction.read_only or restriction.asks == "always":  # There, the model can ask to write.
        return replace(settings, permissions=_READ_ONLY)
    return replace(settings, without_full_access=restriction.asks != "never")
