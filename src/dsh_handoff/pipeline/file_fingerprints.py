"""Fingerprints of files, to tell later whether they have changed."""

import hashlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from dsh_handoff.git import FINGERPRINT_DIGITS

MAX_HASHED_BYTES = 64 * 2**20


def fingerprints(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """A value for each path that changes with its content; empty where there is no file.

    It is the start of the blob id, with line ends as LF, so that checkouts on different systems agree.
    """
    return {path: _fingerprint(root / path) for path in paths}


def _fingerprint(path: Path) -> str:
    try:
        found = path.lstat()
        if stat.S_ISLNK(found.st_mode):
            content = os.fsencode(path.readlink())
        elif not stat.S_ISREG(found.st_mode):
            content = b"\0not a file"
        elif found.st_size > MAX_HASHED_BYTES:
            content = b"\0%d %d" % (found.st_size, found.st_mtime_ns)
        else:
            content = path.read_bytes().replace(b"\r\n", b"\n")
    except OSError:
        return ""
    blob = hashlib.sha1(b"blob %d\0" % len(content), usedforsecurity=False)
    blob.update(content)
    return blob.hexdigest()[:FINGERPRINT_DIGITS]
