"""Opening the refs of a note that neither the transcript nor the store knows.

The sections that a note cut stand beside it in the session's log. And a fork numbers the passages that it
inherited as its parent did, but under a tag of its own.
"""

from collections.abc import Iterator

from dsh_handoff.brief.refs import parse_ref, session_tag
from dsh_handoff.engine.compaction.surface import Surfaces
from dsh_handoff.engine.host import Host
from dsh_handoff.engine.services import Services
from dsh_handoff.recall.present import RecallArguments, recall
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.marker import COMPACTION_KIND
from dsh_handoff.sessions.records import decode
from dsh_handoff.store.transcript import encode_passage


def recall_from_note(services: Services, session_id: str, asked: RecallArguments) -> str:
    """Returns what `handoff_recall` answers, or nothing if the ref is not of a note in this session."""
    if asked.query or (ref := parse_ref(asked.ref or "")) is None:
        return ""
    tag, _, name = ref.passage.partition("#")
    if not name.isdigit():
        text = next(filter(None, _uncut(services.host, session_id, ref.passage)), "")
        return text and recall([encode_passage(ref.passage, "section of a note", text)], asked)
    if tag not in {note.tag for note in Surfaces(services.host.connection).surface(session_id).notes}:
        return ""
    with services.digest(session_id) as digest:
        return recall(
            digest.transcript(), RecallArguments(ref=f"{session_tag(session_id)}#{name}/{ref.page}")
        )


def _uncut(host: Host, session_id: str, ref: str) -> Iterator[str]:
    position = 0
    while records := host.events(session_id, position).events:
        position += len(records)
        for record in (record for record in records if ref.encode() in bytes(record)):
            source = calls.member(calls.member(decode(record, object), "data"), "source")
            if source.get("kind") == COMPACTION_KIND:
                yield calls.string(source.get("uncut"), ref)
