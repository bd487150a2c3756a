"""How free a session of Claude Code was, and how to start one that is no freer."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from dsh_handoff.agents.claude import shapes
from dsh_handoff.agents.json_text import settings_in
from dsh_handoff.agents.protocol import Asks, Restriction, told_to_ask
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.records import DAMAGE, decode

_AFTER_NOTE = {"plan_mode": "plan", "plan_mode_reentry": "plan", "plan_mode_exit": "default"}
_ASKS: dict[str, Asks] = {
    "bypassPermissions": "never",
    "auto": "beyond_workspace",
    "acceptEdits": "beyond_workspace",
    "plan": "beyond_workspace",
}
# A rule for every use of a tool that changes things: "Bash", or "Edit(*)"
_BLANKET_RULE = lazy_pattern(r"(Bash|PowerShell|Edit|Write|NotebookEdit)(?:\(:?\*\))?")


def home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def restriction(records: Iterable[bytes]) -> Restriction:
    mode, was_told = "default", False
    for line in records:
        if b'"permissionMode"' in line or b'"plan_mode' in line:
            was_told |= told_to_ask(line) != "never"
            with suppress(*DAMAGE):  # Reading the events reports it.
                mode = _mode_after(decode(line, shapes.Record), mode)
    # Whoever may run any command can do anything. Only the user's own file is believed in that.
    is_free = not was_told and "Bash" in _blanket_rules(_settings(None))
    return Restriction(plan_mode=mode == "plan", asks="never" if is_free else _ASKS.get(mode, "always"))


def arguments(restriction: Restriction) -> list[str]:
    """Plan mode is the only one in which it changes nothing. No mode is wider than the one that is set."""
    if not restriction.forbids_changes and restriction.asks == "never":
        return []
    settings = _settings(Path.cwd())
    chosen = next(filter(None, (calls.string(each, "defaultMode") for each in settings)), "auto")
    if restriction.forbids_changes or chosen == "plan":
        mode = "plan"
    else:
        mode = "acceptEdits" if restriction.asks != "always" and chosen in _ASKS else "default"
    # A rule to ask wins over one that allows.
    overridden = {"permissions": {"ask": _blanket_rules(settings)}}
    asking = restriction.asks != "never" and overridden["permissions"]["ask"]
    return ["--permission-mode", mode, *(["--settings", json.dumps(overridden)] if asking else [])]


def _mode_after(record: shapes.Record, before: str) -> str:
    if record.is_sidechain:
        return before
    if record.permission_mode:
        return str(record.permission_mode)
    is_past = record.attachment.type == "plan_mode_exit" and before != "plan"
    return before if is_past else _AFTER_NOTE.get(record.attachment.type, before)


def _settings(project: Path | None) -> list[dict[str, Any]]:
    """The permissions in each file. The one that wins comes first."""
    names = ("settings.local.json", "settings.json")
    paths = [*(project / ".claude" / name for name in names if project), home() / "settings.json"]
    return [calls.member(settings_in(path), "permissions") for path in paths]


def _blanket_rules(settings: list[dict[str, Any]]) -> list[str]:
    rules = (_BLANKET_RULE.fullmatch(str(rule)) for each in settings for rule in calls.items(each, "allow"))
    return sorted({rule[1] for rule in rules if rule})
