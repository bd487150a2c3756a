"""Moving a session, once its turn has ended.

In the journal, "opened" is a move that waits, "written" one that has begun, and "created" one whose session
is in the target. A move that had begun and did not get there is rolled back, and not tried again unasked.
"""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from dsh_handoff.engine.handoff import successor
from dsh_handoff.engine.handoff.retire import retire, with_working_state
from dsh_handoff.engine.host import Delivery, HostFailed, SessionState, message
from dsh_handoff.engine.relocation.briefing import note_baseline, write_brief
from dsh_handoff.engine.relocation.copy import make_copy, set_up_copy, start_turn
from dsh_handoff.engine.relocation.host import RelocatingHost
from dsh_handoff.engine.services import Services, existing_workspace
from dsh_handoff.errors import HandoffError, phrase_of
from dsh_handoff.phrase import Phrase
from dsh_handoff.sessions.marker import NOTICE_KIND
from dsh_handoff.store.journal import Handoff, Settings, Step
from dsh_handoff.store.journal_writer import JournalWriter
from dsh_handoff.store.moves import LogFolders, log_folders
from dsh_handoff.store.relocations import Relocation, load_relocation, save_relocation

log = logging.getLogger(__name__)

_TAKEN_ELSEWHERE = Phrase(
    "Another DSH process opened the session meanwhile. Close it there, then move it again.",
    "另一个 DSH 进程在此期间打开了本会话。请先在那里关闭它，再重新迁移。",
)
_GOES_ON_ELSEWHERE = Phrase(
    "its work in this DSH: another DSH process opened the session as it arrived, and it goes on there",
    "它在本 DSH 中的工作：会话刚迁移完就被另一个 DSH 进程打开，并在那里继续",
)
_NOT_MOVED = "This session was not moved to {target}, and is unchanged. {cause} Tell the user."
NOT_MOVED_FOR_USER = Phrase(
    "This session was not moved to {target}. {cause}", "本会话没有迁移到 {target}。{cause}"
)


def refuse_live_work(services: Services, state: SessionState) -> None:
    running = [job.id for job in state.jobs if job.status == "running"]
    running += [subagent.id for subagent in services.host.subagents(state.id) if subagent.running]
    if running:
        raise HandoffError(
            f"A move would end the jobs and subagents that still run ({', '.join(running)}). "
            "Wait for them or stop them, or copy the session instead.",
            f"迁移会结束仍在运行的后台任务和子代理（{', '.join(running)}）。"
            "请等它们结束或先停止，也可以改为复制。",
        )


def move_after_turn(services: Services, handoff: Handoff) -> None:
    """Has no caller to answer, so the session itself is told of a failure."""
    while _waits(services, handoff):
        hold, cancelled = RelocatingHost(services.host).hold_between_turns(handoff.source.id)
        with hold:
            hold.await_stop()
            with services.store.lock(handoff.source.id):
                if not _waits(services, handoff):
                    return
                journal = JournalWriter(services.store, handoff)
                relocation = load_relocation(services.store, handoff)
                if cancelled and relocation.by_model:
                    _give_up(
                        services,
                        journal,
                        "cancelled",
                        Phrase("The user cancelled the turn.", "用户取消了这个回合。"),
                        "inject",
                    )
                # Otherwise a new turn slipped in before the hold, and the move waits for that one too.
                elif not (state := services.host.describe(handoff.source.id)).running:
                    with _ending(services, handoff):
                        _move(services, journal, relocation, state)


def cancel_waiting_move(services: Services, session_id: str) -> bool:
    """Returns whether one was waiting. Its thread ends when the turn does."""
    with services.store.lock(session_id):
        waiting = [handoff for handoff in services.store.handoffs(session_id) if handoff.is_waiting_move]
        for handoff in waiting:
            cause = Phrase("The user cancelled the move.", "用户取消了迁移。")
            _give_up(services, JournalWriter(services.store, handoff), "cancelled", cause, "inject")
    return bool(waiting)


def recover_move(services: Services, journal: JournalWriter, relocation: Relocation) -> None:
    """For a move that had begun. The source's lock must be held."""
    handoff = journal.handoff
    with _ending(services, handoff), ExitStack() as holding:
        if handoff.successor.id != handoff.source.id:
            with suppress(HostFailed):  # It may be archived already.
                holding.enter_context(services.host.hold(handoff.source.id))
        if handoff.step == "written" and not _has_arrived(services, handoff):
            _roll_back(services, journal, Phrase("The move was interrupted.", "迁移被中断。"), "inject")
        else:
            _finish(services, journal, relocation)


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
    return saved is not None and saved.is_waiting_move


def _move(services: Services, journal: JournalWriter, relocation: Relocation, state: SessionState) -> None:
    session_id, settings = journal.handoff.successor.id, journal.handoff.successor.settings
    try:
        existing_workspace(settings.cwd)
        if settings.cwd == state.cwd:
            write_brief(services, journal, relocation, state)
            brief = successor.brief_message(services.store, journal.handoff)
            RelocatingHost(services.host).add_brief(session_id, brief)
        else:
            refuse_live_work(services, state)
            with services.digest(state.id) as digest:
                handoff = with_working_state(services.store, journal.handoff, state, digest.redactor)
            # Since the request, the user may have narrowed the permissions.
            settings = successor.inherited_settings(state, settings.cwd, settings.title)
            journal.handoff = replace(handoff, settings=settings)
            if session_id == state.id:
                _move_log(services, journal, relocation, state)
            else:
                # Once the copy exists, what is queued must not run here, even if this engine dies.
                RelocatingHost(services.host).keep_held(state.id)
                make_copy(services, journal, relocation, state)
    except (HandoffError, OSError) as error:
        _roll_back(services, journal, phrase_of(error), "followup")
    else:
        _finish(services, journal, relocation)


def _move_log(
    services: Services, journal: JournalWriter, relocation: Relocation, state: SessionState
) -> None:
    write_brief(services, journal, relocation, state)
    host, handoff = RelocatingHost(services.host), journal.handoff
    cwd = handoff.successor.settings.cwd
    found = host.log_folders(state.id, cwd)
    save_relocation(services.store, handoff, replace(relocation, folders=(found.old, found.new)))
    folders = LogFolders(handoff, Path(found.old), Path(found.new))
    host.unload(state.id)
    folders.set_aside()
    host.write_moved(state.id, cwd, successor.brief_message(services.store, handoff))
    if not folders.settle():
        raise HandoffError(
            "The new log did not read back equal to the old one.", "新日志读回后与旧日志不一致。"
        )


def _has_arrived(services: Services, handoff: Handoff) -> bool:
    if folders := log_folders(services.store, handoff):
        return folders.settle()
    presence = successor.presence_of(services.host, handoff)
    if presence.state == "elsewhere":
        raise HandoffError(
            "Another process has the session, so its move is left for the next start.",
            "另一个进程正在使用本会话，迁移留到下次启动时进行。",
        )
    return bool(presence.received)


def _finish(services: Services, journal: JournalWriter, relocation: Relocation) -> None:
    """The session is in the target, and there is no way back."""
    handoff = journal.handoff
    session_id, settings = handoff.successor.id, handoff.successor.settings
    is_here = True
    try:
        if session_id != handoff.source.id:
            set_up_copy(services, journal)
            _take_over(services, journal)
        elif log_folders(services.store, handoff):
            note_baseline(services, handoff)
            is_here = _bring_back(services, session_id)
        journal.record("created")
        if settings.title:
            with successor.carrying(journal, Phrase("its new title", "新标题")):
                RelocatingHost(services.host).retitle(session_id, settings.title)
        if is_here:
            start_turn(services, handoff, relocation)
        else:
            journal.leave_behind(_GOES_ON_ELSEWHERE)
    finally:
        if is_here:
            _restart_work(services, journal, session_id)
    journal.record("done")


def _take_over(services: Services, journal: JournalWriter) -> None:
    """Where the id has to change, the copy takes the source's queue and schedules, and its place."""
    handoff = journal.handoff
    source = services.host.describe(handoff.source.id)
    queued = [message.id for message in source.inbox if message.source.get("kind") != "goal"]
    services.host.take_queued(source.id, queued, handoff.successor_id)
    retire(services, journal)
    successor.list_in_workspace(services.host, journal)
    services.host.archive(source.id)


def _bring_back(services: Services, session_id: str) -> bool:
    """Loads the session and lists it where it now is. False if another process got to it first."""
    host = RelocatingHost(services.host)
    with suppress(HostFailed):  # Its presence tells why.
        host.reload(session_id)
    is_here = services.host.presence(session_id, Settings(cwd="")).state != "elsewhere"
    host.relist(session_id)
    return is_here


def _restart_work(services: Services, journal: JournalWriter, session_id: str) -> None:
    """A session that is loaded anew neither takes up its queue nor goes on with its goal."""
    handoff = journal.handoff
    if handoff.successor.settings.cwd == handoff.source.cwd:
        return
    host, state = RelocatingHost(services.host), services.host.describe(session_id)
    if old_rounds := [message.id for message in state.inbox if message.source.get("kind") == "goal"]:
        services.host.take_queued(session_id, old_rounds, None)
    services.host.resume_queue(session_id)
    if handoff.goal and handoff.goal.running and state.goal and state.goal.activation != "armed":
        with successor.carrying(journal, Phrase("the goal", "目标")):
            host.resume_goal(session_id)


def _roll_back(services: Services, journal: JournalWriter, cause: Phrase, delivery: Delivery) -> None:
    handoff = journal.handoff
    if folders := log_folders(services.store, handoff):
        folders.roll_back()
        with suppress(HostFailed):  # The old workspace may be gone.
            cause = cause if _bring_back(services, handoff.source.id) else _TAKEN_ELSEWHERE
        with suppress(HostFailed):
            _restart_work(services, journal, handoff.source.id)
    _give_up(services, journal, "failed", cause, delivery)


def _give_up(
    services: Services, journal: JournalWriter, step: Step, cause: Phrase, delivery: Delivery
) -> None:
    handoff = journal.handoff
    target = handoff.successor.settings.cwd
    # The page draws a card from the notice's source.
    card = NOT_MOVED_FOR_USER.filled(target=target, cause=cause)
    notice = message(
        _NOT_MOVED.format(target=target, cause=cause.en), NOTICE_KIND, notMoved=step, en=card.en, zh=card.zh
    )
    journal.handoff = replace(handoff, failure=cause)
    journal.record(step)
    try:
        services.host.deliver(handoff.source.id, notice, delivery)
    except HostFailed:  # Another process has the session. Its page shows the record.
        log.warning("%s was not moved: %s", handoff.source.id, cause.en)
