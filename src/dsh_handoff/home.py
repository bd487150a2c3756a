"""Where DSH keeps its files."""

import os
from pathlib import Path


def dsh_home() -> Path:
    return Path(os.environ.get("DSH_HOME", "").strip() or "~/.dsh").expanduser().absolute()


def cache_folder() -> Path:
    """For our own small files that may be deleted at any time."""
    return dsh_home() / "dsh-handoff" / "cache"
