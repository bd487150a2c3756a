"""Choosing among the sessions stored on this machine."""

import os
import time
from functools import lru_cache
from pathlib import Path

from dsh_handoff.agents import places
from dsh_handoff.agents.logs import Log, open_log, try_open_log
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import events
from dsh_handoff.sessions.events import Agent

_SHORTEST_PART = 4
_FLUSH_WAIT_SECONDS = 3
_CONCURRENT_SESSIONS = 10


def stored_sessions() -> list[Log]:
    """Newest first, without subagents. Of a Codex session that spans several files, the current one."""
    logs = sorted(filter(None, map(try_open_log, places.all_logs())), key=lambda log: -log.modified)
    newest: dict[tuple[Agent, str], Log] = {}
    for log in logs:
        if not log.info.is_subagent:
            newest.setdefault((log.info.agent, log.info.id), log)
    return list(newest.values())


def is_directory(cwd: str | None, directory: Path) -> bool:
    """Whether a session's working directory is `directory`, however each is spelled."""
    return cwd is not None and _real(cwd) == _real(str(directory))


def find_session(wanted: str) -> Log:
    """`wanted` is a log file, a DSH session's folder, or any part of a session's id that only one has."""
    path = Path(wanted)
    if os.path.lexists(wanted) or len(path.parts) > 1 or ".jsonl" in wanted:
        return open_log(places.dsh_log(path) or path)
    return session_by_id(wanted, stored_sessions())


def session_by_id(wanted: str, sessions: list[Log]) -> Log:
    matches = [log for log in sessions if log.info.id == wanted]
    if not matches and len(wanted) >= _SHORTEST_PART:
        matches = [log for log in sessions if wanted in log.info.id]
    if len(matches) > 1:
        ids = ", ".join(log.info.id for log in matches[:5])
        raise BadInput(f"{len(matches)} sessions match '{wanted}', such as {ids}. Give more of the id.")
    if matches:
        return matches[0]
    # Where the session exists but cannot be read, opening it raises the real cause.
    for path in places.all_logs():
        if wanted in (path.parent.name, path.stem):
            open_log(path)
    raise BadInput(f"No session or log file is named '{wanted}'. `dsh-handoff sessions` lists them.")


def newest_session(directory: Path) -> Log:
    """Skips sessions that were opened and never used, as DSH makes one for each new tab."""
    for log in stored_sessions():
        if is_directory(log.info.cwd, directory) and was_used(log):
            return log
    raise BadInput(
        f"No session of DSH, Claude Code or Codex has worked in {directory}. "
        "Name a session or a log file; `dsh-handoff sessions` lists them."
    )


def calling_session(directory: Path, session_id: str, call_id: str) -> Log:
    """The session in `directory` that is making a tool call; else the newest there.

    Codex names the session. Claude Code names the call, and writes its log a moment later.
    """
    deadline = time.monotonic() + (_FLUSH_WAIT_SECONDS if call_id else 0)
    while True:
        here = [log for log in stored_sessions() if is_directory(log.info.cwd, directory)]
        named = (log for log in here if log.info.id == session_id)
        calling = (log for log in here[:_CONCURRENT_SESSIONS] if call_id and _holds_call(log, call_id))
        if found := next(named, None) or next(calling, None):
            return found
        if time.monotonic() >= deadline:
            return newest_session(directory)
        time.sleep(0.05)


def was_used(log: Log) -> bool:
    signs = (events.UserSaid, events.BriefReceived, events.Compacted, events.ModelAnswered)
    return log.is_long or any(isinstance(event, signs) for event in log.sample())


def _holds_call(log: Log, call_id: str) -> bool:
    return any(isinstance(event, events.ToolCalled) and event.id == call_id for event in log.sample())


@lru_cache(maxsize=1024)
def _real(directory: str) -> str:
    return directory if "\0" in directory else os.path.normcase(os.path.realpath(directory))
