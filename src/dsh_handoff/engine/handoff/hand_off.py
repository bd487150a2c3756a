"""Handing a session off to exactly one successor.

The journal says how far a handoff got, and each step can be repeated. So a retry, a second call and the
recovery after a crash all come down to `_finish`.
"""

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dsh_handoff.brief.language import Phrase
from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.engine.handoff import successor
from dsh_handoff.engine.handoff.retire import is_steered, note_working_state, retire
from dsh_handoff.engine.host import Hold, HostFailed, SessionState, message
from dsh_handoff.engine.services import Services
from dsh_handoff.errors import HandoffError, cause_of
from dsh_handoff.pipeline.boundary import redacted
from dsh_handoff.sessions.marker import NOTICE_KIND
from dsh_handoff.store.journal import Handoff, Model, Step, successor_id_of
from dsh_handoff.validation import Camel

log = logging.getLogger(__name__)

MAX_IDLE_HOPS = 2

_PENDING = "The new session starts when the other tool calls of this step have finished."
_NOT_SENT = (
    "This session had already been handed off, so nothing was changed. The new brief was not sent, and is "
    "saved at {path}. Call again with forceNew: true to send it to a new session."
)
_CALLED_OFF = "The handoff was called off, because the user cancelled. No new session was started."
_IDLE_CHAIN = (
    f"This chain has been handed off {MAX_IDLE_HOPS + 1} times in a row with no work in between, so it "
    "stops here. Do the work in this session, or tell the user what is in the way. If the pressure is high "
    "from the start, the thresholds are too low."
)


@dataclass(frozen=True, kw_only=True)
class Request:
    session_id: str
    narrative: Narrative | None
    by: Literal["model", "user", "pressure"]
    focus: str = ""
    notes: tuple[Phrase, ...] = ()
    preset: str | None = None
    model: Model | None = None
    force_new: bool = False
    call: int | None = None  # The tool call that asks, on whose behalf approval is sought.
    more_calls_follow: bool = False


class Result(Camel, frozen=True, kw_only=True, omit_defaults=True):
    status: Literal["created", "pending", "reused"]
    new_session_id: str
    handoff_path: str | None
    transcript_path: str | None
    not_carried: tuple[str, ...] = ()
    note: str = ""


def hand_off(services: Services, request: Request) -> Result:
    """The source must be inside the tool call, or held."""
    with services.store.lock(request.session_id):
        state, workspace = services.source(request.session_id)
        earlier = None if request.force_new else services.store.standing(state.id)
        if earlier and is_usable(services, earlier):
            return _reuse(services, earlier, request, state, workspace)
        handoff = _open(services, request, state, workspace, replaced=earlier)
        with _failing(services, handoff):
            asked_user = _write_and_create(services, handoff, request, state, workspace)
        if request.call is not None and services.host.is_cancelled(request.call):
            _call_off(services, handoff)
            raise HandoffError(_CALLED_OFF)
        with _failing(services, handoff):
            if request.more_calls_follow:
                _finish_after_step(services, handoff)
                return _result("pending", handoff, _PENDING)
            _finish(services, handoff, None if asked_user else state)
        return _result("created", handoff)


def is_usable(services: Services, handoff: Handoff) -> bool:
    return services.host.presence(*handoff.successor).state in ("ready", "elsewhere")


def finish_held(services: Services, handoff_id: str, hold: Hold) -> None:
    """Finishes a handoff with no caller to answer: after its step, or after a crash."""
    with hold:
        stands = hold.stands()
        handoff = services.store.load(handoff_id)
        if handoff is None:
            return
        with services.store.lock(handoff.source.id):
            # Another thread may have got here first.
            handoff = services.store.load(handoff_id) or handoff
            if handoff.step == "created" and not stands:
                _call_off(services, handoff)
            elif handoff.step in ("created", "briefed"):
                try:
                    with _failing(services, handoff):
                        _finish(services, handoff)
                    hold.end_turn = services.config.conclude_turn
                except HandoffError as error:
                    services.host.deliver(handoff.source.id, message(str(error), NOTICE_KIND), "steer")


def _open(
    services: Services, request: Request, state: SessionState, workspace: Path, replaced: Handoff | None
) -> Handoff:
    with services.publisher(state.id) as publisher:
        handoff = publisher.open("handoff")
        redactor = publisher.digest.redactor
        handoff.replaces = replaced.id if replaced else None
        note_working_state(services.store, handoff, state, redactor)
        title = successor.successor_title(services, redactor.redact(state.title), handoff.hop)
    if handoff.idle_hops > MAX_IDLE_HOPS and request.by != "user":
        raise HandoffError(_IDLE_CHAIN)
    handoff.settings = successor.inherited_settings(
        state, str(workspace), title, request.preset, request.model
    )
    rival = services.store.standing(state.id) if request.force_new else None
    if rival and (rival.goal or rival.schedules):
        handoff.leave_behind(f"the goal and schedules that went to {rival.successor_id}")
    for attempt in services.store.handoffs(state.id)[-1:]:
        unfinished = attempt.kind == "handoff" and attempt.step in ("opened", "written", "failed")
        if unfinished and attempt.settings == handoff.settings:
            handoff.id, handoff.created_at = attempt.id, attempt.created_at
    handoff.successor_id = successor_id_of(handoff.id)
    return handoff


def _write_and_create(
    services: Services, handoff: Handoff, request: Request, state: SessionState, workspace: Path
) -> bool:
    """Both at once, since one waits on this process and the other on the host. True if the user was asked."""
    services.store.save(handoff)
    needs_approval = request.preset not in (None, state.preset) and not state.full_access
    with ThreadPoolExecutor(1) as beside:
        writing = beside.submit(_write, services, handoff, request, state, workspace)
        if request.preset:
            successor.check_preset(services.host, request.preset)
        if needs_approval and request.call is not None:
            reason = f"Start the next session with the preset “{request.preset}”, which may add tools."
            services.host.require_approval(request.call, reason)
        successor.prepare(services.host, handoff)
        writing.result()
    services.store.record(handoff, "created")
    return needs_approval


def _write(
    services: Services, handoff: Handoff, request: Request, state: SessionState, workspace: Path
) -> None:
    with services.publisher(state.id) as publisher:
        contents = services.compose(publisher, state, request.narrative, request.focus, request.notes)
        publisher.publish(handoff, contents, None if state.read_only else workspace)


def _finish(services: Services, handoff: Handoff, source: SessionState | None = None) -> None:
    """Give `source` only if it cannot have gone on since the brief was written."""
    host, successor_id = services.host, handoff.successor[0]
    if handoff.step == "created":
        source = source or _refresh(services, handoff)
        # What the user said to stop or redirect the work has to be in the very first request.
        with host.hold(successor_id) if is_steered(source) else nullcontext():
            host.deliver(successor_id, successor.brief_message(services.store, handoff))
            _record(services, handoff, "briefed")
            retire(services, handoff)
    else:
        successor.wake(services, handoff)
        if handoff.step == "briefed":
            retire(services, handoff)
    if handoff.step == "briefed":
        successor.await_brief(host, handoff)
        successor.list_in_workspace(host, handoff)
        _record(services, handoff, "done")
    host.outlast(handoff.source.id, successor_id)


def _record(services: Services, handoff: Handoff, step: Step) -> None:
    """The successor is at work, so the source must retire even on a full disk. Recovery mends the journal."""
    try:
        services.store.record(handoff, step)
    except OSError as error:
        log.warning("The journal of handoff %s could not be written: %s", handoff.id, error)


def _refresh(services: Services, handoff: Handoff) -> SessionState:
    session_id, settings = handoff.successor
    state, workspace = services.source(handoff.source.id)
    if services.host.presence(session_id, settings, [successor.brief_id(handoff)]).received:
        successor.wake(services, handoff)  # A crash came between sending the brief and recording that.
        return state
    # Meanwhile the user may have narrowed the source's permissions.
    handoff.settings = successor.inherited_settings(
        state, settings.cwd, settings.title, settings.preset, settings.model
    )
    successor.prepare(services.host, handoff)
    written = services.store.contents(handoff.id)
    assert written
    with services.publisher(state.id) as publisher:
        note_working_state(services.store, handoff, state, publisher.digest.redactor)
        notes = [Phrase(note, note) for note in written.notes]
        contents = services.compose(publisher, state, written.narrative, written.focus, notes)
        publisher.publish(handoff, contents, None if state.read_only else workspace)
    return state


def _finish_after_step(services: Services, handoff: Handoff) -> None:
    """The later calls start only once this one has returned, so they cannot be waited for here."""
    hold = services.host.hold(handoff.source.id)
    threading.Thread(target=finish_held, args=(services, handoff.id, hold), daemon=True).start()


def _reuse(
    services: Services, handoff: Handoff, request: Request, state: SessionState, workspace: Path
) -> Result:
    if handoff.step == "created" and request.more_calls_follow:
        _finish_after_step(services, handoff)
    else:
        with _failing(services, handoff):
            _finish(services, handoff)
    sent = services.store.contents(handoff.id)
    with services.publisher(state.id) as publisher:
        narrative = redacted(request.narrative, publisher.digest.redactor)
        same_text = sent and narrative == redacted(sent.narrative, publisher.digest.redactor)
        if (narrative is None or same_text) and request.preset in (None, handoff.successor[1].preset):
            return _result("reused", handoff)
        unsent = publisher.open("document")
    unsent.step = "done"
    _write(services, unsent, request, state, workspace)
    return _result("reused", handoff, _NOT_SENT.format(path=unsent.handoff_path))


def _call_off(services: Services, handoff: Handoff) -> None:
    services.store.record(handoff, "cancelled")
    with suppress(HostFailed):  # It is blank, and so hidden in any case.
        services.host.archive(handoff.successor[0])
    services.host.deliver(handoff.source.id, message(_CALLED_OFF, NOTICE_KIND), "inject")


@contextmanager
def _failing(services: Services, handoff: Handoff) -> Iterator[None]:
    """Once the successor has its brief there is no way back, and the record stays to be finished."""
    try:
        yield
    except (HandoffError, OSError) as error:
        if handoff.step not in ("briefed", "done"):
            with suppress(OSError):
                services.store.record(handoff, "failed")
        kept = f" The document is kept at {handoff.handoff_path}." if handoff.handoff_path else ""
        begun = f" {handoff.successor_id} has the brief; call again to finish." if handoff.stands else ""
        raise HandoffError(f"The handoff failed: {cause_of(error)}{begun}{kept}") from error


def _result(status: Literal["created", "pending", "reused"], handoff: Handoff, note: str = "") -> Result:
    return Result(
        status=status,
        new_session_id=handoff.successor[0],
        handoff_path=handoff.handoff_path,
        transcript_path=handoff.transcript_path,
        not_carried=handoff.not_carried,
        note=note,
    )
