"""What subagents answered: in a call's result, or later in a notification, once either way."""

import html
import re
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.events import Event, SubagentReported, SubagentStarted, ToolReturned

# The start of what Claude Code adds to an answer: "agentId: a38d7a3 (for resuming …" or "<usage>".
_TRAILER = lazy_pattern(r"^(?:agentId: \w+ \(|<usage>)", re.MULTILINE)
_LAUNCHED = ("async_launched", "teammate_spawned", "remote_launched")


class Delegates:
    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._reported: set[int] = set()

    def returned(self, label: str, result: ToolReturned, details: Any) -> Iterator[Event]:
        """The events for the result of a call that started a subagent."""
        child = calls.string(details, "agentId")
        if child:
            self._labels[child] = label
            yield SubagentStarted(child, label)
        if calls.string(details, "status") in _LAUNCHED or result.text.startswith("Async agent launched"):
            yield replace(result, text="[started in the background]")
        else:
            answer = "\n".join(calls.string(block, "text") for block in calls.items(details, "content"))
            yield replace(result, text="", spills=())
            yield from self.reported(child, label, answer or _TRAILER.split(result.text, 1)[0])

    def notified(self, notice: str) -> Iterator[Event]:
        """The report in a `<task-notification>`, after a word on how the task ended if that went wrong."""
        summary, answer = element(notice, "summary"), element(notice, "result")
        text = answer if element(notice, "status") == "completed" else f"{summary}\n{answer}"
        return self.reported(element(notice, "task-id"), summary, html.unescape(text))

    def reported(self, child: str, label: str, text: str) -> Iterator[Event]:
        text = text.strip()
        if text and hash((child, text)) not in self._reported:
            self._reported.add(hash((child, text)))
            yield SubagentReported(self._labels.get(child) or label, text)


def element(notice: str, name: str) -> str:
    """The text between a pair of tags. A result comes last, and older versions do not escape it."""
    head, opened, tail = notice.partition("<result>")
    if name == "result":
        return tail.rpartition("</result>")[0] if opened else ""
    return head.partition(f"<{name}>")[2].partition(f"</{name}>")[0]
