"""What the store keeps of a save, beside its journal record. Unlike the document, it can be trusted."""

from pathlib import Path

import msgspec
from msgspec import Struct

from dsh_handoff.brief.snapshot.format import FileMark
from dsh_handoff.git import Git
from dsh_handoff.store.store import Store

SAVED = "snapshot.md"
REPLACED = "replaced.md"
_FACTS = "snapshot.json"


class Kept(Struct, frozen=True):
    repository: str
    head: str
    files: tuple[FileMark, ...]  # All of them, however few the document has room for.


def repository_of(git: Git, root: Path) -> str:
    """Not its commits or its remote, which anybody's fork has too."""
    return str(git.common_folder() or root)


def keep(store: Store, handoff_id: str, kept: Kept) -> None:
    store.write(store.folder(handoff_id) / _FACTS, msgspec.json.encode(kept))


def kept_save(store: Store, handoff_id: str, git: Git, root: Path) -> Kept | None:
    """None unless that id is a save of this repository, made on this machine."""
    handoff = store.load(handoff_id)
    if handoff is None or handoff.kind != "save" or handoff.step != "done":
        return None
    try:
        kept = msgspec.json.decode((store.folder(handoff.id) / _FACTS).read_bytes(), type=Kept)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return kept if kept.repository in (str(root), repository_of(git, root)) else None
