"""The stored passages across a session's handoffs, kept so that each ref still opens what it once did."""

from collections.abc import Callable, Iterable, Iterator

from dsh_handoff.brief.refs import new_tag, session_tag
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.layout import HandoffFiles
from dsh_handoff.store.store import Store, chunks_of
from dsh_handoff.store.transcript import OPENER, StoredPassage, decode_passage, encode_passage


def passages_of_session(store: Store, session_id: str) -> Iterator[StoredPassage]:
    """The numbered passages of all its handoffs. They are found by name, so a damaged record hides none."""
    for files in _folders_of(store, session_id):
        yield from _decoded(chunks_of(files.transcript))
        yield from _decoded(chunks_of(files.superseded))


def free_section_tag(store: Store, session_id: str) -> str:
    """The tag for the sections of a new brief: the session's own for its first, and then a new one each."""
    is_first = not any(files.sections.exists() for files in _folders_of(store, session_id))
    return session_tag(session_id) if is_first else new_tag()


def chunks_for_refs(store: Store, handoffs: Iterable[Handoff]) -> Iterator[bytes]:
    """All that a ref may name, also what a later handoff of the same session no longer holds."""
    for handoff in handoffs:
        files = store.layout.handoff(handoff.id)
        for path in (files.transcript, files.sections, files.superseded):
            yield from chunks_of(path)


def keep_superseded(
    store: Store, handoff: Handoff, is_written_again: Callable[[str], bool], sweep: Callable[[str], str]
) -> None:
    """Before a record is written anew, as at each compaction, sets aside what refs to the old one name."""
    files = store.layout.handoff(handoff.id)
    if not files.brief.exists():
        return
    brief = files.brief.read_text("utf-8", errors="replace")
    passages = (old for old in _decoded(chunks_of(files.transcript)) if not is_written_again(old.ref))
    sections = (
        old
        for old in _decoded(chunks_of(files.sections))
        if old.ref in brief and not old.ref.startswith(handoff.tag)
    )
    if kept := [*_decoded(chunks_of(files.superseded)), *passages, *sections]:
        unique = {old.ref: old for old in kept}.values()
        store.write(files.superseded, (encode_passage(old.ref, old.label, sweep(old.text)) for old in unique))


def _folders_of(store: Store, session_id: str) -> Iterator[HandoffFiles]:
    return map(HandoffFiles, store.layout.handoffs.glob(f"{session_tag(session_id)}*"))


def _decoded(chunks: Iterable[bytes]) -> Iterator[StoredPassage]:
    return (decode_passage(raw) for chunk in chunks for raw in chunk.split(OPENER)[1:])
