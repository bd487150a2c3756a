"""What the store keeps of a save, beside its journal record. Unlike the document, it can be trusted."""

from pathlib import Path

import msgspec
from msgspec import Struct

from dsh_handoff.brief.snapshot.format import FileMark
from dsh_handoff.git import Git
from dsh_handoff.store.store import Store


class SavedState(Struct, frozen=True):
    """The repository as it was at a save."""

    repository: str
    head: str
    files: tuple[FileMark, ...]  # All of them, however few the document has room for.


def repository_of(git: Git, root: Path) -> str:
    """What identifies a repository: not its commits or its remote, which anybody's fork has too."""
    return str(git.common_folder() or root)


def keep_save(store: Store, handoff_id: str, document: bytes, state: SavedState) -> Path:
    """Stores the document and its state, and returns the document's path."""
    files = store.layout.handoff(handoff_id)
    store.write(files.saved_document, document)
    store.write(files.saved_state, msgspec.json.encode(state))
    return files.saved_document


def keep_replaced(store: Store, handoff_id: str, document: bytes) -> Path:
    """Stores the document that this save replaces, and returns its path."""
    path = store.layout.handoff(handoff_id).replaced_document
    store.write(path, document)
    return path


def saved_state_of(store: Store, handoff_id: str, git: Git, root: Path) -> SavedState | None:
    """None unless that id is a save of this repository, made on this machine."""
    handoff = store.load(handoff_id)
    if handoff is None or handoff.kind != "save" or not handoff.has_ended:
        return None
    try:
        state = msgspec.json.decode(
            store.layout.handoff(handoff.id).saved_state.read_bytes(), type=SavedState
        )
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return state if state.repository in (str(root), repository_of(git, root)) else None
