"""Bringing back long output that DSH moved to a temporary file.

The pointer is ordinary output, which any command can print. So a file is read only if it really lies in
this session's own spill folder and belongs to this user.
"""

import hashlib
import os
import stat
import tempfile
from pathlib import Path

from msgspec.structs import replace

from dsh_handoff.brief.shorten import start_of
from dsh_handoff.sessions.events import ToolReturned

MAX_SPILL_CHARS = 16 * 2**20


def with_spills(result: ToolReturned, session_id: str, spill_root: Path | None) -> ToolReturned:
    """`spill_root` holds DSH's folder for each session, or for Claude Code the files themselves."""
    for pointer in result.spills:
        whole = _read_own(Path(pointer), session_id, spill_root)
        if whole is not None:
            return replace(result, text=whole)
    return replace(
        result, text=f"{result.text}\n[The full output is gone, or is not this session's to copy.]"
    )


def _read_own(pointer: Path, session_id: str, spill_root: Path | None) -> str | None:
    own_folder = f"session-{hashlib.sha256(session_id.encode()).hexdigest()[:12]}"
    try:
        path = pointer.resolve(strict=True)
        root = path.parent.parent
        of_an_earlier_run = root.parent == Path(tempfile.gettempdir()).resolve() and root.match("dsh-spill-*")
        in_root = of_an_earlier_run or (spill_root is not None and root == spill_root.resolve())
        is_own = (in_root and path.parent.name == own_folder) or (
            spill_root is not None and path.parent == spill_root.resolve()
        )
        if not is_own or not _is_own_file(path.lstat()):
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
