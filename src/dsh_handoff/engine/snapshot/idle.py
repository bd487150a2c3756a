"""Keeping a session idle during a save or a load, and the turn that confirms it to one sentence."""

from collections.abc import Iterator
from contextlib import contextmanager

from dsh_handoff.engine.host import Hold, Message, SessionState, message
from dsh_handoff.engine.services import Services
from dsh_handoff.errors import HandoffError

_NO_TOOLS = "No tool runs in this turn. Answer in one sentence, then wait for the user."


def to_confirm(text: str, kind: str, **source: str) -> Message:
    """Makes a message whose turn runs no tool and sets off no handoff (plugin/host/confirmations.js)."""
    return message(text, kind, None, refuseTools=_NO_TOOLS, **source)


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
        raise HandoffError(
            "This needs an idle session, and messages are queued. Send or remove them first.",
            "这需要会话空闲，但还有消息在排队。请先发送或移除它们。",
        )


def _busy() -> HandoffError:
    return HandoffError(
        "This needs an idle session. Wait for the turn to end, or stop it, then try again.",
        "这需要会话空闲。请等本轮结束或将其停止，然后重试。",
    )
