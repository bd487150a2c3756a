"""Choosing among the sessions stored on this machine."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from dsh_handoff.agents.protocol import Agent, Log, Stored
from dsh_handoff.agents.registry import all_agents, all_titles
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import events

_SHORTEST_PART = 4
_FLUSH_WAIT_SECONDS = 3
_CONCURRENT_SESSIONS = 10
_ACTIVE_SECONDS = 600


Warn = Callable[[str], None]  # Is told why a session or a store cannot be read.


def _ignore(_: str) -> None:
    pass


def newest_first(agents: Iterable[Agent], warn: Warn) -> list[Stored]:
    """The agents' sessions, unopened. A store that cannot be read costs only its own."""
    found: list[Stored] = []
    for agent in agents:
        try:
            found += agent.stored()
        except (BadInput, OSError) as error:
            warn(str(error))
    return sorted(found, key=lambda stored: -stored.modified)


def opened(stored: Stored, warn: Warn) -> Log | None:
    try:
        return stored.open()
    except (BadInput, OSError) as error:
        warn(str(error))
        return None


def stored_sessions(warn: Warn = _ignore) -> Iterator[Log]:
    """Every agent's, newest first, without subagents. Of a session with several files, the current one."""
    seen: set[tuple[str, str]] = set()
    for stored in newest_first(all_agents(), warn):
        log = opened(stored, warn)
        if log and not log.info.is_subagent and (log.info.agent, log.info.id) not in seen:
            seen.add((log.info.agent, log.info.id))
            yield log


def stored_ids() -> set[str]:
    """The ids of all sessions that still exist, even if one cannot be read or was archived."""
    return {session_id for agent in all_agents() for session_id in agent.stored_ids()}


def open_log(path: Path) -> Log:
    """The session in a file or folder, whichever agent wrote it. Raises `BadInput` if there is none."""
    if not path.exists():
        raise BadInput(f"{path} does not exist.")
    # A younger agent's records may pass for an older one's, whose format it took up, so it looks first.
    for agent in reversed(list(all_agents())):
        if log := agent.open(path):
            return log
    if not path.is_file():
        raise BadInput(f"{path} is not a file.")
    raise BadInput(
        f"{path} is not a session log of {all_titles()}, or its start is missing. "
        "A log is UTF-8 JSON lines, plain or compressed with zstd."
    )


def is_directory(cwd: str | None, directory: Path) -> bool:
    """Whether a session's working directory is `directory`, however each is spelled."""
    return cwd is not None and _real(cwd) == _real(str(directory))


def find_session(wanted: str) -> Log:
    """`wanted` is a log file, a session's folder, or any part of a session's id that only one has."""
    path = Path(wanted)
    if os.path.lexists(wanted) or len(path.parts) > 1 or ".jsonl" in wanted:
        return open_log(path)
    return session_by_id(wanted)


def session_by_id(wanted: str) -> Log:
    sessions = list(stored_sessions())
    matches = [log for log in sessions if log.info.id == wanted]
    if not matches and len(wanted) >= _SHORTEST_PART:
        matches = [log for log in sessions if wanted in log.info.id]
    if len(matches) > 1:
        ids = ", ".join(log.info.id for log in matches[:5])
        raise BadInput(f"{len(matches)} sessions match '{wanted}', such as {ids}. Give more of the id.")
    if matches:
        return matches[0]
    # Where the session exists but cannot be read, opening it raises the real cause.
    for agent in all_agents():
        agent.open_by_id(wanted)
    raise BadInput(f"No session or log file is named '{wanted}'. `dsh-handoff sessions` lists them.")


def newest_session(directory: Path, warn: Warn = _ignore) -> Log:
    """Skips sessions that were opened and never used, as an agent may make one for each new tab."""
    for log in stored_sessions(warn):
        if is_directory(log.info.cwd, directory) and was_used(log):
            return log
    raise BadInput(
        f"No session of {all_titles()} has worked in {directory}. "
        "Name a session or a log file; `dsh-handoff sessions` lists them."
    )


def calling_session(directory: Path, meta: Mapping[str, Any], tool: str) -> Log:
    """The session in `directory` that is making the MCP call with this `_meta`; else the newest there.

    An agent names the session or the call, or else its log ends in a call of `tool` that has no result.
    It may write its log a moment later.
    """
    callers = [agent.caller(meta) for agent in all_agents()]
    session_ids = {caller.session_id for caller in callers}
    call_id = next((caller.call_id for caller in callers if caller.call_id), "")
    deadline = time.monotonic() + (_FLUSH_WAIT_SECONDS if call_id else _FLUSH_WAIT_SECONDS / 6)
    while True:
        here = (log for log in stored_sessions() if is_directory(log.info.cwd, directory))
        for log in islice(here, _CONCURRENT_SESSIONS):
            if log.info.id in session_ids if any(session_ids) else _is_calling(log, call_id, tool):
                return log
        if time.monotonic() >= deadline:
            return newest_session(directory)
        time.sleep(0.05)


def was_used(log: Log) -> bool:
    signs = (events.UserSaid, events.BriefReceived, events.Compacted, events.ModelAnswered)
    return log.is_long or any(isinstance(event, signs) for event in log.sample())


def _is_calling(log: Log, call_id: str, tool: str) -> bool:
    waiting = ""
    for event in log.sample():
        if isinstance(event, events.ToolCalled):
            if call_id and event.id == call_id:
                return True
            waiting = event.id if event.name.endswith(tool) else waiting
        elif isinstance(event, events.ToolReturned) and event.id == waiting:
            waiting = ""
    return bool(waiting) and not call_id and time.time() - log.modified < _ACTIVE_SECONDS


@lru_cache(maxsize=1024)
def _real(directory: str) -> str:
    return directory if "\0" in directory else os.path.normcase(os.path.realpath(directory))
