"""Looking through the folders in which agents keep their logs."""

import os
import re

from dsh_handoff.patterns import lazy_pattern

UUID = lazy_pattern(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SAFE_ID = lazy_pattern(r"[\w.-]{1,200}", re.ASCII)


def is_name(identifier: str) -> bool:
    """Whether an id is safe in a path. Ids come from logs, and must not name a file elsewhere."""
    return bool(_SAFE_ID.fullmatch(identifier)) and identifier.strip(".") != ""


def entries(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    """What is in a folder; nothing if it is absent or closed to us."""
    try:
        with os.scandir(folder) as found:
            return list(found)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
