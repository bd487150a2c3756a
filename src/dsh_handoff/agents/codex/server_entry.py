"""Our MCP server's table in Codex's config.toml. All else in the file keeps its comments and layout."""

import tomllib
from itertools import takewhile
from typing import Any

import tomlkit
from tomlkit.items import Table

from dsh_handoff.agents.json_text import part
from dsh_handoff.agents.protocol import SERVER
from dsh_handoff.sessions import calls

# Codex starts a server with almost no environment.
_PASSED_ON = ["DSH_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "KF_RULE_CACHE_DIR"]


def with_server(text: str, argv: list[str] | None) -> str:
    """The config with our table at its end, or given None, without. Raises ValueError if that is unsafe."""
    before = tomllib.loads(text)  # Its errors, unlike tomlkit's, quote nothing from the file.
    current = calls.member(part(before, "mcp_servers", dict), SERVER)
    if argv and [current.get("command"), *calls.items(current, "args")] == argv:
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    edited = _without_table(text, newline) if _has_server(before) else text
    if argv:
        table = {"command": argv[0], "args": argv[1:], "env_vars": _PASSED_ON}
        ours = tomlkit.dumps({"mcp_servers": {SERVER: table}}).replace("\n", newline)
        edited = f"{edited}{newline}{ours}" if edited else ours
    after = tomllib.loads(edited)
    if _without_server(after) != _without_server(before) or bool(argv) != _has_server(after):
        raise ValueError(f"`mcp_servers.{SERVER}` is not written as a table of its own; remove it by hand")
    return edited


def _without_table(text: str, newline: str) -> str:
    """Takes out our table, any below it that Codex added, and the line break that was put before it."""
    document = tomlkit.parse(text)
    for key, servers in document.body:
        if key and key.key == "mcp_servers" and isinstance(servers, Table):
            for index, (name, table) in enumerate(servers.value.body):
                if name and name.key == SERVER and isinstance(table, Table):
                    servers.value.body[index] = (None, tomlkit.ws(_closing_comments(table)))
    edited = document.as_string()
    return edited.removesuffix(newline) if text.startswith(edited) else edited


def _closing_comments(table: Table) -> str:
    """The comments after a table's last key, which people write about what follows."""
    lines = reversed(table.as_string().splitlines(keepends=True))
    return "".join(reversed(list(takewhile(lambda line: line.strip()[:1] in ("", "#"), lines)))).lstrip()


def _has_server(config: dict[str, Any]) -> bool:
    return SERVER in calls.member(config, "mcp_servers")


def _without_server(config: dict[str, Any]) -> dict[str, Any]:
    servers = calls.member(config, "mcp_servers")
    return config | {"mcp_servers": {name: entry for name, entry in servers.items() if name != SERVER}}
