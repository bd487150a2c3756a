"""The sessions that a session came from and led to."""

from dsh_handoff.engine.services import Services
from dsh_handoff.store.journal import Handoff, Kind
from dsh_handoff.store.store import Store
from dsh_handoff.validation import Camel


class OfBrief(Camel, frozen=True):
    handoff_id: str


class Link(Camel, frozen=True):
    session_id: str
    title: str  # As it was at the handoff. The page shows the present one where DSH has it.
    agent: str = "dsh"


class Origin(Camel, frozen=True):
    kind: Kind
    source: Link
    workspace: str | None
    document: str | None


def origin(store: Store, handoff_id: str) -> Origin | None:
    """None once the store has been cleaned of it."""
    handoff = store.load(handoff_id)
    if handoff is None:
        return None
    return Origin(handoff.kind, _source(handoff), handoff.source.cwd, handoff.handoff_path)


def chain(services: Services, session_id: str) -> list[Link]:
    """The oldest first. A session with no handoff is a chain of one."""
    with services.digest(session_id) as digest:
        received = list(digest.received)
    earlier = (_source(handoff) for handoff in reversed(services.store.chain(received)))
    links = {link.session_id: link for link in earlier if link.session_id != session_id}
    links[session_id] = Link(session_id, "")
    sources = [session_id]
    for source in sources:  # Grows, as successors come to light.
        for handoff in services.store.handoffs(source):
            if handoff.has_reached_new_session and (successor := handoff.successor).id not in links:
                links[successor.id] = Link(successor.id, successor.settings.title)
                sources.append(successor.id)
    return list(links.values())


def _source(handoff: Handoff) -> Link:
    return Link(handoff.source.id, handoff.title, handoff.source.agent)
