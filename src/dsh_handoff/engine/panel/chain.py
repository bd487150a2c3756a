"""The sessions that a session came from and led to."""

from collections.abc import Iterator
from pathlib import Path

from dsh_handoff.agents.registry import title_of
from dsh_handoff.engine.panel.context import About, Panel
from dsh_handoff.errors import HandoffError
from dsh_handoff.phrase import Phrase
from dsh_handoff.store.journal import Handoff, Kind
from dsh_handoff.validation import Camel


class OfBrief(Camel, frozen=True):
    handoff_id: str


class Link(Camel, frozen=True):
    session_id: str
    title: str  # As it was at the handoff. The page shows the present one where DSH has it.
    agent: str = ""  # As people call it. Shown for a session that the page cannot open.


class ChainLink(Link, frozen=True, kw_only=True):
    kind: Kind = "handoff"  # How the session came about.
    created_at: float = 0
    depth: int = 0  # Grows only where the chain forks, so that a long straight one stays flat.
    starts_branch: bool = False


class Origin(Camel, frozen=True):
    kind: Kind
    source: Link
    workspace: str | None
    warnings: list[Phrase]
    unfinished: bool


def origin(panel: Panel, brief: OfBrief) -> Origin | None:
    """Returns None once the store has been cleaned of it."""
    handoff = panel.services.store.load(brief.handoff_id)
    if handoff is None:
        return None
    warnings = [*handoff.warnings, *handoff.left_behind]
    return Origin(handoff.kind, _source(handoff), handoff.source.cwd, warnings, not handoff.has_ended)


def document(panel: Panel, brief: OfBrief) -> str:
    """Returns the path of the workspace's copy, or of the store's if that one is gone."""
    store = panel.services.store
    handoff = store.load(brief.handoff_id)
    if handoff is None or not store.has_brief(handoff.id):
        raise HandoffError("The document has been deleted.", "交接文档已被删除。")
    if handoff.handoff_path and Path(handoff.handoff_path).is_file():
        return handoff.handoff_path
    return str(store.brief_path(handoff.id))


def chain(panel: Panel, about: About) -> list[ChainLink]:
    """Returns the whole tree, each session before those that it led to. It is the same from all of them."""
    store, session_id = panel.services.store, about.session_id
    with panel.services.digest(session_id) as digest:
        received = list(digest.received)
    earlier = list(reversed(store.chain(received)))
    # A document names no successor. Where it was taken up shows only in the later records.
    taken_up = [
        (parent, _source(later)) for later in earlier for parent in earlier if parent.id in later.parents
    ] + [(handoff, Link(session_id, "")) for handoff in earlier if handoff.id in received]

    def successors(source_id: str) -> Iterator[tuple[Handoff, Link]]:
        for handoff in store.handoffs(source_id):
            if handoff.has_reached_new_session:
                yield handoff, Link(handoff.successor.id, handoff.successor.settings.title)
        yield from ((h, link) for h, link in taken_up if h.source.id == source_id and not h.successor_id)

    links: dict[str, ChainLink] = {}
    roots = [*map(_source, earlier), Link(session_id, "")]
    waiting = [ChainLink(root.session_id, root.title, root.agent) for root in reversed(roots)]
    while waiting:
        if (link := waiting.pop()).session_id in links:
            continue
        links[link.session_id] = link
        led_to = {
            to.session_id: (by, to) for by, to in successors(link.session_id) if to.session_id not in links
        }
        forks = len(led_to) > 1
        waiting += [
            ChainLink(
                to.session_id,
                to.title,
                to.agent,
                kind=by.kind,
                created_at=by.created_at,
                depth=link.depth + forks,
                starts_branch=forks,
            )
            for by, to in reversed(led_to.values())
        ]
    return list(links.values())


def _source(handoff: Handoff) -> Link:
    return Link(handoff.source.id, handoff.title, title_of(handoff.source.agent))
