"""Keeping a session idle for the length of a save or a load."""

from collections.abc import Iterator
from contextlib import contextmanager

from dsh_handoff.engine.host import Hold, SessionState
from dsh_handoff.engine.services import Services
from dsh_handoff.errors import HandoffError


@contextmanager
def kept_idle(services: Services, session_id: str) -> Iterator[Hold]:
    """A prompt that arrives meanwhile waits in the queue."""
    _require_idle(services.host.describe(session_id))
    with services.host.hold(session_id) as hold:
        if services.host.describe(session_id).running:  # A turn began just before the hold.
            raise _busy()
        services.operation.await_stop(hold)
        yield hold


def _require_idle(state: SessionState) -> None:
    if state.running:
        raise _busy()
    # Waking the assistant to confirm would set it to work on these.
    if any(queued.source.get("kind") == "user" for queued in state.inbox):
        raise HandoffError("This needs an idle session, and messages are queued. Send or remove them first.")


def _busy() -> HandoffError:
    return HandoffError("This needs an idle session. Wait for the turn to end, or stop it, then try again.")
