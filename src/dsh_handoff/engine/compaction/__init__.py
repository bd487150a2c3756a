"""Making DSH's own compaction lose nothing.

After a compaction the plugin asks for a note, which holds the chain's ledger, and puts it into the session
before the next request. The note is an ordinary message of the log, and nothing of it is stored elsewhere.
If DSH's summary fails, a sentence takes its place, so that the compaction succeeds and the note follows.
"""

from collections.abc import Callable

from dsh_handoff.engine.compaction.note import additions
from dsh_handoff.engine.compaction.stand_in import FailedSummary, remedy
from dsh_handoff.engine.compaction.surface import Surface
from dsh_handoff.engine.rpc import Method
from dsh_handoff.engine.services import Services
from dsh_handoff.validation import Camel


class _Started(Camel, frozen=True):
    session_id: str


def methods(services: Callable[[], Services]) -> dict[str, Method]:
    def catch_up(started: _Started) -> None:
        """Reads the session while the model writes its summary, so that the note does not wait for that."""
        with services().digest(started.session_id):
            pass

    return {
        "compaction.started": Method(_Started, catch_up),
        "compaction.note": Method(Surface, lambda surface: additions(services(), surface)),
        "compaction.summaryFailed": Method(FailedSummary, lambda failed: remedy(services(), failed)),
    }
