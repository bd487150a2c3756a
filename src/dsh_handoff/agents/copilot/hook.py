"""Giving Copilot CLI the ledger back. It has no hook after a compaction, so this takes two steps.

`preCompact` notes how long the log is. Each later prompt or tool result looks whether a compaction has ended
since, and the first that finds one carries the ledger.
"""

import json
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from dsh_handoff.agents.copilot.shapes import Data, Record
from dsh_handoff.agents.folders import is_name
from dsh_handoff.agents.json_log import JsonLog
from dsh_handoff.agents.protocol import Log
from dsh_handoff.agents.session_start import windows_line
from dsh_handoff.files import make_private_folder, write_whole
from dsh_handoff.home import cache_folder
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.lines import Extent, read_lines
from dsh_handoff.sessions.records import DAMAGE, decode

_EVENTS = ("preCompact", "userPromptSubmitted", "postToolUse")


def hooks_file(hook: list[str] | None) -> str:
    """The text of our own file of hooks; given None, nothing, which deletes it."""
    if not hook:
        return ""
    entry = {"type": "command", "bash": shlex.join(hook), "powershell": windows_line(hook)}
    return json.dumps({"version": 1, "hooks": {event: [entry] for event in _EVENTS}}, indent=2) + "\n"


def answer(
    event: Mapping[str, Any], open_log: Callable[[str], JsonLog | None], ledger_of: Callable[[Log], str]
) -> object:
    session = calls.string(event, "sessionId")  # A subagent has one of its own, and no log by that name.
    note = cache_folder() / "compacting" / session
    if not is_name(session) or not ("trigger" in event or note.exists()):
        return None
    log = open_log(session)
    if "trigger" in event:
        # Early in a session, the log may not be on disk yet.
        is_own = log or Path(calls.string(event, "transcriptPath")).parent.name == session
        if is_own and not note.exists():
            make_private_folder(note.parent)
            write_whole(note, str(log.size if log else 0).encode())
        return None
    if log is None:
        return None
    ended = _compactions_ended(log, note)
    if not ended:
        return None
    try:
        note.unlink()
    except FileNotFoundError:  # The hook of a call that ran beside this one carries it.
        return None
    return {"additionalContext": ledger_of(log)} if any(ended) else None


def _compactions_ended(log: JsonLog, note: Path) -> list[bool]:
    """Whether each that has ended since the note succeeded."""
    start = 0
    with suppress(OSError, ValueError):
        start = int(note.read_bytes())
    if start > log.size:  # The session was rewound.
        return [False]
    ended = []
    for line in read_lines(Extent(log.path, log.size, start)):
        if isinstance(line, bytes) and b'"session.compaction_complete"' in line:
            with suppress(*DAMAGE):
                record = decode(line, Record)
                if record.type == "session.compaction_complete" and not record.agent_id:
                    ended.append(decode(record.data, Data).success)
    return ended
