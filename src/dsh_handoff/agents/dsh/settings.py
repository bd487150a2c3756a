"""The settings that a stored DSH session ended with."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from dsh_handoff.agents.dsh.shapes import Envelope
from dsh_handoff.sessions.records import DAMAGE, decode

_SETTING_TYPES = (
    "agent-preset/selected",
    "approval/policy",
    "model/selection",
    "permission/preset",
    "plan/mode",
    "sandbox/mode",
)


def last_settings(records: Iterable[bytes]) -> dict[str, dict[str, Any]]:
    """The data of the last event of each type that holds a setting."""
    found = {}
    for record in records:
        with suppress(*DAMAGE):  # Reading the events reports it.
            envelope = decode(record, Envelope)
            if envelope.type in _SETTING_TYPES:
                found[envelope.type] = decode(envelope.data, dict[str, Any])
    return found
