"""Opening the refs of a note that neither the transcript nor the store knows.

A note is stored nowhere, so a section that it cut is written anew when asked for. And a fork numbers the
passages that it inherited as its parent did, but under a tag of its own.
"""

from dsh_handoff.brief.refs import parse_ref, session_tag
from dsh_handoff.engine.compaction.note import WHOLE_LEDGER, present_ledger
from dsh_handoff.engine.compaction.surface import Surfaces
from dsh_handoff.engine.services import Services
from dsh_handoff.recall.present import RecallArguments, recall
from dsh_handoff.store.transcript import encode_passage


def recall_from_note(services: Services, session_id: str, asked: RecallArguments) -> str:
    """Returns what `handoff_recall` answers, or nothing if the ref is not of a note in this session."""
    if asked.query or (ref := parse_ref(asked.ref or "")) is None:
        return ""
    tag, _, name = ref.passage.partition("#")
    own_tag = session_tag(session_id)
    notes = Surfaces(services.host.connection).surface(session_id).notes
    if tag not in {note.tag for note in notes}:
        return ""
    own_ref = f"{own_tag}#{name}"
    arguments = RecallArguments(ref=f"{own_ref}/{ref.page}")
    if name.isdigit():
        with services.digest(session_id) as digest:
            return recall(digest.transcript(), arguments)
    sections = present_ledger(services, session_id).sections
    whole = "\n\n".join(f"## {each}\n{text}" for each, text in sections.items())
    text = whole if name == WHOLE_LEDGER else sections.get(own_ref, "")
    return text and recall([encode_passage(own_ref, "the ledger as it now stands", text)], arguments)
