"""Turning a session's events, as they come, into a redacted ledger and transcript."""

import tempfile
from array import array
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dsh_handoff.agents.subagents import note_typed
from dsh_handoff.brief.fold import LedgerFold
from dsh_handoff.brief.ledger import Ledger
from dsh_handoff.config import Config
from dsh_handoff.pipeline.authorship import Runs
from dsh_handoff.pipeline.boundary import redacted
from dsh_handoff.pipeline.progress import Progress
from dsh_handoff.pipeline.spills import with_spills
from dsh_handoff.pipeline.subagent_words import SubagentWords
from dsh_handoff.redaction import Redactor
from dsh_handoff.sessions import events as ev
from dsh_handoff.sessions.calls import is_recall
from dsh_handoff.store.numbering import Numbering
from dsh_handoff.store.transcript import RECALL_LABEL, StoredPassage, chunks, encode_passage

_EVENTS_PER_MEGABYTE = 2000
_IN_MEMORY_BYTES = 2**18
_COUNTED_ONLY = (ev.TurnStarted, ev.ModelAnswered, ev.WindowSet, ev.PressureNoted)


def transcript_options(config: Config) -> tuple[bool, ...]:
    """A digest made under other values of these has to be made again."""
    return config.transcript, config.transcript_tool_output, config.transcript_reasoning


class Record(Struct, frozen=True):
    """Fed before the events that one record of a log gave, so that `refs_from` can find their passages."""

    number: int


class Digest:
    """Used by one thread at a time."""

    def __init__(
        self,
        info: ev.SessionInfo,
        config: Config,
        redactor: Redactor,
        owns_spill: Callable[[Path], bool] = lambda _: False,
        stored: Iterable[StoredPassage] = (),
    ) -> None:
        """`stored` holds the passages of the session's earlier handoffs, whose refs keep their meaning."""
        self.info = info
        self.redactor = redactor
        redactor.names.set_project(info.cwd or "")
        self.title = ""
        self.task = ""  # What a subagent was sent to do.
        self.typed_to_it: list[str] = []  # What the person told a subagent.
        self.received: list[str] = []  # The handoffs whose briefs came into this session.
        self.subagents: list[str] = []
        self.spills: list[str] = []  # The files that long output was moved to.
        self.user_messages = 0
        self.progress = Progress()
        self.runs = Runs()
        self._config = config
        self._owns_spill = owns_spill
        self._numbering = Numbering(info.id, stored)
        self._fold = LedgerFold()
        self._subagent_words = SubagentWords()
        self._own_words = 0
        self._passages = 0
        self._record = -1
        self._passage_records = array("q")
        self._tool_names: dict[str, str] = {}
        # Nameless, because a secret may stand in it until a later event gives it away.
        self._spool = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._spool_error: OSError | None = None
        self._remembered_at_first_write: int | None = None

    @property
    def did_work(self) -> bool:
        return self.user_messages > 0 or self.progress.did_anything

    @property
    def is_blank(self) -> bool:
        return not self.user_messages and not self.received

    def feed(self, events: Iterable[ev.Event | Record], batch_megabytes: int = 1) -> None:
        batch: list[ev.Event | Record] = []
        chars = 0
        for event in events:
            if isinstance(event, _COUNTED_ONLY):
                self.progress.steps += isinstance(event, ev.ModelAnswered)
                continue
            if isinstance(event, ev.ToolReturned) and event.spills:
                self.spills += event.spills
                event = with_spills(event, self._owns_spill)
            batch.append(event)
            chars += len(getattr(event, "text", "") or getattr(event, "arguments", ""))
            if chars >= batch_megabytes * 2**20 or len(batch) >= batch_megabytes * _EVENTS_PER_MEGABYTE:
                self._take(batch)
                batch, chars = [], 0
        self._take(batch)

    def ledger(self) -> Ledger:
        """Redact it again before use: secrets may have been recognised since parts of it were folded."""
        ledger = self._fold.ledger()
        return replace(ledger, words=self._subagent_words.among(ledger.words))

    def note_words_to(self, subagent_id: str, texts: Sequence[str]) -> None:
        """Takes all that the person has typed to one of its subagents."""
        if texts:
            self._subagent_words.set(subagent_id, self.redactor.redact_all(texts))

    def refs_from(self, records: Container[int]) -> frozenset[str]:
        """Returns the refs of the passages that came from the records with these numbers."""
        numbered = enumerate(self._passage_records, 1)
        return frozenset(self._numbering.ref(number) for number, record in numbered if record in records)

    def has_ref(self, ref: str) -> bool:
        number = ref.partition("#")[2]
        return (
            number.isdecimal() and int(number) <= self._passages and self._numbering.ref(int(number)) == ref
        )

    def transcript(self) -> Iterator[bytes]:
        """Raises OSError if it could not be kept."""
        if self._spool_error:
            raise self._spool_error
        stale = self._remembered_at_first_write != self.redactor.remembered
        self._spool.seek(0)
        for chunk in chunks(self._spool):
            yield self.redactor.sweep_bytes(chunk) if stale else chunk
        yield from self._subagent_words.passages(self.redactor)

    def close(self) -> None:
        self._spool.close()

    def _take(self, batch: list[ev.Event | Record]) -> None:
        written = []
        for event in redacted(batch, self.redactor):
            if isinstance(event, Record):
                self._record = event.number
                continue
            ref = ""
            if passage := self._passage(event):
                # Numbered whether it is kept or not, so that a pointer does not depend on the settings.
                self._passages += 1
                self._passage_records.append(self._record)
                label, text, kept = passage
                if kept:
                    ref = self._numbering.assign(self._passages, text)
                    written.append(encode_passage(ref, label, text))
            self._fold.add(event, ref)
            self._count(event)
        if written and not self._spool_error:
            if self._remembered_at_first_write is None:
                self._remembered_at_first_write = self.redactor.remembered
            try:
                self._spool.seek(0, 2)
                self._spool.write(b"".join(written))
            except OSError as error:
                self._spool_error = error

    def _passage(self, event: ev.Event) -> tuple[str, str, bool] | None:
        """Its label, its text, and whether the settings keep it. What a brief quotes is always kept."""
        config = self._config
        tools = config.transcript and config.transcript_tool_output
        match event:
            case ev.ToolCalled(id, name, arguments):
                self._tool_names[id] = name = RECALL_LABEL if is_recall(name) else name
                return f"{name} call", arguments, tools
            case ev.ToolReturned(id, text, failed, exit_code, running):
                name = (self._tool_names.get if running else self._tool_names.pop)(id, "tool")
                failure = ", refused by the user" if event.refused else ", failed" if failed else ""
                outcome = f", exit {exit_code}" if exit_code else failure
                return f"{name} result{outcome}", text, tools
            case ev.UserSaid(text):
                return "user", text, True
            case ev.Answered(_, text) if text:
                return "user, answering", text, True
            case ev.Asked(_, text, kind):
                return f"assistant's {kind}", text, True
            case ev.AssistantSaid(text):
                return "assistant", text, config.transcript
            case ev.SubagentReported(_, text):
                return "subagent's report", text, config.transcript
            case ev.Reasoned(text):
                return "assistant's reasoning", text, config.transcript and config.transcript_reasoning
            case ev.PlanSet(text) if text:
                return "assistant's plan", text, True
            case ev.Compacted(summary) if summary:
                return "compaction summary, machine-written", summary, config.transcript
            case ev.Injected("loaded", text):
                return "loaded notes, not the user's words", text, True
            case ev.Injected(origin, text, is_context=False):
                return f"report ({origin})", text, tools
        return None

    def _count(self, event: ev.Event) -> None:
        note_typed(self.typed_to_it, event)
        match event:
            case ev.UserSaid():
                self.user_messages += 1
                self._own_words += 1
            case ev.Answered(_, text) if text:
                self._own_words += 1
            case ev.ToolCalled():
                self.progress.add(event)
                self.runs.called(event)
            case ev.ToolReturned():
                self.runs.returned(event)
            case ev.Injected("task", text):
                self.task = text
            case ev.Titled(title):
                self.title = title
            case ev.SubagentStarted(id) if id not in self.subagents:
                self.subagents.append(id)
                self._subagent_words.started(id, self._own_words)
            case ev.BriefReceived(handoff_id) if handoff_id and handoff_id not in self.received:
                self.received.append(handoff_id)
