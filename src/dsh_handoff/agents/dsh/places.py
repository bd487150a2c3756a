"""Where DSH keeps its logs and its long output."""

import hashlib
import os
import tempfile
from pathlib import Path

from dsh_handoff.agents.folders import entries, is_name
from dsh_handoff.patterns import lazy_pattern

# session.jsonl, session.v4.jsonl.zstd
_LOG = lazy_pattern(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")


def dsh_log(folder: os.PathLike[str]) -> Path | None:
    """The log in a session's folder. DSH leaves older formats beside the current one; the highest counts."""
    named = ((_LOG.fullmatch(entry.name), entry.path) for entry in entries(folder))
    generations = [(int(name[1] or 0), path) for name, path in named if name]
    return Path(max(generations)[1]) if generations else None


def dsh_session_log(root: Path, session_id: str) -> Path | None:
    """A session's log under `root`, which holds one folder for each working directory."""
    folders = (Path(project, session_id) for project in entries(root)) if is_name(session_id) else ()
    return next(filter(None, map(dsh_log, folders)), None)


def is_spill_of(session_id: str, spill_root: Path | None, path: Path) -> bool:
    """Whether the resolved `path` is in the session's folder under `spill_root`, or an earlier run's root."""
    root = path.parent.parent
    of_an_earlier_run = root.parent == Path(tempfile.gettempdir()).resolve() and root.match("dsh-spill-*")
    in_root = of_an_earlier_run or (spill_root is not None and root == spill_root.resolve())
    return in_root and path.parent.name == f"session-{hashlib.sha256(session_id.encode()).hexdigest()[:12]}"
