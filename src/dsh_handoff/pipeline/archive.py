"""Looking through the handoffs in the store, by project or by chain."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from dsh_handoff.agents.find import is_directory
from dsh_handoff.config import Config
from dsh_handoff.errors import BadInput
from dsh_handoff.store.journal import Handoff, compaction_id
from dsh_handoff.store.store import Store


def handoffs_in(store: Store, directory: Path | None) -> list[Handoff]:
    """Newest first: those made from, in or for `directory`, and all that led to them. None means all."""
    handoffs = store.handoffs()
    if directory is None:
        return handoffs[::-1]
    return store.chain(handoff.id for handoff in handoffs if _belongs_to(handoff, directory))


def chosen(store: Store, handoffs: list[Handoff], wanted: str) -> Handoff:
    """By the start of its id or by its session's id; with neither, the newest. It has a brief."""
    briefed = [handoff for handoff in handoffs if store.has_brief(handoff.id)]
    by_id = [handoff for handoff in briefed if wanted and handoff.id.startswith(wanted)]
    if len(by_id) > 1:
        raise BadInput(f"{len(by_id)} handoffs start with '{wanted}'. Give more of the id.")
    made = (handoff for handoff in briefed if not is_compaction(handoff))
    if found := by_id or [handoff for handoff in made if wanted in ("", handoff.source.id)]:
        return found[0]
    named = f"No handoff is named '{wanted}'" if wanted else "This project has no handoff yet"
    raise BadInput(f"{named}. `dsh-handoff list` shows what there is, and `dsh-handoff create` makes one.")


def is_compaction(handoff: Handoff) -> bool:
    return handoff.id == compaction_id(handoff.source.id)


def family(handoffs: Iterable[Handoff], member: Handoff) -> Iterator[tuple[int, Handoff]]:
    """The tree that `member` stands in, from its roots down, each with its depth."""
    by_id = {handoff.id: handoff for handoff in handoffs}
    children: dict[str, list[Handoff]] = {}
    for handoff in sorted(by_id.values(), key=lambda handoff: -handoff.created_at):
        for parent in handoff.parents:
            children.setdefault(parent, []).append(handoff)
    ancestors, waiting = {}, [member]
    while waiting:
        handoff = waiting.pop()
        ancestors[handoff.id] = handoff
        waiting += [
            by_id[parent] for parent in handoff.parents if parent in by_id and parent not in ancestors
        ]
    stack = [(0, root) for root in ancestors.values() if not any(p in by_id for p in root.parents)]
    shown = set()
    while stack:
        depth, handoff = stack.pop()
        if handoff.id not in shown:
            shown.add(handoff.id)
            yield depth, handoff
            stack += [(depth + 1, child) for child in children.get(handoff.id, [])]


def _belongs_to(handoff: Handoff, directory: Path) -> bool:
    written_in = str(Path(handoff.handoff_path).parent) if handoff.handoff_path else None
    return (
        is_directory(handoff.source.cwd, directory)
        or is_directory(handoff.settings.cwd if handoff.settings else None, directory)
        or is_directory(written_in, directory / Config().handoff_dir)
    )
