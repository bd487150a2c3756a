"""Handing a session off to exactly one successor.

The journal says how far a handoff got, and each step can be repeated. So a retry, a second call and the
recovery after a crash all come down to `_finish`.
"""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from dsh_handoff.engine.features import HANDING_OFF
from dsh_handoff.engine.handoff import successor, wording
from dsh_handoff.engine.handoff.request import Request, Result, holds_all_of
from dsh_handoff.engine.handoff.retire import is_steered, retire, with_working_state
from dsh_handoff.engine.host import Hold, HostFailed, SessionState, message
from dsh_handoff.engine.operation import Cancelled
from dsh_handoff.engine.services import Services
from dsh_handoff.errors import HandoffError, phrase_of
from dsh_handoff.phrase import Phrase
from dsh_handoff.sessions.marker import NOTICE_KIND
from dsh_handoff.store.journal import Handoff, Step, successor_id_of
from dsh_handoff.store.journal_writer import JournalWriter

log = logging.getLogger(__name__)

MAX_IDLE_HOPS = 2
_STEPS_THAT_ARE_WORK = 3


def hand_off(services: Services, request: Request) -> Result:
    """Hands the session off, or finishes the handoff that it has. It is inside the tool call, or held."""
    HANDING_OFF.require(services.host.missing_services())
    store = services.store
    with store.lock(request.session_id):
        state, workspace = services.source(request.session_id)
        earlier = None if request.force_new else store.retiring_handoff(state.id)
        if earlier and is_usable(services, earlier):
            services.operation.commit()
            return _reuse(services, JournalWriter(store, earlier), request, state, workspace)
        journal = JournalWriter(store, _open(services, request, state, workspace, replaced=earlier))
        with _failing(journal):
            asked_user = _write_and_create(services, journal, request, state, workspace)
        if request.call is not None and services.host.is_cancelled(request.call):
            services.operation.cancel()
        try:
            services.operation.commit()
        except Cancelled:
            _call_off(services, journal)
            raise Cancelled(*wording.CALLED_OFF) from None
        with _failing(journal):
            if request.more_calls_follow:
                _finish_after_step(services, journal.handoff)
                return _result("pending", journal.handoff, wording.PENDING)
            _finish(services, journal, None if asked_user else state)
        return _result("created", journal.handoff)


def is_usable(services: Services, handoff: Handoff) -> bool:
    return successor.presence_of(services.host, handoff).state in ("ready", "elsewhere")


def finish_held(services: Services, handoff_id: str, hold: Hold) -> None:
    """Finishes a handoff with no caller to answer: after its step, or after a crash."""
    with hold:
        cancelled = not hold.await_stop()
        handoff = services.store.load(handoff_id)
        if handoff is None:
            return
        with services.store.lock(handoff.source.id):
            # Another thread may have got here first.
            journal = JournalWriter(services.store, services.store.load(handoff_id) or handoff)
            if cancelled and journal.handoff.may_reach("cancelled"):
                _call_off(services, journal)
            elif journal.handoff.is_unfinished_handoff:
                try:
                    with _failing(journal):
                        _finish(services, journal)
                    hold.end_turn = services.config.conclude_turn
                except HandoffError as error:
                    services.host.deliver(handoff.source.id, message(str(error), NOTICE_KIND), "steer")


def _open(
    services: Services, request: Request, state: SessionState, workspace: Path, replaced: Handoff | None
) -> Handoff:
    with services.publisher(state.id) as publisher:
        redactor = publisher.digest.redactor
        handoff = replace(
            publisher.open("handoff"), replaces=replaced.id if replaced else None, warnings=request.notes
        )
        handoff = with_working_state(services.store, handoff, state, redactor)
        siblings = sum(earlier.retires_source for earlier in services.store.handoffs(state.id))
        title = successor.successor_title(services, redactor.redact(state.title), handoff.hop, siblings)
        # The pressure was there from the start, so whatever this one step did, the next hop will do no more.
        if request.by == "pressure" and publisher.digest.progress.steps < _STEPS_THAT_ARE_WORK:
            handoff = publisher.counted_as_idle(handoff)
    if handoff.idle_hops > MAX_IDLE_HOPS and request.by != "user":
        cause = wording.IDLE_CHAIN.filled(hops=MAX_IDLE_HOPS + 1)
        if request.by == "pressure":  # No tool result tells the model, and there may be no page.
            services.host.deliver(state.id, message(cause.en, NOTICE_KIND), "inject")
        raise HandoffError(*cause)
    settings = successor.inherited_settings(state, str(workspace), title, request.preset, request.model)
    rival = services.store.retiring_handoff(state.id) if request.force_new else None
    if rival and (rival.goal or rival.schedules):
        handoff = handoff.leaving_behind(wording.WENT_TO_RIVAL.filled(session=rival.successor_id))
    for attempt in services.store.handoffs(state.id)[-1:]:
        if attempt.can_be_retried and attempt.settings == settings:
            handoff = replace(handoff, id=attempt.id, created_at=attempt.created_at)
    return replace(handoff, settings=settings, successor_id=successor_id_of(handoff.id))


def _write_and_create(
    services: Services, journal: JournalWriter, request: Request, state: SessionState, workspace: Path
) -> bool:
    """Writes the brief while the host creates the successor. True if the user was asked."""
    journal.record("opened")
    needs_approval = request.preset not in (None, state.preset) and not state.full_access
    creating = JournalWriter(services.store, journal.handoff)  # Each thread has its own.

    def write() -> None:
        journal.handoff = _write(services, journal.handoff, request, state, workspace)

    with ThreadPoolExecutor(1) as beside:
        writing = beside.submit(write)
        if request.preset:
            successor.check_preset(services.host, request.preset)
        if needs_approval and request.call is not None:
            services.host.require_approval(request.call, wording.OTHER_PRESET.filled(preset=request.preset))
        successor.prepare(services.host, creating)
        writing.result()
    journal.handoff = replace(journal.handoff, not_carried=creating.handoff.not_carried)
    journal.record("created")
    return needs_approval


def _write(
    services: Services, handoff: Handoff, request: Request, state: SessionState, workspace: Path
) -> Handoff:
    unplanned = (
        [wording.WAS_PLANNING] if successor.loses_plan_mode(services.host, state, request.preset) else []
    )
    with services.publisher(state.id) as publisher:
        contents = services.compose(
            publisher, state, request.narrative, request.focus, [*request.notes, *unplanned]
        )
        return publisher.publish(handoff, contents, None if state.read_only else workspace).handoff


def _finish(services: Services, journal: JournalWriter, source: SessionState | None = None) -> None:
    """Takes the steps that are left. Give `source` only if it cannot have gone on since its brief."""
    host, successor_id = services.host, journal.handoff.successor.id
    if not journal.handoff.has_taken_over:
        source = source or _refresh(services, journal)
        # What the user said to stop or redirect the work has to be in the very first request.
        with host.hold(successor_id) if is_steered(source) else nullcontext():
            host.deliver(successor_id, successor.brief_message(services.store, journal.handoff))
            _record(journal, "briefed")
            retire(services, journal)
    else:
        successor.wake(services, journal.handoff)
        if not journal.handoff.has_ended:
            retire(services, journal)
    if not journal.handoff.has_ended:
        successor.await_brief(host, journal.handoff)
        successor.list_in_workspace(host, journal)
        _record(journal, "done")
    host.stay_open_for(journal.handoff.source.id, successor_id)


def _record(journal: JournalWriter, step: Step) -> None:
    """The successor is at work, so the source must retire even on a full disk. Recovery mends the journal."""
    try:
        journal.record(step)
    except OSError as error:
        log.warning("The journal of handoff %s could not be written: %s", journal.handoff.id, error)


def _refresh(services: Services, journal: JournalWriter) -> SessionState:
    """Brings the successor's settings and its brief up to date with a source that may have gone on."""
    handoff, earlier = journal.handoff, journal.handoff.successor.settings
    state, workspace = services.source(handoff.source.id)
    if successor.presence_of(services.host, handoff).received:
        successor.wake(services, handoff)  # A crash came between sending the brief and recording that.
        return state
    # Meanwhile the user may have narrowed the source's permissions.
    settings = successor.inherited_settings(state, earlier.cwd, earlier.title, earlier.preset, earlier.model)
    journal.handoff = replace(handoff, settings=settings)
    successor.prepare(services.host, journal)
    written = services.store.contents(handoff.id)
    assert written
    with services.publisher(state.id) as publisher:
        handoff = with_working_state(services.store, journal.handoff, state, publisher.digest.redactor)
        notes = [Phrase(note, note) for note in written.notes]
        contents = services.compose(publisher, state, written.narrative, written.focus, notes)
        journal.handoff = publisher.publish(handoff, contents, None if state.read_only else workspace).handoff
    return state


def _finish_after_step(services: Services, handoff: Handoff) -> None:
    """The later calls start only once this one has returned, so they cannot be waited for here."""
    hold = services.host.hold(handoff.source.id)
    threading.Thread(target=finish_held, args=(services, handoff.id, hold), daemon=True).start()


def _reuse(
    services: Services, journal: JournalWriter, request: Request, state: SessionState, workspace: Path
) -> Result:
    if request.more_calls_follow and not journal.handoff.has_taken_over:
        _finish_after_step(services, journal.handoff)
    else:
        with _failing(journal):
            _finish(services, journal)
    handoff = journal.handoff
    if holds_all_of(services, handoff, request):
        return _result("reused", handoff)
    with services.publisher(state.id) as publisher:
        unsent = publisher.open("document")
    unsent = _write(services, unsent, request, state, workspace)
    return _result("reused", handoff, wording.NOT_SENT.format(path=unsent.handoff_path))


def _call_off(services: Services, journal: JournalWriter) -> None:
    journal.record("cancelled")
    with suppress(HostFailed):  # It is blank, and so hidden in any case.
        services.host.archive(journal.handoff.successor.id)
    services.host.deliver(journal.handoff.source.id, message(wording.CALLED_OFF.en, NOTICE_KIND), "inject")


@contextmanager
def _failing(journal: JournalWriter) -> Iterator[None]:
    """Records and words a failure. Once the successor has its brief, the record stays to be finished."""
    try:
        yield
    except (HandoffError, OSError) as error:
        if journal.handoff.may_reach("failed"):
            with suppress(OSError):
                journal.record("failed")
        handoff = journal.handoff
        kept = wording.KEPT.filled(path=handoff.handoff_path) if handoff.handoff_path else ""
        begun = wording.BEGUN.filled(successor=handoff.successor_id) if handoff.has_taken_over else ""
        raise HandoffError(*wording.FAILED.filled(cause=phrase_of(error), begun=begun, kept=kept)) from error


def _result(status: Literal["created", "pending", "reused"], handoff: Handoff, note: str = "") -> Result:
    return Result(
        status=status,
        new_session_id=handoff.successor.id,
        handoff_path=handoff.handoff_path,
        transcript_path=handoff.transcript_path,
        not_carried=handoff.not_carried_in_english,
        note=note,
    )
