"""What subagents answered. Older versions may log one answer twice: in a result, and in a notification."""

from collections.abc import Iterator
from typing import Any

from dsh_handoff.agents.codex.prompts import element
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.events import Event, SubagentReported, SubagentStarted
from dsh_handoff.sessions.records import decode_or_none

WAITING_TOOLS = ("wait", "wait_agent")
NOTIFICATION = "<subagent_notification>"


class Delegates:
    def __init__(self) -> None:
        self._labels: dict[str, str] = {}
        self._reported: set[int] = set()

    def started(self, child: str, label: str) -> list[Event]:
        self._labels[child] = label
        return [SubagentStarted(child, label)]

    def wrote(self, author: str, message: str) -> Iterator[Event]:
        """The report in a message between agents, which opens with a header."""
        _, has_header, payload = message.partition("\nPayload:\n")
        return self._report(author, payload if has_header else message)

    def notified(self, message: str) -> Iterator[Event]:
        notice = decode_or_none(element(message, NOTIFICATION[1:-1]), dict)
        return self._ended(calls.string(notice, "agent_path", "agent_id"), calls.member(notice, "status"))

    def waited(self, output: str) -> list[Event]:
        statuses = calls.member(decode_or_none(output, dict), "status")
        return [event for child, status in statuses.items() for event in self._ended(child, status)]

    def _ended(self, child: str, status: Any) -> Iterator[Event]:
        return self._report(child, calls.string(status, "completed", "errored"))

    def _report(self, child: str, text: str) -> Iterator[Event]:
        if text.strip() and hash((child, text)) not in self._reported:
            self._reported.add(hash((child, text)))
            yield SubagentReported(self._labels.get(child) or child.removeprefix("/root/"), text)
