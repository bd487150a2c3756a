"""Writing files that are private from the first byte, and whole or absent."""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from dsh_handoff.errors import BadInput

T = TypeVar("T")

# Two seconds in all. Elsewhere a refusal is final.
_BUSY_WAITS = (0.005, 0.015, 0.03, 0.05, 0.1, 0.3, 0.5, 1.0) if sys.platform == "win32" else ()


def once_free(action: Callable[[], T]) -> T:
    """Repeats a file operation that Windows refuses for as long as somebody else has the file open."""
    for wait in _BUSY_WAITS:
        try:
            return action()
        except PermissionError:
            time.sleep(wait)
    return action()


def require_utf8(path: Path) -> None:
    """Refuses a path that no brief or record could name."""
    shown = os.fsencode(path).decode(errors="backslashreplace")
    if shown != os.fsencode(path).decode(errors="ignore"):
        raise BadInput(
            f"The path {shown} is not UTF-8, so a handoff cannot name it. Rename that folder.",
            f"路径 {shown} 不是 UTF-8，交接无法写出它。请重命名该目录。",
        )


def make_private_folder(folder: Path) -> None:
    """Makes a folder and its parents, each for its owner alone, which `mkdir(parents=True)` does not."""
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
        once_free(partial(Path(temporary).replace, path))
    finally:
        Path(temporary).unlink(missing_ok=True)
