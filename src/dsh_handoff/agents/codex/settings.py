"""How far a Codex session was restricted when it ended, and how to start one that is no freer."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from dsh_handoff.agents.protocol import Asks, Restriction, told_to_ask
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.records import DAMAGE, decode

_THE_USER_DECIDES = ("--config", "approvals_reviewer=user")  # Else a model may approve in their place.


def restriction(records: Iterable[bytes]) -> Restriction:
    """From the last turn's settings, or from those that the user chose after it."""
    settings: dict[str, Any] = {}
    was_told_to_ask = False
    for line in records:
        was_told_to_ask = was_told_to_ask or told_to_ask(line) == "always"
        if b'"turn_context"' in line or b'"thread_settings"' in line:
            with suppress(*DAMAGE):  # Reading the events reports it.
                record = decode(line, dict[str, Any])
                payload = calls.member(record, "payload")
                is_turn = record.get("type") == "turn_context"
                settings = payload if is_turn else calls.member(payload, "thread_settings") or settings
    mode = calls.string(calls.member(settings, "collaboration_mode"), "mode")
    if was_told_to_ask and _is_read_only(settings) and settings.get("approval_policy") == "on-request":
        return Restriction(plan_mode=mode == "plan", asks="always")  # As `arguments` started it.
    return Restriction(read_only=_is_read_only(settings), plan_mode=mode == "plan", asks=_asks(settings))


def arguments(restriction: Restriction, home: Path) -> list[str]:
    """It has no argument for plan mode, nor for asking before each change, so the sandbox stands in."""
    if restriction.forbids_changes:
        return ["--sandbox", "read-only", *_THE_USER_DECIDES]
    if restriction.asks == "never":
        return []
    configs = (home / "config.toml", Path(".codex/config.toml"))
    is_strict = restriction.asks == "always" or any(map(_sets_read_only, configs))
    sandbox = "read-only" if is_strict else "workspace-write"
    return ["--sandbox", sandbox, "--ask-for-approval", "on-request", *_THE_USER_DECIDES]


def _sets_read_only(config: Path) -> bool:
    import tomllib

    with suppress(OSError, ValueError):
        chosen = tomllib.loads(config.read_text("utf-8-sig")) if config.is_file() else {}
        return "read-only" in calls.string(chosen, "sandbox_mode", "default_permissions")
    return False


def _asks(settings: dict[str, Any]) -> Asks:
    if settings.get("approval_policy") == "untrusted":
        return "always"
    sandbox = calls.string(calls.member(settings, "sandbox_policy"), "type", "mode")
    profile = calls.member(settings, "permission_profile")
    is_open = (
        profile.get("type") == "disabled"
        or calls.member(profile, "file_system").get("type") == "unrestricted"
    )
    return "never" if sandbox == "danger-full-access" or (is_open and not sandbox) else "beyond_workspace"


def _is_read_only(settings: dict[str, Any]) -> bool:
    if sandbox := calls.string(calls.member(settings, "sandbox_policy"), "type", "mode"):
        return sandbox == "read-only"
    files = calls.member(calls.member(settings, "permission_profile"), "file_system")
    access = {calls.string(entry, "access") for entry in calls.items(files, "entries")}
    return files.get("type") == "restricted" and "write" not in access
