"""Editing another program's settings: all of its files or none, and nothing in them but our entries."""

import os
import stat
import sys
from pathlib import Path

from dsh_handoff.agents.protocol import Edits
from dsh_handoff.errors import BadInput, HandoffError
from dsh_handoff.files import write_whole

_BOM = "\ufeff"


def planned(edits: Edits) -> dict[Path, str]:
    """The new text of each file that the edits change. An absent file reads as empty."""
    changed = {}
    for path, edit in edits.items():
        try:
            stored = path.read_bytes().decode() if path.exists() else ""
            before = stored.removeprefix(_BOM)
            after = edit(before)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{path} cannot be edited safely, so nothing was changed: {error}") from None
        if after != before:
            changed[path] = _BOM + after if stored != before else after
    return changed


def edit_all(edits: Edits) -> list[Path]:
    """Makes the edits, and returns the files that changed. One that ends up empty is deleted."""
    changed = planned(edits)
    deleted = [path for path, text in changed.items() if not text and not path.is_symlink()]
    staged: dict[Path, Path] = {}
    try:
        # All are written beside their places first. Renaming them then needs no room on the disk.
        for path, text in changed.items():
            if path not in deleted:
                target = path.resolve()  # Settings are often links into a repository of dotfiles.
                staged[target] = target.with_name(f"{target.name}.{os.getpid()}.new")
                _stage(staged[target], target, text or ("{}\n" if path.suffix == ".json" else ""))
    except OSError as error:
        for temporary in filter(os.path.lexists, staged.values()):
            temporary.unlink()
        raise HandoffError(f"{path} cannot be written, so nothing was changed: {error.strerror}") from None
    for target, temporary in staged.items():
        temporary.replace(target)
    for path in deleted:
        path.unlink()
    return list(changed)


def _stage(temporary: Path, target: Path, text: str) -> None:
    """Writes what will replace `target`, with its mode and owner, or else with its folder's owner."""
    for folder in reversed(target.parents):
        if not folder.exists():
            folder.mkdir(mode=0o700)
            _give_to_owner_of(folder.parent, folder)
    write_whole(temporary, text.encode(), stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o600)
    _give_to_owner_of(target if target.exists() else target.parent, temporary)


def _give_to_owner_of(model: Path, made: Path) -> None:
    """Under sudo, a file of root's would lock the user out of their own settings."""
    if sys.platform != "win32" and os.geteuid() == 0:
        status = model.stat()
        os.chown(made, status.st_uid, status.st_gid, follow_symlinks=False)
