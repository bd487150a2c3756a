"""Deleting handoffs without breaking a chain that stays, and the files that belong to none."""

import shutil
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from dsh_handoff.errors import HandoffError
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.layout import HANDOFF_ID, file_name
from dsh_handoff.store.store import Store, locked

# A file this fresh may be part of something that is being written.
_SETTLED_SECONDS = 60
# A handoff may wait minutes for an approval, with only its first steps recorded.
_ABANDONED_SECONDS = 3600


def removable(store: Store, unwanted: Callable[[Handoff], bool], in_use: Iterable[str] = ()) -> list[Handoff]:
    """Of the unwanted, those that nobody will finish, and that nothing in use or remaining descends from."""
    handoffs, offered = store.handoffs(), store.offered()

    def may_go(handoff: Handoff) -> bool:
        awaited = handoff.is_unfinished_handoff or handoff.is_unfinished_relocation or handoff.id in offered
        is_over = handoff.has_ended or time.time() - handoff.created_at > _ABANDONED_SECONDS
        return is_over and not awaited and unwanted(handoff)

    staying = (handoff.id for handoff in handoffs if not may_go(handoff))
    needed = {handoff.id for handoff in store.chain((*staying, *in_use))}
    return [handoff for handoff in handoffs if handoff.id not in needed]


def files_of(store: Store, handoff: Handoff) -> list[Path]:
    """Its copies in a workspace, then its folder's files. A saved `current.md` belongs to the project."""
    named = (Path(path) for path in (handoff.handoff_path, handoff.transcript_path) if path)
    copies = [path for path in named if path.match("handoff-*.md") and path.is_file()]
    return [*copies, *_files_in(store.layout.handoff(handoff.id).folder)]


def remove(store: Store, handoff: Handoff) -> None:
    folder = store.layout.handoff(handoff.id).folder
    # The journal names the copies, so it goes after them.
    for path in files_of(store, handoff):
        if not path.is_relative_to(folder):
            path.unlink(missing_ok=True)
    shutil.rmtree(folder)


def leftovers(store: Store, session_ids: Iterable[str], needed: Collection[str]) -> list[Path]:
    """The files of sessions that are gone, of writes that were cut off, and of folders with no journal."""
    layout, existing = store.layout, set(map(file_name, session_ids))
    own_files = (*layout.sessions.glob("*"), *layout.locks.glob("*"))
    found = [
        path for path in own_files if path.name.partition(".")[0] not in existing or path.suffix == ".tmp"
    ]
    for folder in layout.handoffs.glob("*"):
        files = layout.handoff(folder.name)
        if files.journal.exists() or files.abandoned_journal.exists() or folder.name in needed:
            found += folder.glob("*.tmp")
        elif HANDOFF_ID.fullmatch(folder.name):
            found.append(folder)
    settled = time.time() - _SETTLED_SECONDS
    return [
        path for path in found if all(each.stat().st_mtime < settled for each in _files_in(path) or [path])
    ]


def size_of(paths: Iterable[Path]) -> int:
    return sum(file.stat().st_size for path in paths for file in _files_in(path))


def remove_leftover(store: Store, path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    elif path.parent == store.layout.locks:
        # Not while somebody holds it. Windows deletes no open file, but removes a lock on its release.
        with suppress(HandoffError, PermissionError), locked(path, wait_seconds=0):
            path.unlink()
    else:
        path.unlink(missing_ok=True)


def _files_in(path: Path) -> list[Path]:
    return [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]
