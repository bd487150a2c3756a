"""The agents that we know. Each is the folder of that name, whose `agent.py` defines `AGENT`.

Every CLI command imports this module, so an agent's own code is loaded only when it is needed.
"""

import importlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dsh_handoff.errors import BadInput

if TYPE_CHECKING:
    from dsh_handoff.agents.protocol import Agent

TITLES = {
    "dsh": "DSH",
    "claude": "Claude Code",
    "codex": "Codex",
    "opencode": "OpenCode",
    "pi": "pi",
    "qwen": "Qwen Code",
    "copilot": "Copilot CLI",
}
# The first is the host, which has the plugin. The others get the MCP server and the hook.
HOST, *GUESTS = TITLES


def agent_named(name: str) -> "Agent":
    if name not in TITLES:
        raise BadInput(f"There is no agent named '{name}'. Use one of: {', '.join(TITLES)}.")
    agent: Agent = importlib.import_module(f"{__package__}.{name}.agent").AGENT
    return agent


def all_agents() -> Iterator["Agent"]:
    return map(agent_named, TITLES)


def title_of(name: str) -> str:
    """The name that people use. A stored record may name an agent that only a later version knows."""
    return TITLES.get(name, name)


def all_titles() -> str:
    """For a message, such as "DSH, Claude Code or Codex"."""
    *first, last = TITLES.values()
    return f"{', '.join(first)} or {last}"
