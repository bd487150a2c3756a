"""Messages that were sent while Claude Code was at work.

One waits in a queue, whose changes are logged. It leaves in one of three ways: `dequeue`, and a record of
its own follows; `remove`, when the running turn takes it in, which only newer versions follow with a
record; or `popAll`, when the user takes it back. This module finds those that get no record.
"""

from dsh_handoff.agents.claude import shapes
from dsh_handoff.agents.claude.messages import without_context
from dsh_handoff.patterns import lazy_pattern

_BARE_COMMAND = lazy_pattern(r"/[\w:-]+\s*")  # Such as /exit, which the model never sees.


class Queue:
    def __init__(self) -> None:
        self._waiting: list[str] = []
        self._dequeued = 0
        self._absorbed: list[str] = []
        self._given_out: list[str] = []

    def changed(self, record: shapes.Record) -> None:
        text = without_context(shapes.blocks_in(record.content))
        if record.operation == "enqueue":
            self._waiting.append(text)
        elif record.operation == "dequeue":
            self._dequeued += 1
        elif record.operation == "popAll" and not text:
            self._waiting.clear()
        elif (left := _take(self._waiting, text)) and _is_absorbed(record):
            self._absorbed.append(left)

    def started_turn(self, text: str, is_prompt: bool) -> list[str]:
        """Notes a message that has a record. Returns those that a kill left in the queue before it."""
        if self._dequeued or text in self._waiting:
            _take(self._waiting, text)
            self._dequeued = max(self._dequeued - 1, 0)
            return self.absorbed()
        return self.rest() if is_prompt else []

    def joined_turn(self, text: str) -> bool:
        """Notes a message that has a record in the running turn. Returns whether it is news."""
        if text in self._given_out:
            self._given_out.remove(text)
            return False
        if text not in self._absorbed and text in self._waiting:
            self._waiting.remove(text)
        else:
            _take(self._absorbed, text)
        return True

    def absorbed(self) -> list[str]:
        """Gives out the messages that the turn took in without a record."""
        found, self._absorbed = self._absorbed, []
        self._given_out += found
        return [text for text in found if not _BARE_COMMAND.fullmatch(text)]

    def rest(self) -> list[str]:
        """Gives out all that is left, seen by the model or not."""
        self._absorbed += self._waiting
        found = self.absorbed()
        self._waiting, self._given_out, self._dequeued = [], [], 0
        return found


def _is_absorbed(record: shapes.Record) -> bool:
    return record.operation == "remove" and record.reason in ("", "absorbed_mid_turn")


def _take(texts: list[str], wanted: str) -> str:
    """Takes out `wanted`, or else the oldest: older versions do not say which one left."""
    return texts.pop(texts.index(wanted) if wanted in texts else 0) if texts else ""
