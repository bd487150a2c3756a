"""Where each agent keeps its logs."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from dsh_handoff.home import dsh_home

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DSH_LOG = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")
_SAFE_ID = re.compile(r"[\w.-]{1,200}", re.ASCII)


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def codex_home() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def all_logs() -> Iterator[Path]:
    for project in _entries(dsh_home() / "sessions"):
        yield from filter(None, map(dsh_log, _entries(project)))
    for project in _entries(claude_home() / "projects"):
        yield from (Path(entry) for entry in _entries(project) if entry.name.endswith(".jsonl"))
    yield from _rollouts(codex_home(), "*")


def stored_ids() -> set[str]:
    """From names alone, so that a session counts even if its log cannot be read or was archived."""
    paths = [*all_logs(), *(codex_home() / "archived_sessions").glob("*.jsonl*")]
    return {name for path in paths for name in (path.parent.name, path.stem, *UUID.findall(path.name))}


def dsh_log(folder: os.PathLike[str]) -> Path | None:
    """DSH leaves a session's older formats beside the current one, and the highest counts."""
    named = ((_DSH_LOG.fullmatch(entry.name), entry.path) for entry in _entries(folder))
    generations = [(int(name[1] or 0), path) for name, path in named if name]
    return Path(max(generations)[1]) if generations else None


def dsh_session_log(root: Path, session_id: str) -> Path | None:
    """`root` holds one folder for each working directory."""
    folders = (Path(project, session_id) for project in _entries(root)) if _is_name(session_id) else ()
    return next(filter(None, map(dsh_log, folders)), None)


def claude_subagent_log(parent: Path, agent_id: str) -> Path | None:
    name = f"agent-{agent_id}.jsonl"
    places = (parent.with_suffix("") / "subagents" / name, parent.parent / name) if _is_name(agent_id) else ()
    return next((path for path in places if path.is_file()), None)


def claude_spill_folder(log: Path) -> Path:
    return log.with_suffix("") / "tool-results"


def claude_subagent_ids(parent: Path) -> list[str]:
    logs = (parent.with_suffix("") / "subagents").glob("agent-*.jsonl")
    return sorted(path.stem.removeprefix("agent-") for path in logs)


def codex_rollout(beside: Path, rollout_id: str) -> Path | None:
    """A rollout's name ends in its id. It is sought in the Codex home of `beside`, else in its folder."""
    if not _is_name(rollout_id):
        return None
    homes = [folder.parent for folder in beside.parents if folder.name in ("sessions", "archived_sessions")]
    pattern = f"*[-_]{rollout_id}"
    found = _rollouts(homes[0], pattern, archived=True) if homes else beside.parent.glob(f"{pattern}.jsonl*")
    return next(iter(found), None)


def _rollouts(home: Path, name: str, archived: bool = False) -> Iterator[Path]:
    yield from (home / "sessions").glob(f"*/*/*/{name}.jsonl*")
    if archived:
        yield from (home / "archived_sessions").glob(f"{name}.jsonl*")


def _is_name(identifier: str) -> bool:
    """Ids come from logs, so one must not be able to name a file elsewhere."""
    return bool(_SAFE_ID.fullmatch(identifier)) and identifier.strip(".") != ""


def _entries(folder: os.PathLike[str]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []
