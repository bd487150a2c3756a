"""How our own text is told from the user's, in every agent's log."""

import re

# DSH message source kinds. A brief's source also has `handoffId`, and a pressure note's has `level`.
BRIEF_KIND = "session-handoff"
PRESSURE_KIND = "session-pressure"
NOTICE_KIND = "session-handoff-notice"
FORWARDED_KIND = "session-handoff-result"
COMPACTION_KIND = "session-handoff-compaction"
# Opens the sentence that takes the place of a compaction summary that failed.
STAND_IN_MARKER = "[dsh-handoff: no summary]"
# The MCP tool whose result is a brief.
LOAD_TOOL = "handoff_load"

END_MARKER = "[/dsh-handoff]"
_MARKER = re.compile(r"^\s{0,20}\[dsh-handoff ([0-9a-f]{16})\]", re.MULTILINE)


def marker(handoff_id: str) -> str:
    """Opens a brief wherever it has to travel as a user message."""
    return f"[dsh-handoff {handoff_id}]"


def marked_handoff(text: str) -> str | None:
    found = _MARKER.match(text)
    return found[1] if found else None


def split_marked(text: str) -> tuple[str | None, str]:
    """The handoff whose brief was pasted into a message, and what the person typed around it."""
    found = _MARKER.search(text) if "[dsh-handoff " in text else None
    if found is None:
        return None, text
    _, ended, after = text[found.end() :].rpartition(f"\n{END_MARKER}")
    return found[1], f"{text[: found.start()].strip()}\n{after.strip() if ended else ''}".strip()
