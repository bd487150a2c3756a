"""What `sessions` remembers of each log, so that it opens only those that changed. Titles are redacted."""

from contextlib import suppress
from typing import Self

import msgspec
from msgspec import Struct

from dsh_handoff import __version__
from dsh_handoff.files import make_private_folder, write_whole
from dsh_handoff.home import cache_folder

_FILE = "sessions.json"


class Glance(Struct, frozen=True):
    """What the two ends of a log tell."""

    was_used: bool
    title: str
    context_tokens: int
    pressure: str


class Known(Struct):
    """What the start of a log tells."""

    modified: float
    agent: str
    id: str
    cwd: str | None
    is_subagent: bool
    path: str
    size: int
    glance: Glance | None = None  # Taken once the session is listed.


class Index(Struct):
    version: str = __version__  # Another version may read or redact differently.
    known: dict[str, Known] = {}  # By `Stored.key`.

    @classmethod
    def load(cls) -> Self:
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            index = msgspec.json.decode((cache_folder() / _FILE).read_bytes(), type=cls)
            if index.version == __version__:
                return index
        return cls()

    def save(self) -> None:
        """Listing works without the index, so a failure to write it is no error."""
        with suppress(OSError, UnicodeEncodeError):
            make_private_folder(cache_folder())
            write_whole(cache_folder() / _FILE, msgspec.json.encode(self))
