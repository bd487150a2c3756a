"""How free a session of Copilot CLI was, and how to start one that is no freer."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from dsh_handoff.agents.copilot.shapes import Record
from dsh_handoff.agents.json_text import settings_in
from dsh_handoff.agents.protocol import Asks, Restriction, told_to_ask
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.records import DAMAGE, decode

_ASKS: dict[str, Asks] = {
    **dict.fromkeys(("on", "allow-all"), "never"),
    **dict.fromkeys(("auto", "assisted"), "beyond_workspace"),
}
_TELLING = (b'"newMode"', b'"agentMode"', b'"session.permissions_changed"', b'"permission.requested"')
# No argument overrides the setting `defaultPermissionMode`, but a plugin's hook can ask.
_ASK_FIRST = Path(__file__).with_name("ask_first")


def restriction(records: Iterable[bytes]) -> Restriction:
    """The variable that allows all is not logged, so it is believed until the log shows otherwise."""
    mode, was_told = "", False
    asks: Asks = "never" if os.environ.get("COPILOT_ALLOW_ALL") == "true" else "always"
    for line in records:
        if not was_told and told_to_ask(line) != "never":
            asks, was_told = "always", True
        with suppress(*DAMAGE):
            if not any(key in line for key in _TELLING) or (record := decode(line, Record)).agent_id:
                continue
            data = decode(record.data, object)
            if record.type in ("session.mode_changed", "user.message"):
                mode = calls.string(data, "newMode", "agentMode") or mode
            elif record.type == "session.permissions_changed":
                asks = _ASKS.get(calls.string(data, "allowAllPermissionMode", "mode"), "always")
            elif record.type == "permission.requested" and asks == "never":
                asks = "always"
    return Restriction(plan_mode=mode == "plan", asks=asks)


def arguments(restriction: Restriction, home: Path) -> list[str]:
    if not _holds_back(restriction):
        return []
    settings = settings_in(home / "config.json") | settings_in(home / "settings.json")
    is_planning = restriction.forbids_changes or settings.get("defaultMode") == "plan"
    chosen = ["--mode", "plan" if is_planning else "interactive"]
    if restriction.read_only:
        return [*chosen, "--deny-tool=write", "--deny-tool=shell"]
    is_manual = settings.get("defaultPermissionMode", "manual") == "manual"
    return chosen if is_manual else [*chosen, f"--plugin-dir={_ASK_FIRST}"]


def environment(restriction: Restriction) -> dict[str, str]:
    """Plan mode stops only the commands that it can tell will write, so the others must be asked for."""
    off = {"COPILOT_ALLOW_ALL": "false", "COPILOT_ASSISTED_APPROVAL": "false"}
    return off if _holds_back(restriction) else {}


def _holds_back(restriction: Restriction) -> bool:
    return restriction.forbids_changes or restriction.asks != "never"
