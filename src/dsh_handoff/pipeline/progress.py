"""Whether a session got anywhere, so that a chain which only hands itself off can be stopped."""

import hashlib
from collections.abc import Container

from dsh_handoff.pipeline.authorship import only_looks
from dsh_handoff.sessions import events as ev

# Looking around takes a call or two, and is no progress.
_CALLS_THAT_ARE_WORK = 3
# A session with more calls than this is taken to be at work.
_CALLS_COMPARED = 50
# Too few to confirm a guess at a secret in the call.
_MARK_DIGITS = 4


class Progress:
    def __init__(self) -> None:
        self.steps = 0  # The model's answers.
        self.actions = 0  # Calls that run a command or change a file.
        self._calls: dict[str, ev.ToolCalled] = {}  # The first distinct ones, by their marks.

    def add(self, call: ev.ToolCalled) -> None:
        if "handoff" in call.name:
            return
        self.actions += bool(call.command or call.targets)
        if len(self._calls) <= _CALLS_COMPARED:
            asked = f"{call.name} {call.command or call.arguments}".encode(errors="replace")
            self._calls[hashlib.sha256(asked).hexdigest()[:_MARK_DIGITS]] = call

    @property
    def marks(self) -> tuple[str, ...]:
        """What the next session's calls are compared with."""
        return tuple(self._calls)

    @property
    def did_anything(self) -> bool:
        return self.actions > 0 or len(self._calls) >= _CALLS_THAT_ARE_WORK

    def goes_beyond(self, earlier_marks: Container[str]) -> bool:
        """Whether it did work that the sessions before it had not done in just the same way."""
        new = [call for mark, call in self._calls.items() if mark not in earlier_marks]
        return (
            len(self._calls) > _CALLS_COMPARED
            or len(new) >= _CALLS_THAT_ARE_WORK
            or any(call.targets or (call.command and not only_looks(call.command)) for call in new)
        )
