"""The folder in DSH's home that holds every handoff. Callers name what they want, never a path in it."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Self, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.refs import session_tag
from dsh_handoff.errors import HandoffError
from dsh_handoff.files import make_private_folder, once_free, write_whole
from dsh_handoff.home import dsh_home
from dsh_handoff.phrase import Phrase
from dsh_handoff.sessions.marker import END_MARKER
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.layout import HANDOFF_ID, Layout
from dsh_handoff.store.migrations import FORMAT, migrate, stored_format
from dsh_handoff.store.transcript import file_chunks

log = logging.getLogger(__name__)

_LOCK_WAIT_SECONDS = 300
T = TypeVar("T")
_DAMAGED = Phrase(
    "{path} is damaged. Move its folder out of the store to go on.",
    "{path} 已损坏。把它所在的目录移出存储即可继续。",
)
_BRIEF_DAMAGED = Phrase(
    "{path} is damaged: it is cut short, or is not UTF-8. Hand its session off again for a whole brief.",
    "{path} 已损坏：内容被截断，或不是 UTF-8。重新交接它的会话即可得到完整的简报。",
)


class Baseline(Struct, frozen=True):
    """The repository as a session found it."""

    root: str | None  # None outside Git.
    taken_at: float
    head: str
    dirty: dict[str, str]  # Fingerprints, by path from the repository's root.


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.layout = Layout(root)
        if stored_format(self.layout) not in (None, FORMAT):
            # An agent's sandbox may let it only read. Nothing is written before the migration is done.
            with suppress(OSError):
                migrate(self.layout)

    @classmethod
    def default(cls) -> Self:
        return cls(dsh_home() / "dsh-handoff")

    def size(self) -> int:
        return sum(path.stat().st_size for path in self.root.rglob("*") if path.is_file())

    def write(self, path: Path, data: bytes | Iterable[bytes]) -> None:
        self._prepare(path.parent)
        write_whole(path, data)

    def save(self, handoff: Handoff) -> None:
        self.write(self.layout.handoff(handoff.id).journal, msgspec.json.encode(handoff))

    def abandon(self, handoff_id: str) -> None:
        """Marks a handoff as failed by renaming its record, which even a full disk allows."""
        files = self.layout.handoff(handoff_id)
        with suppress(FileNotFoundError):
            once_free(lambda: files.journal.replace(files.abandoned_journal))

    def load(self, handoff_id: str) -> Handoff | None:
        """Reads a record. The id may come from a log, so it is checked before it becomes a path."""
        if not HANDOFF_ID.fullmatch(handoff_id):
            return None
        files = self.layout.handoff(handoff_id)
        if handoff := read_json(files.journal, Handoff):
            return handoff
        abandoned = read_json(files.abandoned_journal, Handoff)
        return abandoned and replace(abandoned, step="failed")

    def handoffs(self, source_id: str | None = None) -> list[Handoff]:
        """All of them, or those of one source; the oldest first."""
        prefix = session_tag(source_id) if source_id else ""
        # To pass over a damaged record could give the session a second successor.
        load = self.load if source_id else self._load_unless_damaged
        found = (load(folder.name) for folder in self.layout.handoffs.glob(f"{prefix}*"))
        matching = (handoff for handoff in found if handoff and source_id in (None, handoff.source.id))
        return sorted(matching, key=lambda handoff: handoff.created_at)

    def retiring_handoff(self, source_id: str) -> Handoff | None:
        """The latest handoff that binds this session to a successor."""
        return next((found for found in reversed(self.handoffs(source_id)) if found.retires_source), None)

    def chain(self, handoff_ids: Iterable[str]) -> list[Handoff]:
        """These handoffs and all that led to them, the newest first."""
        found: dict[str, Handoff] = {}
        waiting = list(handoff_ids)
        while waiting:
            if (handoff_id := waiting.pop()) not in found and (
                handoff := self._load_unless_damaged(handoff_id)
            ):
                found[handoff_id] = handoff
                waiting += handoff.parents
        return sorted(found.values(), key=lambda handoff: -handoff.created_at)

    def save_contents(self, handoff_id: str, contents: Contents) -> None:
        self.write(self.layout.handoff(handoff_id).contents, msgspec.json.encode(contents))

    def contents(self, handoff_id: str) -> Contents | None:
        return read_json(self.layout.handoff(handoff_id).contents, Contents)

    def has_contents(self, handoff_id: str) -> bool:
        return self.layout.handoff(handoff_id).contents.exists()

    def save_brief(self, handoff_id: str, text: str) -> Path:
        path = self.brief_path(handoff_id)
        self.write(path, text.encode())
        return path

    def brief_path(self, handoff_id: str) -> Path:
        return self.layout.handoff(handoff_id).brief

    def has_brief(self, handoff_id: str) -> bool:
        return self.brief_path(handoff_id).exists()

    def brief(self, handoff_id: str) -> str:
        path = self.brief_path(handoff_id)
        with suppress(UnicodeDecodeError):
            if END_MARKER in (text := once_free(path.read_bytes).decode()):
                return text
        raise HandoffError(*_BRIEF_DAMAGED.filled(path=path))

    def save_transcript(self, handoff_id: str, chunks: Iterable[bytes]) -> Path:
        path = self.layout.handoff(handoff_id).transcript
        self.write(path, chunks)
        return path

    def has_transcript(self, handoff_id: str) -> bool:
        return self.layout.handoff(handoff_id).transcript.is_file()

    def transcript(self, handoff_id: str) -> Iterator[bytes]:
        """Its passages, in chunks of whole ones. Empty if it has no transcript."""
        return chunks_of(self.layout.handoff(handoff_id).transcript)

    def save_sections(self, handoff_id: str, passages: Iterable[bytes]) -> None:
        self.write(self.layout.handoff(handoff_id).sections, passages)

    def add_section(self, handoff_id: str, passage: bytes) -> None:
        with self.lock(f"sections of {handoff_id}"):
            self.save_sections(handoff_id, chain(list(self.sections(handoff_id)), [passage]))

    def sections(self, handoff_id: str) -> Iterator[bytes]:
        """The passages that only its brief points to, in chunks of whole ones."""
        return chunks_of(self.layout.handoff(handoff_id).sections)

    def save_baseline(self, session_id: str, baseline: Baseline) -> None:
        self.write(self.layout.baseline(session_id), msgspec.json.encode(baseline))

    def baseline(self, session_id: str) -> Baseline | None:
        return read_json(self.layout.baseline(session_id), Baseline)

    def set_quiet(self, session_id: str, quiet: bool) -> None:
        self._set_flag(self.layout.quiet_flag(session_id), quiet)

    def is_quiet(self, session_id: str) -> bool:
        return self.layout.quiet_flag(session_id).exists()

    def set_offered(self, handoff_id: str, offered: bool) -> None:
        """An offered handoff waits for DSH to open it as a session."""
        self._set_flag(self.layout.offered / handoff_id, offered)

    def offered(self) -> list[str]:
        return [path.name for path in self.layout.offered.glob("*") if HANDOFF_ID.fullmatch(path.name)]

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Excludes other threads and processes, and is let go when its holder dies."""
        path = self.layout.lock(name)
        self._prepare(path.parent)
        with locked(path, _LOCK_WAIT_SECONDS):
            yield

    def _load_unless_damaged(self, handoff_id: str) -> Handoff | None:
        try:
            return self.load(handoff_id)
        except HandoffError as damage:
            log.warning("%s", damage)
            return None

    def _prepare(self, folder: Path) -> None:
        make_private_folder(folder)
        migrate(self.layout)

    def _set_flag(self, path: Path, raised: bool) -> None:
        if raised:
            self.write(path, b"")
        else:
            once_free(lambda: path.unlink(missing_ok=True))


@contextmanager
def locked(path: Path, wait_seconds: float) -> Iterator[None]:
    from filelock import FileLock, Timeout  # Slow to import, and most commands take no lock.

    try:
        held = FileLock(path, mode=0o600).acquire(timeout=wait_seconds)
    except Timeout:
        raise HandoffError(
            "Another handoff of this session is still under way. Try again.",
            "本会话的另一次交接仍在进行。请重试。",
        ) from None
    with held:
        yield


def chunks_of(path: Path) -> Iterator[bytes]:
    """A file of passages, in chunks of whole ones. Empty if there is no such file."""
    if path.is_file():
        yield from file_chunks(path)


def read_json(path: Path, shape: type[T]) -> T | None:
    try:
        return msgspec.json.decode(once_free(path.read_bytes), type=shape)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise damaged(path) from None


def damaged(path: Path) -> HandoffError:
    return HandoffError(*_DAMAGED.filled(path=path))
