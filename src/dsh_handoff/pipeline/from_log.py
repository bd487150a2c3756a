"""Handing off from a stored log, with no model and no running agent."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from dsh_handoff.agents.protocol import Log
from dsh_handoff.agents.subagents import joint_deliveries, subagent_work
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.brief.shorten import start_of
from dsh_handoff.config import Config
from dsh_handoff.errors import BadInput
from dsh_handoff.files import require_utf8
from dsh_handoff.phrase import Phrase
from dsh_handoff.pipeline.boundary import learning
from dsh_handoff.pipeline.digest import Digest
from dsh_handoff.pipeline.offer import offered_settings
from dsh_handoff.pipeline.publish import Publisher
from dsh_handoff.redaction import local_redactor
from dsh_handoff.sessions.events import Event, Unreadable
from dsh_handoff.store.journal import compaction_id, successor_id_of
from dsh_handoff.store.passages import passages_of_session
from dsh_handoff.store.store import Store

# The strictest agent takes 10,000 bytes from a hook. A token is 3.8 bytes here.
_HOOK_TOKENS = 2600
# A usual log is then one batch, and its transcript needs no second look for secrets that came to light late.
_BATCH_MEGABYTES = 5
_LOSSES_LISTED = 20
_TITLE_CHARS = 60
_FROM_A_SHELL = Phrase(
    "In a shell, `dsh-handoff search WORDS` and `dsh-handoff show REF` do what `handoff_recall` does.",
    "在 shell 中，`dsh-handoff search 关键词` 和 `dsh-handoff show REF` 与 `handoff_recall` 作用相同。",
)


class Created(Struct, frozen=True, rename="camel"):
    """A handoff that was written."""

    id: str
    agent: str
    session: str
    brief: str
    handoff_path: Path
    transcript_path: Path | None
    redacted: dict[str, int]  # Placeholders in the brief, by kind.
    unreadable: int  # Records of the log that were lost.
    losses: tuple[Unreadable, ...]  # The first of those, with their causes.


def create(
    store: Store,
    config: Config,
    log: Log,
    directory: Path,
    *,
    narrative: Narrative | None = None,
    focus: str = "",
    offer_to_dsh: bool = False,
    on_read: Callable[[int], None] = lambda _: None,
) -> Created:
    with _digested(store, config, log, on_read) as (publisher, losses):
        digest = publisher.digest
        contents = _composed(publisher, log, narrative, focus, [] if offer_to_dsh else [_FROM_A_SHELL])
        ledger = contents.ledger
        said = (ledger.words, ledger.plan, ledger.compaction_summary, ledger.last_words)
        if not (digest.did_work or narrative or any(said)):
            raise BadInput(f"{log.path} holds no conversation, so there is nothing to hand off.")
        handoff = publisher.open("handoff" if offer_to_dsh else "document")
        if not handoff.title and ledger.words:
            title = start_of(" ".join(ledger.words[0].said.text.split()), _TITLE_CHARS)
            handoff = replace(handoff, title=title)
        if offer_to_dsh:
            require_utf8(directory)
            settings = offered_settings(log, directory, handoff.title)
            handoff = replace(handoff, successor_id=successor_id_of(handoff.id), settings=settings)
        published = publisher.publish(handoff, contents, directory)
    handoff, brief = published.handoff, published.brief
    if offer_to_dsh:
        store.set_offered(handoff.id, True)
    return Created(
        handoff.id,
        log.info.agent,
        log.info.id,
        brief.text,
        Path(str(handoff.handoff_path)),
        Path(handoff.transcript_path) if handoff.transcript_path else None,
        brief.redacted,
        ledger.unreadable + digest.ledger().lacks_start,
        tuple(losses),
    )


def ledger_after_compaction(store: Store, log: Log) -> str:
    """Writes the note that DSH gets after a compaction, in the room of a hook.

    It is stored too, so that its pointers resolve.
    """
    with _digested(store, Config(brief_max_tokens=_HOOK_TOKENS), log) as (publisher, _):
        contents = replace(_composed(publisher, log), occasion="compaction")
        handoff = replace(publisher.open("document"), id=compaction_id(log.info.id))
        return publisher.publish(handoff, contents, None).brief.text


def _composed(
    publisher: Publisher,
    log: Log,
    narrative: Narrative | None = None,
    focus: str = "",
    notes: Sequence[Phrase] = (),
) -> Contents:
    """With the work of subagents. Their secrets are learnt, as the session may use one without its label."""
    digest = publisher.digest
    work = subagent_work(log, digest.subagents, lambda events: learning(events, digest.redactor))
    for subagent_id, texts in work.typed.items():
        digest.note_words_to(subagent_id, texts)
    deliveries = joint_deliveries(log, work.deliveries) if work.deliveries else None
    return publisher.compose(
        narrative, focus=focus, subagent_changes=work.changes, deliveries=deliveries, notes=notes
    )


@contextmanager
def _digested(
    store: Store, config: Config, log: Log, on_read: Callable[[int], None] = lambda _: None
) -> Iterator[tuple[Publisher, list[Unreadable]]]:
    losses: list[Unreadable] = []

    def events() -> Iterator[Event]:
        for event in log.events(on_read):
            if isinstance(event, Unreadable) and len(losses) < _LOSSES_LISTED:
                losses.append(event)
            yield event

    stored = passages_of_session(store, log.info.id)
    with closing(Digest(log.info, config, local_redactor(), log.owns_spill, stored)) as digest:
        digest.feed(events(), _BATCH_MEGABYTES)
        yield Publisher(store, config, digest), losses
