"""Claude Code's records, turned into events."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from dsh_handoff.agents.claude import messages, rewinds, shapes, side_chains
from dsh_handoff.agents.claude.queue import Queue
from dsh_handoff.agents.claude.tools import Tools
from dsh_handoff.agents.folders import UUID
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event, SessionInfo
from dsh_handoff.sessions.records import Json, Reader, decode, timed, unknown_type

_SUMMARY = "This session is being continued from a previous conversation"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan: "
_TOOL_LOADED = "Tool loaded."  # What some versions put beside the result of a search for tools.
_TURN_ENDINGS = ("turn_duration", "stop_hook_summary")


def recognise(record: dict[str, Any], path: Path) -> SessionInfo | None:
    session, cwd = calls.string(record, "sessionId"), calls.string(record, "cwd")
    if not (session and cwd and "parentUuid" in record):
        return None
    if record.get("isSidechain") and (agent := calls.string(record, "agentId")):
        return SessionInfo("claude", agent, cwd, is_subagent=True)
    # A resumed session may open with records copied from the one before, so its file's name comes first.
    return SessionInfo("claude", path.stem if UUID.fullmatch(path.stem) else session, cwd)


class ClaudeReader(Reader):
    rewound = staticmethod(rewinds.rewound)

    def __init__(self, info: SessionInfo) -> None:
        super().__init__(info)
        self._tools = Tools(info.cwd)
        self._queue = Queue()
        self._subagents: ClaudeReader | None = None  # For the records inside progress records.
        self._decisions = side_chains.Decisions()
        self._seen: set[int] = set()
        self._step = self._branch = ""
        self._in_turn = self._named_by_user = False

    def finish(self) -> Iterator[Event]:
        yield from self._tools.unpaired()
        yield from self._unrecorded(self._queue.rest())

    def _events(self, line: Json) -> Iterator[Event]:
        record = decode(line, shapes.Record)
        if not record.uuid:
            yield from self._bookkeeping(record)
        elif self._is_new(record.uuid):  # Resuming and compacting write some records again.
            found = timed(self._conversation(record), record.timestamp)
            yield from (
                side_chains.of_one_record(found) if record.is_sidechain else self._main_chain(record, found)
            )

    def _is_new(self, key: str) -> bool:
        is_new = hash(key) not in self._seen
        self._seen.add(hash(key))
        return is_new

    def _bookkeeping(self, record: shapes.Record) -> Iterator[Event]:
        if record.type == "queue-operation":
            self._queue.changed(record)
        elif record.pr_url and self._is_new(record.pr_url):
            yield events.PullRequestLinked(record.pr_url)
        elif record.custom_title:
            self._named_by_user = True
            yield events.Titled(record.custom_title)
        elif record.ai_title and not self._named_by_user:
            yield events.Titled(record.ai_title)

    def _main_chain(self, record: shapes.Record, found: Iterable[Event]) -> Iterator[Event]:
        """Adds the branch, and lets a turn end only once: several records may say that it has."""
        if record.git_branch and record.git_branch not in (self._branch, "HEAD"):
            self._branch = record.git_branch
            yield events.BranchSeen(self._branch)
        for event in found:
            if self._in_turn or not isinstance(event, events.TurnEnded):
                yield event
            if isinstance(event, events.TurnEnded | events.Interrupted):
                self._in_turn = False

    def _conversation(self, record: shapes.Record) -> Iterator[Event]:
        if record.type == "assistant":
            yield from self._assistant(record, decode(record.message, shapes.Message))
        elif record.type == "user":
            yield from self._user(record, shapes.blocks(decode(record.message, shapes.Message).content))
        elif record.attachment.type == "queued_command":
            yield from self._joined_turn(record.attachment, record.is_sidechain)
        elif record.subtype in _TURN_ENDINGS:
            yield events.TurnEnded()
        elif record.type == "progress":
            yield from self._progress(record, decode(record.data, shapes.Progress))
        elif record.type not in ("attachment", "system"):
            yield unknown_type(self.line)

    def _progress(self, record: shapes.Record, progress: shapes.Progress) -> Iterable[Event]:
        if progress.type != "hook_progress":  # Hooks run before approval.
            self._tools.progressed(record.parent_tool_use_id or "")
        if progress.type != "agent_progress":
            return ()
        self._subagents = self._subagents or ClaudeReader(self.info)
        nested = replace(decode(progress.message, shapes.Record), is_sidechain=True, version=record.version)
        return self._decisions.among(side_chains.of_one_record(self._subagents._conversation(nested)))

    def _assistant(self, record: shapes.Record, message: shapes.Message) -> Iterator[Event]:
        content = shapes.blocks(message.content)
        if message.model == "<synthetic>":  # An API error or a quota notice, in the model's role.
            yield events.Injected("claude-code", shapes.text_of(content), is_context=True)
            yield from [events.Interrupted()] if record.is_api_error_message else ()
            return
        if not record.is_sidechain:
            self._in_turn = True
            yield from self._unrecorded(self._queue.absorbed())
        for block in content:
            if block.type == "text" and block.text.strip():
                yield events.AssistantSaid(block.text)
            elif block.type == "thinking" and block.thinking.strip():
                yield events.Reasoned(block.thinking)
            elif block.type == "tool_use":
                yield from self._tools.called(block, record.cwd or self.info.cwd)
        if (usage := message.usage) and message.id != self._step:  # One reply is logged block by block.
            self._step = message.id
            uncached = (usage.input_tokens or 0) + (usage.cache_creation_input_tokens or 0)
            yield events.ModelAnswered(uncached, usage.cache_read_input_tokens or 0, usage.output_tokens or 0)
        if message.stop_reason == "end_turn" and content and content[-1].type == "text":
            yield events.TurnEnded()

    def _user(self, record: shapes.Record, content: list[shapes.Block]) -> Iterator[Event]:
        results = [block for block in content if block.type == "tool_result"]
        said = [block for block in content if block.type != "tool_result"]
        text, origin = messages.without_context(said), messages.origin_of(record)
        if results:
            found = list(self._message(text, origin)) if any(block.text for block in said) else []
            yield from self._results(record, results, found)
        elif record.is_compact_summary or (text.startswith(_SUMMARY) and not record.origin):
            yield events.Compacted(shapes.text_of(said))
        elif record.plan_content:
            after_plan = text.partition(record.plan_content)[2]
            yield events.TurnStarted()
            yield from self._tools.plan_approved(record.plan_content, after_plan.partition(_PLAN_FEEDBACK)[2])
        elif record.is_sidechain and record.origin and record.origin.kind == messages.HUMAN:
            yield from messages.to_a_subagent(text)
        elif text:
            yield from self._prompt(text, origin, record.is_sidechain)

    def _results(
        self, record: shapes.Record, results: list[shapes.Block], beside: list[Event]
    ) -> Iterator[Event]:
        """Words in a result's own record were typed beside the "Yes" that allowed its call."""
        note = "\n".join(event.text for event in beside if isinstance(event, events.UserSaid))
        for block in results:
            is_answer = block is results[-1] and note != _TOOL_LOADED
            yield from self._tools.returned(block, record, note if is_answer else "")
        yield from (event for event in beside if not isinstance(event, events.UserSaid))

    def _prompt(self, text: str, origin: str, is_sidechain: bool) -> Iterator[Event]:
        found = list(self._message(text, origin))
        is_typed = any(isinstance(event, events.UserSaid | events.BriefReceived) for event in found)
        if not is_sidechain and not any(isinstance(event, events.Interrupted) for event in found):
            yield from self._unrecorded(self._queue.started_turn(text, is_typed))
        if is_typed:
            yield from self._tools.unpaired()
            yield events.TurnStarted()
        yield from found

    def _joined_turn(self, queued: shapes.Attachment, is_sidechain: bool) -> Iterable[Event]:
        text = messages.without_context(shapes.blocks_in(queued.prompt))
        if is_sidechain and queued.origin and queued.origin.kind == messages.HUMAN and not queued.is_meta:
            return messages.to_a_subagent(text)
        if not self._queue.joined_turn(text):
            return ()
        origin = queued.origin.kind if queued.origin else messages.UNSTATED
        if origin in (messages.HUMAN, messages.UNSTATED) and (
            queued.is_meta or queued.command_mode != "prompt"
        ):
            origin = "claude-code" if queued.is_meta else queued.command_mode
        return self._message(text, origin)

    def _unrecorded(self, texts: list[str]) -> Iterator[Event]:
        """The queue does not say who sent a message."""
        for text in texts:
            yield from self._message(
                text, "scheduled" if text in self._tools.scheduled else messages.UNSTATED
            )

    def _message(self, text: str, origin: str) -> Iterable[Event]:
        if text.startswith(messages.NOTIFICATION) and origin != messages.HUMAN:
            return self._tools.notified(text)
        return messages.message_events(text, origin)
