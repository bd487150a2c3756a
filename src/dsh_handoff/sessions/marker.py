"""How our own text is told from the user's, in every agent's log."""

import re
from typing import NamedTuple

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
RECALL_TOOL = "handoff_recall"

END_MARKER = "[/dsh-handoff]"
# Follows the marker in the one-line prompt that starts another agent.
TAKING_OVER = "You are taking over from an earlier session."
_MARKER = re.compile(r"\[dsh-handoff ([0-9a-f]{16})\]")
_TITLE = re.compile(r"[\s>]*# ")
_LINE_END = re.compile(r"[ \t\r]*(?:\n|\Z)")
# A code fence that opens a line, or the marker of a brief's start or end.
_STRUCTURE = re.compile(rf"^[ \t]*(?P<fence>```+)|{_MARKER.pattern}|{re.escape(END_MARKER)}", re.MULTILINE)


class Marked(NamedTuple):
    """A message, with our own text taken out of it."""

    handoff_ids: list[str]
    own: str  # What the person typed.
    unfinished: str = ""  # A brief that was pasted in part, so that where their words resume is unknown.


def marker(handoff_id: str) -> str:
    """Opens a brief wherever it has to travel as a user message."""
    return f"[dsh-handoff {handoff_id}]"


def marked_handoff(text: str) -> str | None:
    found = _MARKER.match(text[:100].lstrip())
    return found[1] if found else None


def split_marked(text: str) -> Marked:
    """Finds the briefs and first prompts in a message. A marker within a sentence is the person's own."""
    handoff_ids, own = [], []
    resumes = position = 0
    unfinished = ""
    last_end = text.rfind(END_MARKER)
    while found := _MARKER.search(text, position):
        position = found.end()
        is_alone = _LINE_END.match(text, position) and not _line_before(text, found.start())
        if text.startswith(f" {TAKING_OVER}", position):
            position = text.find("\n", position) + 1 or len(text)
        elif _TITLE.match(text, position) or (is_alone and last_end > position):
            end = _end_of_brief(text, position)
            position, unfinished = end or len(text), "" if end else text[found.start() :]
        elif not is_alone:
            continue
        handoff_ids.append(found[1])
        own.append(text[resumes : found.start()].strip())
        resumes = position
    if not handoff_ids:
        return Marked([], text)
    return Marked(handoff_ids, "\n".join(filter(None, [*own, text[resumes:].strip()])), unfinished)


def _end_of_brief(text: str, start: int) -> int:
    """The position after its last end marker, or 0. Markers in what a brief quotes do not count."""
    end, fence = 0, ""
    for found in _STRUCTURE.finditer(text, start):
        if found["fence"]:
            fence = "" if fence and len(found["fence"]) >= len(fence) else fence or found["fence"]
        elif fence:
            continue
        elif found[0] == END_MARKER:
            end = found.end()
        elif end and not _line_before(text, found.start()).startswith(">"):
            break
    return end


def _line_before(text: str, position: int) -> str:
    """What stands before `position` on its line, as far as an indent could reach."""
    return text[max(position - 200, 0) : position].rpartition("\n")[2].strip()
