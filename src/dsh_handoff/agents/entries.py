"""Our entries in the agents' settings. Each function removes them when given None."""

import json
import re
import tomllib
from typing import Any, TypeVar

from dsh_handoff.sessions import calls

SERVER = "dsh-handoff"
T = TypeVar("T")

_OUR_HOOK = "-m dsh_handoff hook"
# Our table and any below it that Codex added, each with the line break that was put before it. Comments
# after the last key belong to what follows.
_OUR_TABLES = re.compile(
    rf'(?:\r?\n)?^\[mcp_servers\."?{SERVER}"?(?:\.[^\]\n]+)?\].*\n'
    r"(?:(?:[ \t]*(?:#.*|\r)?\n)*[ \t]*[^\[#\s].*\n?)*",
    re.MULTILINE,
)
# Codex starts a server with almost no environment.
_PASSED_ON = ["DSH_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "KF_RULE_CACHE_DIR"]


def set_hook(settings: dict[str, Any], command: str | None) -> None:
    """Ours is added last and updated in place, since Codex records its trust in a hook by position."""
    hooks = _part(settings, "hooks", dict)
    groups = _part(hooks, "SessionStart", list)
    ours = [(group, hook) for group in groups for hook in calls.items(group, "hooks") if _is_ours(hook)]
    if command and not ours:
        groups.append({"matcher": "compact", "hooks": [{"type": "command", "command": command}]})
    elif not ours:
        return
    for group, hook in ours:
        if command:
            hook["command"] = command
        else:
            group["hooks"].remove(hook)
            if not group["hooks"]:
                groups.remove(group)
    _put(hooks, "SessionStart", groups)
    _put(settings, "hooks", hooks)


def set_claude_server(state: dict[str, Any], argv: list[str] | None) -> None:
    servers = _part(state, "mcpServers", dict)
    if argv:
        servers[SERVER] = servers.get(SERVER, {}) | {"type": "stdio", "command": argv[0], "args": argv[1:]}
    elif servers.pop(SERVER, None) is None:
        return
    _put(state, "mcpServers", servers)


def with_codex_server(text: str, argv: list[str] | None) -> str:
    """Edits the text, so that comments and layout survive, and parses the result to prove it right."""
    before = tomllib.loads(text)
    current = calls.member(_part(before, "mcp_servers", dict), SERVER)
    if argv and [current.get("command"), *calls.items(current, "args")] == argv:
        return text
    edited = _OUR_TABLES.sub(lambda found: "\n" if _joins_lines(text, found) else "", text)
    if argv:
        table = {"command": argv[0], "args": argv[1:], "env_vars": _PASSED_ON}
        keys = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items())
        lines = [*([""] if edited else []), f"[mcp_servers.{SERVER}]", *keys, ""]
        edited += ("\r\n" if "\r\n" in text else "\n").join(lines)
    after = tomllib.loads(edited)
    if _without_server(after) != _without_server(before) or bool(argv) != _has_server(after):
        raise ValueError(f"`mcp_servers.{SERVER}` is not written as a table of its own; remove it by hand")
    return edited


def _joins_lines(text: str, removed: re.Match[str]) -> bool:
    return text[: removed.start()][-1:] not in ("", "\n") and removed.end() < len(text)


def _has_server(config: dict[str, Any]) -> bool:
    return SERVER in calls.member(config, "mcp_servers")


def _without_server(config: dict[str, Any]) -> dict[str, Any]:
    servers = calls.member(config, "mcp_servers")
    return config | {"mcp_servers": {name: entry for name, entry in servers.items() if name != SERVER}}


def _is_ours(hook: Any) -> bool:
    return calls.string(hook, "command").endswith(_OUR_HOOK)


def _part(parent: dict[str, Any], key: str, shape: type[T]) -> T:
    value = parent.get(key, shape())
    if not isinstance(value, shape):
        raise ValueError(f"`{key}` has an unexpected shape")
    return value


def _put(parent: dict[str, Any], key: str, value: object) -> None:
    if value:
        parent[key] = value
    else:
        parent.pop(key, None)
