"""One piece of work that the user waits for, as its flow and the user's buttons share it.

A flow waits in only two places, for the session to stop and for the model, and `cancel` ends both at once.
Before it changes a session or a saved document, it calls `commit`. So a cancelled operation leaves those as
they were, and one that has committed runs to its true end.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from dsh_handoff.engine.host import Hold
from dsh_handoff.engine.model_requests import Abort
from dsh_handoff.errors import HandoffError
from dsh_handoff.phrase import Phrase

Stage = Literal["waiting", "asking", "working", "cancelling", "finishing"]


class Cancelled(HandoffError):
    """The user stopped it on purpose, so it is shown as no failure."""

    def __init__(
        self, en: str = "Cancelled. Nothing was changed.", zh: str = "已取消，没有任何改动。"
    ) -> None:
        super().__init__(en, zh)


class Operation:
    def __init__(self) -> None:
        self.stage: Stage = "working"
        self.warnings: list[Phrase] = []
        self._abort = Abort()
        self._hold: Hold | None = None
        self._lock = threading.Lock()

    @property
    def can_cancel(self) -> bool:
        return self.stage not in ("cancelling", "finishing")

    def cancel(self) -> bool:
        """Returns False, and does nothing, once the flow has committed."""
        if in_time := self._enter("cancelling"):
            self._abort.fire()
            if self._hold:
                self._hold.stop_waiting()
        return in_time

    def skip_narrative(self) -> None:
        self._abort.fire()

    def await_stop(self, hold: Hold) -> None:
        """Waits for the held session to stop. Raises `Cancelled`, also if its turn was cancelled."""
        self._hold = hold
        if not (self._enter("waiting") and hold.await_stop() and self._enter("working")):
            raise Cancelled

    @contextmanager
    def asking(self) -> Iterator[Abort]:
        """Surrounds the request for the narrative. A cancellation outweighs whatever came of it."""
        self._enter("asking")
        try:
            yield self._abort
        finally:
            if (self._hold and not self._hold.await_stop()) or not self._enter("working"):
                raise Cancelled

    def commit(self) -> None:
        """Raises `Cancelled`, or else takes no cancellation from now on."""
        self._enter("finishing")
        if self.stage == "cancelling":
            raise Cancelled

    def _enter(self, stage: Stage) -> bool:
        with self._lock:
            if allowed := self.can_cancel:
                self.stage = stage
            return allowed
