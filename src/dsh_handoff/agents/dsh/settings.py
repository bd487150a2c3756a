"""The settings that a stored DSH session ended with."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from dsh_handoff.agents.dsh.shapes import Envelope
from dsh_handoff.agents.protocol import Restriction
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.records import DAMAGE, decode

Logged = dict[str, dict[str, Any]]

_SETTING_TYPES = (
    "agent-preset/selected",
    "approval/policy",
    "model/selection",
    "permission/preset",
    "plan/mode",
    "sandbox/mode",
)


def last_settings(records: Iterable[bytes]) -> Logged:
    """The data of the last event of each type that holds a setting."""
    found = {}
    for record in records:
        with suppress(*DAMAGE):  # Reading the events reports it.
            envelope = decode(record, Envelope)
            if envelope.type in _SETTING_TYPES:
                found[envelope.type] = decode(envelope.data, dict[str, Any])
    return found


def restriction(logged: Logged) -> Restriction:
    sandbox = calls.string(logged.get("sandbox/mode"), "mode")
    is_reviewed = calls.string(logged.get("permission/preset"), "preset") == "auto"
    return Restriction(
        read_only=sandbox == "read-only",
        plan_mode=logged.get("plan/mode", {}).get("active") is True,
        asks="never" if sandbox == "danger-full-access" and not is_reviewed else "beyond_workspace",
    )


def inherited(logged: Logged, first_preset: str | None) -> dict[str, Any]:
    """The preset, the model and the permissions, as the journal's JSON."""

    def value(event_type: str, key: str) -> str:
        return calls.string(logged.get(event_type), key)

    model = {
        "provider": value("model/selection", "provider"),
        "model": value("model/selection", "model"),
        "reasoningEffort": value("model/selection", "reasoningEffort") or None,
    }
    permissions = {
        "sandbox": value("sandbox/mode", "mode"),
        "approval": value("approval/policy", "policy") or "ask",
        "preset": value("permission/preset", "preset") or "custom",
    }
    return {
        "preset": value("agent-preset/selected", "agentPreset") or first_preset,
        "model": model if model["model"] else None,
        "permissions": permissions if permissions["sandbox"] else None,
    }
