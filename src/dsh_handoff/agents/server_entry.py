"""Our MCP server's entry, in the JSON settings of any agent."""

from typing import Any

from dsh_handoff.agents.json_text import part
from dsh_handoff.agents.protocol import SERVER, Commands


def set_server(settings: dict[str, Any], commands: Commands | None, **more: Any) -> None:
    """Adds, updates or removes the entry in its usual shape, with `more` keys that the agent needs."""
    argv = commands.server if commands else None
    entry = {"command": argv[0], "args": argv[1:]} if argv else None
    set_entry(part(settings, "mcpServers", dict), entry, more)


def set_entry(servers: dict[str, Any], command: dict[str, Any] | None, defaults: dict[str, Any]) -> None:
    """What the user changed in the entry stays, but for its command."""
    if command:
        servers[SERVER] = defaults | part(servers, SERVER, dict) | command
    else:
        servers.pop(SERVER, None)
