"""Telling a call that a person declined from one that failed, and finding what they typed with it."""

import re
from typing import NamedTuple

from dsh_handoff.agents.claude import shapes
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls

# The user doesn't want to proceed with this tool use. … To tell you how to proceed, the user said:\nuse b.py
_REFUSAL = lazy_pattern(
    r"(?:The user doesn't want to (?:proceed with this tool use|take this action right now)"
    r"|Permission for this tool use was denied)\.(?P<with_words>.{0,300}?[Tt]he user said:\n)?",
    re.S,
)
_ADDED_NOTE = "\n\nNote: The user's next message may"
# What Claude Code itself sends when the user chooses to talk about a question instead of answering it.
_CANNED = ("The user wants to clarify these questions", "The user has indicated they have provided enough")


class Refusal(NamedTuple):
    words: str


def refusal_in(text: str, record: shapes.Record, is_shell: bool, has_run: bool) -> Refusal | None:
    """The refusal that a failed call's result reports, if it is one.

    Older versions have only the result's text, which a command could print. From version 2 on, a failed
    command's result opens with its exit code instead.
    """
    found = _REFUSAL.match(text)
    words = record.user_feedback
    if not words:
        was_accepted = calls.string(record.permission_decision, "decision") == "accept"
        may_be_printed = is_shell and not record.tool_denial_kind and record.version[:2] in ("", "1.")
        if (
            not found
            or was_accepted
            or may_be_printed
            or record.tool_denial_kind not in ("", None, "user-rejected")
        ):
            return None
        words = text[found.end() :].partition(_ADDED_NOTE)[0] if found["with_words"] else ""
    if not words and (has_run or record.tool_call_ended):
        return None  # Stopping a call that is under way is worded as a refusal too.
    return Refusal("" if words.startswith(_CANNED) else words)
