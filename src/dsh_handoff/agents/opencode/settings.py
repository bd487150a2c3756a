"""OpenCode's own settings. Its log names neither its permissions nor the commands that the user typed."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dsh_handoff.agents.json_text import settings_in
from dsh_handoff.agents.protocol import Asks, Restriction
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.records import decode_or_none

_VARIABLE = "OPENCODE_PERMISSION"
_TO_ASK_FOR: dict[Asks, tuple[str, ...]] = {
    "never": (),
    "beyond_workspace": ("bash", "external_directory"),
    "always": ("bash", "external_directory", "edit"),
}


def folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser() / "opencode"


def config_folders(directory: str | None) -> list[Path]:
    """The user's, then those of the project from its top down, so that a later one wins."""
    places = [*reversed(Path(directory).parents), Path(directory)] if directory else []
    return [folder("XDG_CONFIG_HOME", "~/.config"), *(place / ".opencode" for place in places)]


def configs(directory: str | None) -> Iterator[dict[str, Any]]:
    own, *of_the_project = config_folders(directory)
    for place in (own, *(each for inner in of_the_project for each in (inner.parent, inner))):
        yield from (settings_in(place / name) for name in ("opencode.json", "opencode.jsonc"))


def asks_in(directory: str | None, agent: str) -> Asks:
    """What its settings make an agent ask for. By default it runs any command."""
    rules = _rules(directory, agent)

    def is_free(tool: str) -> bool:
        return _patterns(rules, tool).get("*") in (None, "allow")

    return "always" if not is_free("edit") else "never" if is_free("bash") else "beyond_workspace"


def environment(restriction: Restriction) -> dict[str, str]:
    """Rules that ask, and keep the user's for single commands and paths. The plan agent needs them too."""
    tools = _TO_ASK_FOR["beyond_workspace" if restriction.forbids_changes else restriction.asks]
    rules, asking = _rules(str(Path.cwd()), ""), {}
    for tool in tools:
        patterns = _patterns(rules, tool)
        general = "deny" if patterns.pop("*", "") == "deny" else "ask"
        asking[tool] = {"*": general} | patterns
    return {_VARIABLE: json.dumps(_from_the_environment() | asking)} if asking else {}


def _rules(directory: str | None, agent: str) -> dict[str, Any]:
    found = list(configs(directory))
    of_the_agent = (calls.member(calls.member(config, "agent"), agent).get("permission") for config in found)
    rules: dict[str, Any] = {}
    for given in (*(config.get("permission") for config in found), _from_the_environment(), *of_the_agent):
        rules |= _as_patterns(given)
    return rules


def _patterns(rules: dict[str, Any], tool: str) -> dict[str, Any]:
    return _as_patterns(rules.get("*")) | _as_patterns(rules.get(tool))


def _as_patterns(rule: Any) -> dict[str, Any]:
    """A rule is one action for all, or one for each pattern."""
    return {"*": rule} if isinstance(rule, str) else rule if isinstance(rule, dict) else {}


def _from_the_environment() -> dict[str, Any]:
    return decode_or_none(os.environ.get(_VARIABLE, ""), dict) or {}
