"""Handoffs and recall for other agents, over MCP. Every tool sees one project only."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import anyio
import msgspec
from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from dsh_handoff import __version__
from dsh_handoff.agents.find import calling_session
from dsh_handoff.agents.registry import all_agents
from dsh_handoff.cli.reading_limits import part_of
from dsh_handoff.config import Config
from dsh_handoff.errors import BadInput, HandoffError
from dsh_handoff.pipeline import from_log
from dsh_handoff.pipeline.archive import chosen, handoffs_in
from dsh_handoff.pipeline.arguments import NarrativeArguments, parse_arguments
from dsh_handoff.recall.present import RecallArguments, recall
from dsh_handoff.recall.search import stored_chunks
from dsh_handoff.sessions.marker import LOAD_TOOL
from dsh_handoff.store.passages import chunks_for_refs
from dsh_handoff.store.store import Store


class _Request(NamedTuple):
    project: Path
    meta: Mapping[str, Any]
    client: str  # The name that the agent gave.


class _LoadArguments(msgspec.Struct, forbid_unknown_fields=True):
    id: str = ""
    part: int = 1


def _create(request: _Request, arguments: NarrativeArguments) -> str:
    log = calling_session(request.project, request.meta, "handoff_create")
    created = from_log.create(
        Store.default(), Config(), log, request.project, narrative=arguments.narrative()
    )
    return (
        f"Handoff {created.id} of session {created.session} is written: {created.handoff_path}\n"
        f"Tell the user that a new session in this directory takes over by calling `{LOAD_TOOL}`."
    )


def _load(request: _Request, arguments: _LoadArguments) -> str:
    store = Store.default()
    handoff_id = chosen(store, handoffs_in(store, request.project), arguments.id).id
    known = (
        a.limits for a in all_agents() if a.mcp_client and f"{request.client}-".startswith(f"{a.mcp_client}-")
    )
    return part_of(store.brief(handoff_id), handoff_id, arguments.part, next(known, None))


def _recall(request: _Request, arguments: RecallArguments) -> str:
    store = Store.default()
    chunks_of = chunks_for_refs if arguments.ref else stored_chunks
    return recall(chunks_of(store, handoffs_in(store, request.project)), arguments)


class _Tool(NamedTuple):
    run: Callable[[_Request, Any], str]
    arguments: type
    read_only: bool
    description: str


_TOOLS = {
    "handoff_create": _Tool(
        _create,
        NarrativeArguments,
        False,
        "Write a handoff of this session, for a fresh session or another agent. The user's words, changed "
        "files, commands and todos are added from the log, so give what it cannot tell: the state "
        "(`summary`), the next step (`nextPrompt`), and decisions with their reasons.",
    ),
    LOAD_TOOL: _Tool(
        _load,
        _LoadArguments,
        True,
        "Take over earlier work: returns this project's newest handoff brief, or the one with `id`. "
        "A long one says which `part` to ask for next.",
    ),
    "handoff_recall": _Tool(
        _recall,
        RecallArguments,
        True,
        "Search the transcripts of this project's earlier sessions with `query`, or read the passage that "
        "a `ref` from a brief or an earlier result points to.",
    ),
}


def serve(project: Path) -> None:
    async def list_tools(_context: object, _parameters: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(name, tool) for name, tool in _TOOLS.items()])

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        hello = context.session.client_params
        request = _Request(project, dict(call.meta or {}), hello.client_info.name if hello else "")
        try:
            text, failed = await anyio.to_thread.run_sync(_answer, request, call), False
        except (HandoffError, OSError) as error:
            text, failed = str(error), True
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    async def run() -> None:
        server = Server("dsh-handoff", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)


def _answer(request: _Request, call: types.CallToolRequestParams) -> str:
    tool = _TOOLS.get(call.name)
    if tool is None:
        raise BadInput(f"There is no such tool. These exist: {', '.join(_TOOLS)}.")
    arguments: Any = parse_arguments(call.arguments or {}, tool.arguments)
    return tool.run(request, arguments)


def _described(name: str, tool: _Tool) -> types.Tool:
    _, schemas = msgspec.json.schema_components([tool.arguments])
    schema = {key: value for key, value in schemas[tool.arguments.__name__].items() if key != "title"}
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only, destructive_hint=False, open_world_hint=False
    )
    return types.Tool(name=name, description=tool.description, input_schema=schema, annotations=hints)
