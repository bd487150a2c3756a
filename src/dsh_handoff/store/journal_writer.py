"""Taking one handoff through its steps."""

from msgspec import Struct

from dsh_handoff.phrase import Phrase
from dsh_handoff.store.journal import Handoff, Step
from dsh_handoff.store.store import Store


class JournalWriter(Struct):
    """Holds the latest record, so that whoever handles a failure sees how far the work got."""

    store: Store
    handoff: Handoff

    def record(self, step: Step) -> None:
        """Takes the step and saves it. If the disk refuses, the step has still been taken."""
        self.handoff = self.handoff.at(step)
        try:
            self.store.save(self.handoff)
        except OSError:
            if not self.handoff.came_to_nothing:
                raise
            self.store.abandon(self.handoff.id)  # Or the next engine would carry it out, unasked.

    def leave_behind(self, what: Phrase) -> None:
        """Notes something that was not carried. It is saved with the next step."""
        self.handoff = self.handoff.leaving_behind(what)
