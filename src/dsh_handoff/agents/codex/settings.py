"""How far a Codex session was restricted when it ended."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from dsh_handoff.agents.protocol import Restriction
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.records import DAMAGE, decode


def restriction(records: Iterable[bytes]) -> Restriction:
    """From the last turn's settings, or from those that the user chose after it."""
    settings: dict[str, Any] = {}
    for line in records:
        if b'"turn_context"' in line or b'"thread_settings"' in line:
            with suppress(*DAMAGE):  # Reading the events reports it.
                record = decode(line, dict[str, Any])
                payload = calls.member(record, "payload")
                is_turn = record.get("type") == "turn_context"
                settings = payload if is_turn else calls.member(payload, "thread_settings") or settings
    mode = calls.string(calls.member(settings, "collaboration_mode"), "mode")
    return Restriction(read_only=_is_read_only(settings), plan_mode=mode == "plan")


def _is_read_only(settings: dict[str, Any]) -> bool:
    if sandbox := calls.string(calls.member(settings, "sandbox_policy"), "type", "mode"):
        return sandbox == "read-only"
    files = calls.member(calls.member(settings, "permission_profile"), "file_system")
    access = {calls.string(entry, "access") for entry in calls.items(files, "entries")}
    return files.get("type") == "restricted" and "write" not in access
