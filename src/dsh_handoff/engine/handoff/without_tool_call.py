"""Handoffs that no tool call asks for: by the user or by pressure, after a crash, or from the CLI."""

import logging
from collections.abc import Callable
from dataclasses import replace

from dsh_handoff.engine.features import HANDING_OFF
from dsh_handoff.engine.handoff import successor
from dsh_handoff.engine.handoff.hand_off import finish_held, hand_off, is_usable
from dsh_handoff.engine.handoff.request import Request, Result
from dsh_handoff.engine.host import Hold, HostFailed, SessionState
from dsh_handoff.engine.services import Services, existing_workspace
from dsh_handoff.engine.side_request import SideRequestAborted, SideRequestFailed, ask_for_narrative
from dsh_handoff.errors import HandoffError
from dsh_handoff.phrase import Phrase
from dsh_handoff.store.journal_writer import JournalWriter

log = logging.getLogger(__name__)

_NO_NARRATIVE = Phrase(
    "The model gave no narrative, so the brief was made from the log alone. {cause}",
    "模型没有给出叙述，因此简报仅由日志生成。{cause}",
)
_SKIPPED = Phrase(
    "The narrative was skipped on request, so the brief was made from the log alone.",
    "已按要求跳过叙述，因此简报仅由日志生成。",
)

Narrate = Callable[[Services, Request, SessionState, Hold], Request]


def with_narrative(services: Services, request: Request, state: SessionState, hold: Hold) -> Request:
    """Asks the model. A session too full to answer needs the handoff most, so a failure is only noted."""
    try:
        with services.operation.asking() as abort:
            narrative = ask_for_narrative(services, state, request.focus, hold, abort=abort)
    except SideRequestFailed as error:
        note = _SKIPPED if isinstance(error, SideRequestAborted) else _NO_NARRATIVE.filled(cause=error.phrase)
        services.operation.warnings.append(note)
        return replace(request, notes=(*request.notes, note))
    return replace(request, narrative=narrative)


def hand_off_now(services: Services, request: Request, narrate: Narrate = with_narrative) -> Result:
    """Waits for the step to end, gets a narrative if a new session is to start, and hands off."""
    HANDING_OFF.require(services.host.missing_services())  # Before a model call is spent.
    with services.host.hold(request.session_id) as hold:
        services.operation.await_stop(hold)
        state, _ = services.source(request.session_id)
        with services.digest(state.id) as digest:
            user_messages, blank = digest.user_messages, digest.is_blank
        if blank:
            raise HandoffError("This session has nothing to hand off yet.", "本会话还没有可交接的内容。")
        earlier = services.store.retiring_handoff(state.id)
        # A user who went on in the source, and asks again, means a new session.
        if earlier and user_messages > earlier.user_messages:
            request = replace(request, force_new=True)
        if request.force_new or not (earlier and is_usable(services, earlier)):
            request = narrate(services, request, state, hold)
        result = hand_off(services, request)
        hold.end_turn = services.config.conclude_turn
        return result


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
