"""The tools that the model sees. Their text is in every request, so each byte has to earn its place."""

from itertools import chain

from dsh_handoff.engine.compaction.pointers import recall_from_note
from dsh_handoff.engine.entry_points import Tool, ToolAnswer, ToolCall
from dsh_handoff.engine.handoff.hand_off import hand_off
from dsh_handoff.engine.handoff.request import Request
from dsh_handoff.engine.relocation import commands as relocation_commands
from dsh_handoff.engine.services import Services
from dsh_handoff.errors import BadInput
from dsh_handoff.pipeline.arguments import HandoffArguments, parse_arguments
from dsh_handoff.recall.present import RecallArguments, recall
from dsh_handoff.recall.search import stored_chunks
from dsh_handoff.store.passages import chunks_for_refs


def _session_handoff(services: Services, call: ToolCall, arguments: HandoffArguments) -> ToolAnswer:
    request = Request(
        session_id=call.session_id,
        narrative=arguments.narrative(),
        by="model",
        preset=arguments.agent_preset or None,
        force_new=bool(arguments.force_new),
        call=call.call,
        more_calls_follow=call.more_calls_follow,
    )
    result = hand_off(services, request)
    # After a brief that was not sent, the model has a choice to make.
    undecided = result.status == "reused" and bool(result.note)
    return ToolAnswer(result, services.config.conclude_turn and not undecided)


def _handoff_recall(services: Services, call: ToolCall, arguments: RecallArguments) -> ToolAnswer:
    with services.digest(call.session_id) as digest:
        chunks_of = chunks_for_refs if arguments.ref else stored_chunks
        earlier = chunks_of(services.store, services.store.chain(digest.received))
        try:
            text = recall(chain(digest.transcript(), earlier), arguments)
        except BadInput:
            if not (text := recall_from_note(services, call.session_id, arguments)):
                raise
        # A secret that this session gave away may stand, unrecognised, in an earlier one.
        return ToolAnswer(digest.redactor.sweep(text))


TOOLS = (
    # The policy stands here because the `minimal` preset drops a plugin's system prompt.
    Tool(
        "session_handoff",
        "Continue this work in a fresh session, and end this turn. Call it when the user asks; otherwise "
        "only when the latest <session-pressure> level is recommended or urgent, work remains, and you are "
        "at a durable checkpoint (edits saved, nothing half done). The user's messages, changed files, "
        "commands and todos are passed on for you: write what only you know. Not for subagents.",
        HandoffArguments,
        {"type": "object"},
        _session_handoff,
    ),
    Tool(
        "handoff_recall",
        "Search earlier sessions of this work, and history compacted away, before you redo work or say that "
        "you cannot know. Give `query` (words or exact text), or a `ref` from a brief or a result.",
        RecallArguments,
        {"type": "string"},
        _handoff_recall,
    ),
    *relocation_commands.TOOLS,
)


def run_tool(services: Services, call: ToolCall) -> ToolAnswer:
    tool = next(tool for tool in TOOLS if tool.name == call.name)
    return tool.run(services, call, parse_arguments(call.arguments, tool.arguments))
