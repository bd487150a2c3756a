"""What counts for a session among the events of its subagents.

Their records stand in the session's own file, inside its progress records, or in files of their own,
depending on the version. The user decides on a subagent's calls too, and may type with the decision.
"""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from dsh_handoff.sessions import events
from dsh_handoff.sessions.events import Event

_REAL = (
    events.CommandPrinted,
    events.Injected,
    events.ToolCalled,
    events.ToolReturned,
    events.SubagentStarted,
    events.Unreadable,
)


def of_one_record(found: Iterable[Event]) -> Iterator[Event]:
    """A subagent's calls are real, but its task, todos and usage are not the session's."""
    asked: list[Event] = []
    for event in found:
        if isinstance(event, events.UserSaid | events.AssistantSaid | events.SubagentReported):
            yield events.Injected("subagent", event.text)
        elif isinstance(event, events.Asked):
            asked = [event]
        elif isinstance(event, events.Answered) and event.text:
            yield from (*asked, event)
        elif isinstance(event, _REAL):
            yield event


class Decisions:
    """Picks the calls that the user refused, and the words that they typed, each once."""

    def __init__(self) -> None:
        self._calls: dict[str, events.ToolCalled] = {}
        self._known: set[str] = set()

    def note(self, event: Event) -> None:
        """Notes an event that the session already has."""
        if isinstance(event, events.Answered) or (isinstance(event, events.ToolReturned) and event.refused):
            self._known.add(event.id)

    def among(self, found: Iterable[Event]) -> Iterator[Event]:
        """`found` has been through `of_one_record`."""
        for event in found:
            if isinstance(event, events.ToolCalled):
                self._calls[event.id] = event
            elif isinstance(event, events.ToolReturned):
                call = self._calls.pop(event.id, None)
                if call and event.refused and event.id not in self._known:
                    yield from (call, replace(event, unchanged=()))  # It may have been changed after all.
            elif isinstance(event, events.Asked | events.Answered) and event.id not in self._known:
                yield event
