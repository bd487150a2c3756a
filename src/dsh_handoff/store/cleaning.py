"""Deleting handoffs, without breaking a chain that stays."""

import shutil
from collections.abc import Callable
from pathlib import Path

from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.store import Store


def removable(store: Store, unwanted: Callable[[Handoff], bool]) -> list[Handoff]:
    """Of the unwanted, those that are finished and that no remaining handoff descends from."""
    handoffs = store.handoffs()
    staying = (handoff.id for handoff in handoffs if not (handoff.has_ended and unwanted(handoff)))
    needed = {handoff.id for handoff in store.chain(staying)}
    return [handoff for handoff in handoffs if handoff.id not in needed]


def files_of(store: Store, handoff: Handoff) -> list[Path]:
    """Its copies in a workspace, then its folder's files. A saved `current.md` belongs to the project."""
    named = (Path(path) for path in (handoff.handoff_path, handoff.transcript_path) if path)
    copies = [path for path in named if path.match("handoff-*.md") and path.is_file()]
    return [*copies, *(path for path in store.layout.handoff(handoff.id).folder.rglob("*") if path.is_file())]


def remove(store: Store, handoff: Handoff) -> None:
    folder = store.layout.handoff(handoff.id).folder
    # The journal names the copies, so it goes after them.
    for path in files_of(store, handoff):
        if not path.is_relative_to(folder):
            path.unlink(missing_ok=True)
    shutil.rmtree(folder)
