"""Keeping compiled rules in the user's cache folder. No value from a session is ever compiled into them."""

import os
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import hyperscan
from platformdirs import user_cache_path

from dsh_handoff.files import make_private_folder, write_whole


def cache_path(name: str, made_from: object) -> Path:
    """Where a database lies. Its name changes with what it is made from, and with Hyperscan's version."""
    folder = os.environ.get("KF_RULE_CACHE_DIR") or user_cache_path("dsh-handoff", appauthor=False)
    version = repr((made_from, vars(hyperscan)["__version__"]))
    return Path(folder, f"{name}-{zlib.crc32(version.encode()):08x}.hyperscan")


def cached(path: Path, build: Callable[[], hyperscan.Database]) -> hyperscan.Database:
    """Loads the database, or else builds and stores it."""
    # Hyperscan checks the file's checksum, and that it suits this processor.
    with suppress(OSError, hyperscan.error):
        return hyperscan.loadb(path.read_bytes(), hyperscan.HS_MODE_BLOCK)
    database = build()
    with suppress(OSError):  # Then the next process builds it again.
        make_private_folder(path.parent)
        write_whole(path, hyperscan.dumpb(database))
    return database
