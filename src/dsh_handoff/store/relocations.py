"""What a copy or a move records beside its journal."""

from typing import Literal

import msgspec
from msgspec import Struct

from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.store import Store, damaged, read_json

History = Literal["full", "summary"]


class Relocation(Struct, frozen=True, kw_only=True, rename="camel"):
    history: History
    start_turn: bool
    by_model: bool
    title: str
    # A move's brief is made when its turn ends, perhaps by another engine.
    narrative: Narrative | None
    notes: tuple[tuple[str, str], ...] = ()
    actions: int | None = (
        None  # How many commands and edits the source had made. Version 0.2.0 kept no count.
    )
    recovered: bool = False  # Finished after a crash, so its caller never learnt of it.
    folders: tuple[str, str] | None = None  # Of a moving session's log: the old one and the new.


def save_relocation(store: Store, handoff: Handoff, relocation: Relocation) -> None:
    store.write(store.layout.handoff(handoff.id).relocation, msgspec.json.encode(relocation))


def load_relocation(store: Store, handoff: Handoff) -> Relocation:
    path = store.layout.handoff(handoff.id).relocation
    if (relocation := read_json(path, Relocation)) is None:
        raise damaged(path)
    return relocation
