"""Where each thing lies in the store. Only this package knows; docs/formats.md shows it to users."""

import hashlib
import re
from pathlib import Path

from msgspec import Struct

HANDOFF_ID = re.compile(r"[0-9a-f]{16}")


class HandoffFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def journal(self) -> Path:
        return self.folder / "journal.json"

    @property
    def contents(self) -> Path:
        return self.folder / "contents.json"

    @property
    def brief(self) -> Path:
        return self.folder / "brief.md"

    @property
    def transcript(self) -> Path:
        return self.folder / "transcript.md"

    @property
    def sections(self) -> Path:
        return self.folder / "sections.md"

    @property
    def fingerprints(self) -> Path:
        return self.folder / "fingerprints.json"

    @property
    def superseded(self) -> Path:
        return self.folder / "superseded.md"

    @property
    def abandoned_journal(self) -> Path:
        return self.folder / "journal.abandoned.json"

    @property
    def relocation(self) -> Path:
        return self.folder / "relocation.json"

    @property
    def saved_document(self) -> Path:
        return self.folder / "snapshot.md"

    @property
    def saved_state(self) -> Path:
        return self.folder / "snapshot.json"

    @property
    def replaced_document(self) -> Path:
        return self.folder / "replaced.md"


class Layout(Struct, frozen=True):
    root: Path

    @property
    def format(self) -> Path:
        return self.root / "format"

    @property
    def key(self) -> Path:
        """The fingerprints' key. It lies beside the store, so that no copy of the store holds it."""
        return self.root.with_name(f".{self.root.name}.key")

    @property
    def handoffs(self) -> Path:
        return self.root / "handoffs"

    @property
    def offered(self) -> Path:
        return self.root / "offered"

    @property
    def sessions(self) -> Path:
        return self.root / "sessions"

    @property
    def locks(self) -> Path:
        return self.root / "locks"

    def handoff(self, handoff_id: str) -> HandoffFiles:
        return HandoffFiles(self.handoffs / handoff_id)

    def baseline(self, session_id: str) -> Path:
        return self.sessions / f"{file_name(session_id)}.baseline.json"

    def quiet_flag(self, session_id: str) -> Path:
        return self.sessions / f"{file_name(session_id)}.quiet"

    def operations(self, session_id: str) -> Path:
        return self.sessions / f"{file_name(session_id)}.operations.json"

    def missing_services(self, profile: str) -> Path:
        return self.root / "profiles" / f"{file_name(profile)}.json"

    def lock(self, name: str) -> Path:
        return self.locks / file_name(name)


def file_name(key: str) -> str:
    """A safe name for any key. A session's id comes from a log, and may hold anything."""
    return hashlib.sha256(key.encode()).hexdigest()[:32]
