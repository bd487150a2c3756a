"""The saved document's file. A cloned repository decides what is there, so no link leads anywhere else."""

import os
import stat
from pathlib import Path

from dsh_handoff.errors import BadInput
from dsh_handoff.files import write_whole
from dsh_handoff.git import GitState, Status, enclosing_repository

DOCUMENT = "docs/handoffs/current.md"
# Whatever else stands in the document's place is kept up to this size, and above it is not replaced.
MAX_REPLACED_BYTES = 16 * 2**20
# Whatever its folder allows, the document is neither a program nor for everyone to write.
_WIDEST_MODE = 0o664


class TooLarge(Exception):
    pass


class DocumentFile:
    def __init__(self, workspace: Path) -> None:
        self.root = enclosing_repository(workspace) or workspace.resolve()
        self.name = self._file().relative_to(self.root).as_posix()  # As Git knows it.
        self.path = self.root / DOCUMENT

    def read(self, max_bytes: int) -> bytes | None:
        try:
            with self._file().open("rb") as file:
                if os.fstat(file.fileno()).st_size > max_bytes:
                    raise TooLarge
                return file.read()
        except FileNotFoundError:
            return None

    def write(self, data: bytes) -> None:
        file = self._file()
        file.parent.mkdir(parents=True, exist_ok=True)
        model = file if file.exists() else file.parent
        write_whole(file, data, stat.S_IMODE(model.stat().st_mode) & _WIDEST_MODE)

    def other_changes(self, state: GitState | None) -> list[Status]:
        return [status for status in (state.status if state else ()) if status.path != self.name]

    def contains(self, path: str) -> bool:
        """For a path that the document names. A link at its end is never followed."""
        full = self.root / path
        plain = "\0" not in path and not Path(path).anchor and ".." not in Path(path).parts
        return plain and _real(full.parent).is_relative_to(self.root)

    def _file(self) -> Path:
        """Looked up at each use, since the workspace can change while a model writes."""
        wanted = self.root / DOCUMENT
        folder = _real(wanted.parent)
        if not folder.is_relative_to(self.root) or ".git" in folder.relative_to(self.root).parts:
            raise BadInput(
                f"{wanted.parent} is a link out of the working tree, which is not followed.",
                f"{wanted.parent} 是指向工作区之外的链接，不会跟随。",
            )
        file = folder / wanted.name
        if file.is_symlink():
            raise BadInput(
                f"{wanted} is a link, which is not followed. Put the file itself there.",
                f"{wanted} 是链接，不会跟随。请把文件本身放在那里。",
            )
        for path in (wanted.parent.parent, wanted.parent):
            if os.path.lexists(path) and not path.is_dir():
                raise BadInput(
                    f"{path} is not a folder, so it cannot hold {DOCUMENT}.",
                    f"{path} 不是目录，无法存放 {DOCUMENT}。",
                )
        if file.exists() and not file.is_file():
            raise BadInput(f"{wanted} is not a file.", f"{wanted} 不是文件。")
        return file


def _real(path: Path) -> Path:
    """Before Python 3.13, pathlib's own `resolve` raises on a loop of links."""
    return Path(os.path.realpath(path))
