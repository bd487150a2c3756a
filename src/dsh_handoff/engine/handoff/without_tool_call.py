"""Handoffs that no tool call asks for: by the user or by pressure, after a crash, or from the CLI."""

import logging
from dataclasses import replace

from dsh_handoff.brief.language import Phrase
from dsh_handoff.engine.handoff import successor
from dsh_handoff.engine.handoff.hand_off import Request, Result, finish_held, hand_off, is_usable
from dsh_handoff.engine.host import Hold, HostFailed, SessionState
from dsh_handoff.engine.services import Services, existing_workspace
from dsh_handoff.engine.side_request import SideRequestFailed, ask_for_narrative
from dsh_handoff.errors import HandoffError
from dsh_handoff.store.journal_writer import JournalWriter

log = logging.getLogger(__name__)

_NO_NARRATIVE = Phrase("The model gave no narrative: {cause}.", "模型没有给出叙述：{cause}。")


def hand_off_now(services: Services, request: Request, ask_model: bool = True) -> tuple[Result, Request]:
    """Waits for the step to end. Also gives the request as it was carried out, with its notes."""
    with services.host.hold(request.session_id) as hold:
        _require_not_cancelled(hold)
        state, _ = services.source(request.session_id)
        with services.digest(state.id) as digest:
            user_messages, blank = digest.user_messages, digest.is_blank
        if blank:
            raise HandoffError("This session has nothing to hand off yet.")
        earlier = services.store.retiring_handoff(state.id)
        # A user who went on in the source, and asks again, means a new session.
        if earlier and user_messages > earlier.user_messages:
            request = replace(request, force_new=True)
        if ask_model and (request.force_new or not (earlier and is_usable(services, earlier))):
            request = with_narrative(services, request, state, hold)
            _require_not_cancelled(hold)
        result = hand_off(services, request)
        hold.end_turn = services.config.conclude_turn
        return result, request


def with_narrative(services: Services, request: Request, state: SessionState, hold: Hold | None) -> Request:
    """A session too full to answer is the one that most needs the handoff, so a failure is only noted."""
    try:
        return replace(request, narrative=ask_for_narrative(services, state, request.focus, hold))
    except SideRequestFailed as cause:
        return replace(request, notes=(*request.notes, _NO_NARRATIVE.filled(cause=cause)))


def recover(services: Services, handoff_id: str, source_id: str) -> None:
    try:
        hold = services.host.hold(source_id)
    except HostFailed:
        return  # Another process has the source, and its engine sees to this; or the source is gone.
    finish_held(services, handoff_id, hold)


def open_offered(services: Services, handoff_id: str) -> None:
    """Opens, as a session, a handoff that `dsh-handoff create --to dsh` left in the store."""
    store = services.store
    with store.lock(handoff_id):
        handoff = store.load(handoff_id)
        if handoff and handoff_id in store.offered():
            journal = JournalWriter(store, handoff)
            try:
                existing_workspace(handoff.successor.settings.cwd)
                successor.prepare(services.host, journal)
                services.host.deliver(handoff.successor.id, successor.brief_message(store, handoff))
                successor.list_in_workspace(services.host, journal)
                journal.record("done")
            except HandoffError as error:
                log.warning("%s could not be opened as a session: %s", handoff.handoff_path, error)
                journal.record("failed")
        store.set_offered(handoff_id, False)


def _require_not_cancelled(hold: Hold) -> None:
    if not hold.await_stop():
        raise HandoffError("The handoff was called off, because the turn was cancelled.")
