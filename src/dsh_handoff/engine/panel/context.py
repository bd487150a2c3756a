"""What the panel's routes work with."""

from dataclasses import dataclass

from dsh_handoff.engine.operation_registry import OperationRegistry
from dsh_handoff.engine.services import Services
from dsh_handoff.engine.tracker import Tracker
from dsh_handoff.validation import Camel


class About(Camel, frozen=True):
    session_id: str


class KeptNarrative(Camel, frozen=True):
    """What the model wrote for a preview, redacted."""

    id: str
    text: str
    written_at: int  # How many steps the session had taken.


@dataclass(frozen=True)
class Panel:
    services: Services
    tracker: Tracker
    operations: OperationRegistry
    narratives: dict[str, KeptNarrative]  # By session, until it is used or discarded.

    def steps(self, session_id: str) -> int:
        return self.tracker.current(session_id).reading(self.services.config).steps
