"""Bringing back long output that an agent moved to a file.

The pointer is ordinary output, which any command can print. So a file is read only if it really lies in
this session's own spill folder and belongs to this user.
"""

import os
import stat
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from dsh_handoff.brief.shorten import start_of
from dsh_handoff.sessions.events import ToolReturned

MAX_SPILL_CHARS = 16 * 2**20


def with_spills(result: ToolReturned, owns_spill: Callable[[Path], bool]) -> ToolReturned:
    """The result with its whole text. `owns_spill` says whether a path is in the session's spill folder."""
    for pointer in result.spills:
        whole = _read_own(Path(pointer), owns_spill)
        if whole is not None:
            return replace(result, text=whole)
    return replace(
        result, text=f"{result.text}\n[The full output is gone, or is not this session's to copy.]"
    )


def _read_own(pointer: Path, owns_spill: Callable[[Path], bool]) -> str | None:
    try:
        path = pointer.resolve(strict=True)
        if not owns_spill(path) or not _is_own_file(path.lstat()):
            return None
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            text = file.read(MAX_SPILL_CHARS + 1)
    except (OSError, ValueError, RuntimeError):
        return None
    if len(text) <= MAX_SPILL_CHARS:
        return text
    return f"{start_of(text, MAX_SPILL_CHARS)}\n[Cut at {MAX_SPILL_CHARS} characters. The rest: {path}]"


def _is_own_file(found: os.stat_result) -> bool:
    """A second link would let the name stand for a file from anywhere."""
    owned = not hasattr(os, "getuid") or found.st_uid == os.getuid()
    return owned and stat.S_ISREG(found.st_mode) and found.st_nlink == 1
