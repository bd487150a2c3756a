"""The folder in DSH's home that holds every handoff. docs/formats.md gives its layout."""

import hashlib
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self, TypeVar

import msgspec
from msgspec import Struct

from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.refs import session_tag
from dsh_handoff.errors import HandoffError
from dsh_handoff.files import make_private_folder, write_whole
from dsh_handoff.home import dsh_home
from dsh_handoff.store.journal import Handoff, Step

log = logging.getLogger(__name__)

FORMAT_VERSION = "1"
BRIEF = "brief.md"
TRANSCRIPT = "transcript.md"
SECTIONS = "sections.md"

_HANDOFF_ID = re.compile(r"[0-9a-f]{16}")
_LOCK_WAIT_SECONDS = 300
T = TypeVar("T")


class Baseline(Struct, frozen=True):
    """The repository as a session found it."""

    root: str | None  # None outside Git.
    taken_at: float
    head: str
    dirty: dict[str, str]  # Fingerprints, by path from the repository's root.


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        marker = root / "format"
        if marker.exists() and (found := marker.read_text("utf-8").strip()) != FORMAT_VERSION:
            raise HandoffError(
                f"The store at {root} has format {found[:20]}, and this version of dsh-handoff reads "
                f"format {FORMAT_VERSION}. Upgrade dsh-handoff. Nothing was changed."
            )

    @classmethod
    def default(cls) -> Self:
        return cls(dsh_home() / "dsh-handoff")

    def folder(self, handoff_id: str) -> Path:
        return self.root / "handoffs" / handoff_id

    def write(self, path: Path, data: bytes | Iterable[bytes]) -> None:
        self._prepare(path.parent)
        write_whole(path, data)

    def save(self, handoff: Handoff) -> None:
        self.write(self.folder(handoff.id) / "journal.json", msgspec.json.encode(handoff))

    def record(self, handoff: Handoff, step: Step) -> None:
        handoff.step = step
        self.save(handoff)

    def load(self, handoff_id: str) -> Handoff | None:
        """The id may come from a log or a document, so it is checked before it becomes a path."""
        if not _HANDOFF_ID.fullmatch(handoff_id):
            return None
        return _read(self.folder(handoff_id) / "journal.json", Handoff)

    def handoffs(self, source_id: str | None = None) -> list[Handoff]:
        """All of them, or those of one source; the oldest first."""
        prefix = session_tag(source_id) if source_id else ""
        found = []
        for folder in (self.root / "handoffs").glob(f"{prefix}*"):
            try:
                found.append(self.load(folder.name))
            except HandoffError as damage:
                if source_id:  # To pass over it could give the session a second successor.
                    raise
                log.warning("%s", damage)
        matching = (handoff for handoff in found if handoff and source_id in (None, handoff.source.id))
        return sorted(matching, key=lambda handoff: handoff.created_at)

    def standing(self, source_id: str) -> Handoff | None:
        """The handoff that retired this session, if one did."""
        return next((handoff for handoff in reversed(self.handoffs(source_id)) if handoff.stands), None)

    def chain(self, handoff_ids: Iterable[str]) -> list[Handoff]:
        """These handoffs and all that led to them, the newest first."""
        found: dict[str, Handoff] = {}
        waiting = list(handoff_ids)
        while waiting:
            if (handoff_id := waiting.pop()) not in found and (handoff := self.load(handoff_id)):
                found[handoff_id] = handoff
                waiting += handoff.parents
        return sorted(found.values(), key=lambda handoff: -handoff.created_at)

    def save_contents(self, handoff_id: str, contents: Contents) -> None:
        self.write(self.folder(handoff_id) / "contents.json", msgspec.json.encode(contents))

    def contents(self, handoff_id: str) -> Contents | None:
        return _read(self.folder(handoff_id) / "contents.json", Contents)

    def brief(self, handoff_id: str) -> str:
        return (self.folder(handoff_id) / BRIEF).read_bytes().decode()

    def save_baseline(self, session_id: str, baseline: Baseline) -> None:
        self.write(self._session_file(session_id, "baseline.json"), msgspec.json.encode(baseline))

    def baseline(self, session_id: str) -> Baseline | None:
        return _read(self._session_file(session_id, "baseline.json"), Baseline)

    def set_quiet(self, session_id: str, quiet: bool) -> None:
        self._set_flag(self._session_file(session_id, "quiet"), quiet)

    def is_quiet(self, session_id: str) -> bool:
        return self._session_file(session_id, "quiet").exists()

    def set_offered(self, handoff_id: str, offered: bool) -> None:
        """An offered handoff waits for DSH to open it as a session."""
        self._set_flag(self.root / "offered" / handoff_id, offered)

    def offered(self) -> list[str]:
        return [path.name for path in (self.root / "offered").glob("*") if _HANDOFF_ID.fullmatch(path.name)]

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Excludes other threads and processes, and is let go when its holder dies."""
        from filelock import FileLock, Timeout  # Slow to import, and most commands take no lock.

        path = self.root / "locks" / _file_name(name)
        self._prepare(path.parent)
        try:
            held = FileLock(path, mode=0o600).acquire(timeout=_LOCK_WAIT_SECONDS)
        except Timeout:
            raise HandoffError("Another handoff of this session is still under way. Try again.") from None
        with held:
            yield

    def _prepare(self, folder: Path) -> None:
        make_private_folder(folder)
        if not (self.root / "format").exists():
            write_whole(self.root / "format", f"{FORMAT_VERSION}\n".encode())

    def _set_flag(self, path: Path, raised: bool) -> None:
        if raised:
            self.write(path, b"")
        else:
            path.unlink(missing_ok=True)

    def _session_file(self, session_id: str, suffix: str) -> Path:
        return self.root / "sessions" / f"{_file_name(session_id)}.{suffix}"


def _file_name(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()[:32]


def _read(path: Path, shape: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=shape)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except msgspec.DecodeError:
        raise HandoffError(f"{path} is damaged. Move its folder out of the store to go on.") from None
