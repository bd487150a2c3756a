"""The note that gives a session its ledger back, or after pruning alone points to recall."""

import dataclasses
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from msgspec.structs import replace

from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.document import WHOLE_BRIEF
from dsh_handoff.brief.refs import new_tag, session_tag
from dsh_handoff.engine.compaction.surface import Surface
from dsh_handoff.engine.host import Message, message
from dsh_handoff.engine.services import Services
from dsh_handoff.phrase import Language, Phrase
from dsh_handoff.pipeline.publish import Publisher
from dsh_handoff.sessions.marker import COMPACTION_KIND, NOTICE_KIND
from dsh_handoff.validation import Camel

# With less room, the opening and the notes on what was cut would be all that a ledger held.
_LEAST_TOKENS = 600
# A request waits for the note. Without Git's answer it is still of use, and says what it lacks.
_GIT_TIMEOUT_MS = 2000
_RETIRED = "(An earlier dsh-handoff note stood here. A newer one follows.)"
_PRUNED = Phrase(
    "Long tool output above has had its middle pruned. `handoff_recall` searches the whole output, so ask it "
    "before you run or read anything again.",
    "上文中较长的工具输出已被裁去中间部分。`handoff_recall` 可以检索完整输出，"
    "重新运行或读取之前请先用它查找。",
)
_NO_ROOM = Phrase(
    "This session was compacted, and there is no room here for its record. The user's earlier words still "
    "hold: read them with `handoff_recall`, ref {ref}. It also searches what was compacted away.",
    "本会话已被压缩，这里放不下它的记录。用户此前的话仍然有效：请用 `handoff_recall` 读取 ref {ref}。"
    "它也能检索被压缩掉的内容。",
)


class Note(NamedTuple):
    text: str
    uncut: dict[str, str]  # The sections that it points to, by ref. Logged, but not sent to the model.


class Addition(Camel, frozen=True):
    message: Message
    replaces: int | None = None  # The seq of a message whose place it takes.


def additions(services: Services, surface: Surface) -> list[Addition]:
    """Returns the note that is owed, after a short replacement for each earlier one that is still shown."""
    config = services.config
    recall_has_output = config.transcript and config.transcript_tool_output
    if not config.restore_after_compaction or (surface.owed == "pointer" and not recall_has_output):
        return []
    if surface.owed == "pointer":
        occasion, written = "pruning", Note(_PRUNED(language_of(services, surface.session_id)), {})
    else:
        occasion, written = surface.occasion, ledger_note(services, surface)
    tag = session_tag(surface.session_id)
    note = message(written.text, COMPACTION_KIND, occasion=occasion, tag=tag, uncut=written.uncut)
    return [*(Addition(message(_RETIRED, NOTICE_KIND), stale.seq) for stale in surface.notes), Addition(note)]


def ledger_note(services: Services, surface: Surface) -> Note:
    """Writes the chain's ledger for the session itself, in the room that its context has."""
    room, tag = surface.room(services.config.restore_max_tokens), new_tag()
    has_room = room >= _LEAST_TOKENS
    with _composed(services, surface.session_id, max(room, _LEAST_TOKENS)) as (publisher, contents):
        shown = publisher.digest.refs_from(surface.shown)
        contents = replace(contents, occasion=surface.occasion, still_shown=shown)
        brief = publisher.brief(replace(publisher.open("document"), tag=tag), contents)
    if has_room:
        return Note(brief.text, {ref: text for ref, text in brief.sections.items() if ref in brief.text})
    whole = f"{tag}#{WHOLE_BRIEF}"
    return Note(_NO_ROOM(contents.language, ref=whole), {whole: brief.whole()})


def language_of(services: Services, session_id: str) -> Language:
    """Returns the language that a note for the session is written in."""
    with _composed(services, session_id, _LEAST_TOKENS) as (_, contents):
        return contents.language


@contextmanager
def _composed(services: Services, session_id: str, max_tokens: int) -> Iterator[tuple[Publisher, Contents]]:
    config = replace(
        services.config,
        brief_max_tokens=max_tokens,
        subagents="keep",  # A compaction interrupts nothing.
        git_timeout_ms=min(services.config.git_timeout_ms, _GIT_TIMEOUT_MS),
    )
    services = dataclasses.replace(services, config=config)
    state = services.host.describe(session_id)
    with services.publisher(session_id) as publisher:
        yield publisher, services.compose(publisher, state, None)
