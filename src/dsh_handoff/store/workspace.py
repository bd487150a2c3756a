"""The copies of a handoff that go into the workspace, for people and for an agent's own grep."""

from pathlib import Path
from typing import NamedTuple

from dsh_handoff.errors import BadInput
from dsh_handoff.files import make_private_folder, require_utf8, write_whole
from dsh_handoff.sessions.events import short_id
from dsh_handoff.store.journal import Handoff

# Only our own files are named, since `handoffDir` may be a folder that holds the user's too.
_IGNORED = (b"/.gitignore", b"/handoff-*")


class Copies(NamedTuple):
    brief: Path
    transcript: Path


def prepare_copies(workspace: Path, handoff_dir: str, handoff: Handoff) -> Copies | None:
    """Where the copies go. None if the folder leads out of the workspace or cannot be made or named."""
    folder = workspace / handoff_dir
    try:
        require_utf8(folder)
        if not folder.resolve().is_relative_to(workspace.resolve(strict=True)):
            return None
        make_private_folder(folder)
        _ignore_in_git(folder / ".gitignore")
    except (BadInput, OSError, RuntimeError):  # A loop of links is a RuntimeError before Python 3.13.
        return None
    session = short_id(handoff.source.id)
    time = handoff.local_time.strftime("%Y%m%d-%H%M%S%f")[:-3]
    stem = f"handoff-{time}-{session}"
    return Copies(folder / f"{stem}.md", folder / f"{stem}.transcript.md")


def _ignore_in_git(path: Path) -> None:
    lines = path.read_bytes().splitlines() if path.is_file() and not path.is_symlink() else []
    if tuple(lines[-2:]) != _IGNORED:  # The last match wins, so ours must be last.
        write_whole(path, b"\n".join([*lines, *_IGNORED, b""]))
