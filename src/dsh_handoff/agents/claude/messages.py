"""What a message in the user's role is. Much that Claude Code logs there was typed by nobody.

Current versions name a message's origin. For older ones, and where they leave it out, the text has to tell.
"""

import re
from collections.abc import Iterator

from dsh_handoff.agents.claude import shapes
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls, events
from dsh_handoff.sessions.events import Event
from dsh_handoff.sessions.records import decode_or_none, typed

HUMAN = "human"
UNSTATED = ""
NOTIFICATION = "<task-notification>"

_CONTEXT = lazy_pattern(
    r"\s*<(system-reminder|ide_opened_file|ide_selection|local-command-caveat)>.*?</\1>\s*", re.S
)
# <bash-stdout>…, or "Another Claude session sent a message:\n<teammate-message teammate_id=…"
_WRAPPED = lazy_pattern(
    r"(?:(?:Another Claude|A peer) session sent a message[^\n]{0,40}\n)?"
    r"<(bash-input|bash-stdout|bash-stderr|local-command-std\w+|teammate-message|cross-session-message"
    r"|agent-message|channel|user-prompt-submit-hook|tick)[ >]"
)
_FROM_AGENTS = ("teammate-message", "cross-session-message", "agent-message")
# Origins of text that is about no work. What any other sent, such as a plugin or a chat, is kept.
_ROUTINE = ("claude-code", "local-command-", "user-prompt-submit-hook", "tick")
# <teammate-message teammate_id="checker" color="blue">
_AGENT_MESSAGE = lazy_pattern(rf'<(?:{"|".join(_FROM_AGENTS)})(?: (?:teammate_id|from)="([^"]*)")?[^<>]*>')
# <pasted_content id="2fca">, and </pasted_content id="2fca">
_AROUND_PASTE = lazy_pattern(r'\n{0,2}</?pasted_content(?: id="\w+")?>\n{0,2}|</?user-memory-input>')
_BEFORE_TYPED = "The user sent a new message while you were working:\n"
_AFTER_TYPED = "\n\nThis is how Claude Code surfaces messages"
_COMMAND_NAME = lazy_pattern(r"<command-name>([^<]*)</command-name>")
_INTERRUPTIONS = ("[Request interrupted by user]", "[Request interrupted by user for tool use]")
# Built-in commands whose text is addressed to the model. The others only change settings.
_SPOKEN_COMMANDS = ("/goal", "/plan", "/compact")


def origin_of(record: shapes.Record) -> str:
    if record.origin and (record.origin.kind != HUMAN or not record.is_meta):
        return record.origin.kind
    if record.turn_origin == "scheduled":
        return "scheduled"
    return "claude-code" if record.is_meta or record.prompt_source == "system" else UNSTATED


def without_context(content: list[shapes.Block]) -> str:
    """The text, less the reminders and the editor's state that are put before and after it."""
    text = shapes.text_of([block for block in content if not _is_context(block.text)])
    start = 0
    while context := _CONTEXT.match(text, start):
        start = context.end()
    before, reminder, _ = text[start:].partition("\n<system-reminder>")
    return before if reminder and text.rstrip().endswith("</system-reminder>") else text[start:]


def message_events(text: str, origin: str) -> list[Event]:
    """The events for any message but a task's notification."""
    if text in _INTERRUPTIONS:
        return [events.Interrupted()]
    wrapped = _WRAPPED.match(text)
    if wrapped and wrapped[1] not in _FROM_AGENTS:
        origin = wrapped[1]
    elif wrapped and origin != HUMAN:
        return list(_agent_messages(text, wrapped[1]))
    if origin == "peer":
        return [events.SubagentReported("another session", text)]
    if origin not in (HUMAN, UNSTATED):
        return [events.Injected(origin, text, is_context=origin.startswith(_ROUTINE))] if text else []
    if text.startswith(("<command-name>", "<command-message>")):
        return typed(_slash_command(text))
    unwrapped, wrappers = _AROUND_PASTE.subn("\n", text)
    return typed(unwrapped.strip() if wrappers else text)


def to_a_subagent(text: str) -> Iterator[Event]:
    """What the person typed to a subagent. One that had ended gets it between two sentences of the host's."""
    if text.startswith(_BEFORE_TYPED):
        text = text.removeprefix(_BEFORE_TYPED).rsplit(_AFTER_TYPED, 1)[0]
    for event in message_events(text, HUMAN):
        if isinstance(event, events.UserSaid):
            yield events.Injected(events.TYPED_TO_SUBAGENT, event.text)


def _is_context(text: str) -> bool:
    found = _CONTEXT.match(text)
    return found is not None and found.end() == len(text)


def _agent_messages(text: str, tag: str) -> Iterator[Event]:
    """A teammate's own words, or a notice in JSON, which may hold its last answer."""
    parts = _AGENT_MESSAGE.split(text)
    for sender, rest in zip(parts[1::2], parts[2::2], strict=True):
        body = rest.partition(f"</{tag}>")[0].strip()
        notice = decode_or_none(body, dict)
        if report := calls.string(notice, "result") if calls.string(notice, "type") else body:
            yield events.SubagentReported(sender or "another session", report)
        else:
            yield events.Injected(tag, body)


def _slash_command(text: str) -> str:
    """A command that expands to a prompt is logged with its message first; a built-in one, with its name."""
    name = _COMMAND_NAME.search(text)
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
    if name and (text.startswith("<command-message>") or (arguments and name[1] in _SPOKEN_COMMANDS)):
        return f"{name[1]} {arguments}".rstrip()
    return ""
