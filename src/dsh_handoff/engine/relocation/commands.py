"""The tool and the commands that take a session to another workspace."""

import threading
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.engine.entry_points import Invocation, Subcommand, Tool, ToolAnswer, ToolCall
from dsh_handoff.engine.handoff.request import Request
from dsh_handoff.engine.relocation.briefing import ID_CHANGED
from dsh_handoff.engine.relocation.relocate import (
    Destination,
    Mode,
    recover_relocation,
    relocate,
    relocate_now,
)
from dsh_handoff.engine.services import Services
from dsh_handoff.phrase import Phrase
from dsh_handoff.store.relocations import History

_REPORTS = {
    "created": Phrase(
        "Copied to {workspace} as {session}. Document: {path}",
        "已复制到 {workspace}，新会话是 {session}。文档：{path}",
    ),
    "reused": Phrase(
        "Already in {workspace} as {session}. Document: {path}",
        "此前已交接到 {workspace}，会话是 {session}。文档：{path}",
    ),
    "queued": Phrase(
        "This session moves to {workspace} as soon as no turn is running.",
        "没有回合在运行时，本会话即迁移到 {workspace}。",
    ),
}


class RelocationArguments(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    target: Annotated[str, Meta(description="Absolute or ~ path, workspace id or workspace title.")]
    summary: Annotated[str, Meta(description="Goal, decisions, what is done, what is next, key files.")]
    title: str | None = None
    start_turn: Annotated[bool | None, Meta(description="Start working there at once.")] = None
    mode: Annotated[
        Mode | None, Meta(description="Default copy. move takes this session there when the turn ends.")
    ] = None
    history: Annotated[History | None, Meta(description="Default full. summary copies only the brief.")] = (
        None
    )

    def __post_init__(self) -> None:
        if not self.summary.strip():
            raise ValueError("`summary` is empty")


def _handoff_session(services: Services, call: ToolCall, arguments: RelocationArguments) -> ToolAnswer:
    narrative = Narrative(summary=arguments.summary)
    request = Request(session_id=call.session_id, narrative=narrative, by="model", call=call.call)
    to = Destination(
        target=arguments.target,
        mode=arguments.mode or "copy",
        history=arguments.history or "full",
        title=(arguments.title or "").strip(),
        start_turn=bool(arguments.start_turn),
    )
    return ToolAnswer(relocate(services, request, to))


def _command(mode: Mode, call: Invocation) -> str:
    to = Destination(target=call.argument, mode=mode)
    outcome = relocate_now(call.services, call.session_id, to)
    facts = {"workspace": outcome.workspace, "session": outcome.session_id, "path": outcome.handoff_path}
    lines = [_REPORTS[outcome.status](call.language, **facts)]
    if outcome.note:
        lines.append(ID_CHANGED(call.language, **facts))
    return "\n".join(lines)


TOOLS: tuple[Tool, ...] = (
    Tool(
        "handoff_session",
        "Copy or move this session, with its history and a brief, to another workspace. Only when the user "
        "asks. Not for subagents.",
        RelocationArguments,
        {"type": "object"},
        _handoff_session,
    ),
)
SUBCOMMANDS: tuple[Subcommand, ...] = (
    Subcommand(
        "copy <target>",
        Phrase("copy this session to another workspace", "把本会话复制到另一个工作区"),
        partial(_command, "copy"),
        "copy",
    ),
    Subcommand(
        "move <target>",
        Phrase("move this session to another workspace", "把本会话迁移到另一个工作区"),
        partial(_command, "move"),
        "move",
    ),
)


def recover(services: Services) -> None:
    """Runs once when the engine starts. A move may wait for a turn, so each has its own thread."""
    for handoff in (found for found in services.store.handoffs() if found.is_unfinished_relocation):
        threading.Thread(target=recover_relocation, args=(services, handoff), daemon=True).start()
