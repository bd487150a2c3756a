"""Writing files that are private from the first byte, and whole or absent."""

import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path


def make_private_folder(folder: Path) -> None:
    """Unlike `mkdir(parents=True)`, this gives the mode to each folder that it makes."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def write_whole(path: Path, data: bytes | Iterable[bytes], mode: int = 0o600) -> None:
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=f"{path.name}.", suffix=".tmp")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            if sys.platform != "win32":
                os.fchmod(descriptor, mode)
            os.fsync(descriptor)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)
