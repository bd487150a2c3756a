"""Moving a session, once its turn has ended.

In the journal, "opened" is a move that waits, "written" one that has begun, and "created" one whose session
is in the target. A move that had begun and did not get there is rolled back, and not tried again unasked.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dsh_handoff.engine.handoff import successor
from dsh_handoff.engine.handoff.retire import note_working_state, retire
from dsh_handoff.engine.host import Delivery, HostFailed, SessionState, message
from dsh_handoff.engine.relocation.briefing import note_baseline, write_brief
from dsh_handoff.engine.relocation.copy import make_copy, set_up_copy, start_turn
from dsh_handoff.engine.relocation.host import RelocatingHost
from dsh_handoff.engine.services import Services, existing_workspace
from dsh_handoff.errors import HandoffError, cause_of
from dsh_handoff.sessions.marker import NOTICE_KIND
from dsh_handoff.store.journal import Handoff, Step
from dsh_handoff.store.moves import LogFolders, log_folders
from dsh_handoff.store.relocations import Relocation, load_relocation, save_relocation

_NOT_MOVED = "This session was not moved to {target}, and is unchanged. {cause} Tell the user."


def refuse_live_work(services: Services, state: SessionState) -> None:
    running = [job.id for job in state.jobs if job.status == "running"]
    running += [subagent.id for subagent in services.host.subagents(state.id) if subagent.running]
    if running:
        raise HandoffError(
            f"A move would end the jobs and subagents that still run ({', '.join(running)}). "
            "Wait for them or stop them, or copy the session instead."
        )


def move_after_turn(services: Services, handoff: Handoff) -> None:
    """Has no caller to answer, so the session itself is told of a failure."""
    while _waits(services, handoff):
        hold, cancelled = RelocatingHost(services.host).hold_between_turns(handoff.source.id)
        with hold:
            hold.stands()
            with services.store.lock(handoff.source.id):
                if not _waits(services, handoff):
                    return
                relocation = load_relocation(services.store, handoff)
                if cancelled and relocation.by_model:
                    _give_up(services, handoff, "cancelled", "The user cancelled the turn.", "inject")
                # Otherwise a new turn slipped in before the hold, and the move waits for that one too.
                elif not (state := services.host.describe(handoff.source.id)).running:
                    with _ending(services, handoff):
                        _move(services, handoff, relocation, state)


def recover_move(services: Services, handoff: Handoff, relocation: Relocation) -> None:
    """For a move that had begun. The source's lock must be held."""
    with _ending(services, handoff):
        if handoff.step == "written" and not _has_arrived(services, handoff):
            _roll_back(services, handoff, "The move was interrupted.", "inject")
        else:
            _finish(services, handoff, relocation)


@contextmanager
def _ending(services: Services, handoff: Handoff) -> Iterator[None]:
    """Whatever fails, no prompt is left waiting for the session. The journal keeps what is left to do."""
    try:
        yield
    finally:
        RelocatingHost(services.host).reload(handoff.source.id)


def _waits(services: Services, handoff: Handoff) -> bool:
    """A later request, or another process, may have ended it."""
    saved = services.store.load(handoff.id)
    return saved is not None and saved.step == "opened"


def _move(services: Services, handoff: Handoff, relocation: Relocation, state: SessionState) -> None:
    session_id, settings = handoff.successor
    try:
        existing_workspace(settings.cwd)
        if settings.cwd == state.cwd:
            write_brief(services, handoff, relocation, state)
            brief = successor.brief_message(services.store, handoff)
            RelocatingHost(services.host).add_brief(session_id, brief)
        else:
            refuse_live_work(services, state)
            with services.digest(state.id) as digest:
                note_working_state(services.store, handoff, state, digest.redactor)
            # Since the request, the user may have narrowed the permissions.
            handoff.settings = successor.inherited_settings(state, settings.cwd, settings.title)
            (_move_log if session_id == state.id else make_copy)(services, handoff, relocation, state)
    except (HandoffError, OSError) as error:
        _roll_back(services, handoff, cause_of(error), "followup")
    else:
        _finish(services, handoff, relocation)


def _move_log(services: Services, handoff: Handoff, relocation: Relocation, state: SessionState) -> None:
    host, cwd = RelocatingHost(services.host), handoff.successor[1].cwd
    write_brief(services, handoff, relocation, state)
    relocation.folders = host.log_folders(state.id, cwd)
    save_relocation(services.store, handoff, relocation)
    folders = LogFolders(handoff, *map(Path, relocation.folders))
    host.unload(state.id)
    folders.set_aside()
    host.write_moved(state.id, cwd, successor.brief_message(services.store, handoff))
    if not folders.settle():
        raise HandoffError("The new log did not read back equal to the old one.")


def _has_arrived(services: Services, handoff: Handoff) -> bool:
    if folders := log_folders(services.store, handoff):
        return folders.settle()
    presence = services.host.presence(*handoff.successor, [successor.brief_id(handoff)])
    if presence.state == "elsewhere":
        raise HandoffError("Another process has the session, so its move is left for the next start.")
    return bool(presence.received)


def _finish(services: Services, handoff: Handoff, relocation: Relocation) -> None:
    """The session is in the target, and there is no way back."""
    session_id, settings = handoff.successor
    try:
        if session_id != handoff.source.id:
            set_up_copy(services, handoff)
            _take_over(services, handoff)
        elif relocation.folders:
            note_baseline(services, handoff)
            _bring_back(services, session_id)
        services.store.record(handoff, "created")
        if settings.title:
            with successor.carrying(handoff, "its new title"):
                RelocatingHost(services.host).retitle(session_id, settings.title)
        start_turn(services, handoff, relocation)
    finally:
        _restart_work(services, handoff, session_id)
    services.store.record(handoff, "done")


def _take_over(services: Services, handoff: Handoff) -> None:
    """Where the id has to change, the copy takes the source's queue and schedules, and its place."""
    source = services.host.describe(handoff.source.id)
    queued = [message.id for message in source.inbox if message.source.get("kind") != "goal"]
    services.host.take_queued(source.id, queued, handoff.successor_id)
    retire(services, handoff)
    successor.list_in_workspace(services.host, handoff)
    services.host.archive(source.id)


def _bring_back(services: Services, session_id: str) -> None:
    host = RelocatingHost(services.host)
    host.reload(session_id)
    # This loads it, so that DSH too goes by its header, and not by a cached one.
    cwd = services.host.describe(session_id).cwd or ""
    host.unlist(session_id)
    services.host.attach(session_id, cwd)


def _restart_work(services: Services, handoff: Handoff, session_id: str) -> None:
    """A session that is loaded anew neither takes up its queue nor goes on with its goal."""
    if handoff.successor[1].cwd == handoff.source.cwd:
        return
    host, state = RelocatingHost(services.host), services.host.describe(session_id)
    if old_rounds := [message.id for message in state.inbox if message.source.get("kind") == "goal"]:
        services.host.take_queued(session_id, old_rounds, None)
    services.host.resume_queue(session_id)
    if handoff.goal and handoff.goal.running and state.goal and state.goal.activation != "armed":
        with successor.carrying(handoff, "the goal"):
            host.resume_goal(session_id)


def _roll_back(services: Services, handoff: Handoff, cause: str, delivery: Delivery) -> None:
    if folders := log_folders(services.store, handoff):
        folders.roll_back()
        with suppress(HostFailed):  # The old workspace may be gone.
            _bring_back(services, handoff.source.id)
        _restart_work(services, handoff, handoff.source.id)
    _give_up(services, handoff, "failed", cause, delivery)


def _give_up(services: Services, handoff: Handoff, step: Step, cause: str, delivery: Delivery) -> None:
    notice = _NOT_MOVED.format(target=handoff.successor[1].cwd, cause=cause)
    try:
        services.store.record(handoff, step)
    finally:
        services.host.deliver(handoff.source.id, message(notice, NOTICE_KIND), delivery)
