"""A request to copy or move: who may, where to, and whether it was already done."""

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from dsh_handoff.brief.markdown import one_line
from dsh_handoff.engine.features import HANDING_OFF
from dsh_handoff.engine.handoff import successor
from dsh_handoff.engine.handoff.hand_off import is_usable
from dsh_handoff.engine.handoff.request import Request
from dsh_handoff.engine.handoff.without_tool_call import with_narrative
from dsh_handoff.engine.host import SessionState
from dsh_handoff.engine.relocation.briefing import ID_CHANGED
from dsh_handoff.engine.relocation.copy import finish_copy, make_copy, start_turn
from dsh_handoff.engine.relocation.host import RelocatingHost
from dsh_handoff.engine.relocation.move import move_after_turn, recover_move, refuse_live_work
from dsh_handoff.engine.relocation.target import resolve_target
from dsh_handoff.engine.services import Services
from dsh_handoff.errors import BadInput, HandoffError, phrase_of
from dsh_handoff.phrase import Phrase
from dsh_handoff.pipeline.boundary import redacted
from dsh_handoff.store.journal import Handoff, successor_id_of
from dsh_handoff.store.journal_writer import JournalWriter
from dsh_handoff.store.relocations import History, Relocation, load_relocation, save_relocation
from dsh_handoff.validation import Camel

Mode = Literal["copy", "move"]

_APPROVALS = {
    "copy": Phrase(
        "Copy this session to {target}, and let it work there.",
        "把本会话复制到 {target}，并允许它在那里工作。",
    ),
    "move": Phrase(
        "Move this session to {target}, and let it work there.",
        "把本会话迁移到 {target}，并允许它在那里工作。",
    ),
}


@dataclass(frozen=True, kw_only=True)
class Destination:
    target: str
    mode: Mode = "copy"
    history: History = "full"
    title: str = ""
    start_turn: bool = False


class Outcome(Camel, frozen=True, kw_only=True, omit_defaults=True):
    status: Literal["created", "reused", "queued"]
    queued: bool = False
    session_id: str
    workspace: str
    handoff_path: str | None = None
    not_carried: tuple[str, ...] = ()
    note: str = ""


def relocate(services: Services, request: Request, to: Destination) -> Outcome:
    """Copies the session, or queues its move. It must be inside the tool call, or held."""
    with services.store.lock(request.session_id):
        state, cwd = _check(services, request.session_id, to)
        if earlier := _earlier_attempt(services, request, to, state, cwd):
            return _repeat(services, earlier, to.start_turn and earlier.source.id == state.id)
        if request.call is not None and cwd != state.cwd and not state.full_access:
            services.host.require_approval(request.call, _APPROVALS[to.mode].filled(target=one_line(cwd)))
            state = services.host.describe(state.id)
        handoff, relocation = _open(services, request, to, state, cwd)
        if to.mode == "move":
            threading.Thread(target=move_after_turn, args=(services, handoff), daemon=True).start()
            return _outcome("queued", handoff)
        journal = JournalWriter(services.store, handoff)
        try:
            make_copy(services, journal, relocation, state)
        except (HandoffError, OSError) as error:
            raise HandoffError(
                f"The copy failed, and this session is unchanged: {error}",
                f"复制失败，本会话没有改动：{phrase_of(error).zh}",
            ) from error
        finish_copy(services, journal, relocation)
        if to.start_turn:
            services.host.stay_open_for(state.id, handoff.successor.id)
        services.operation.warnings += journal.handoff.left_behind
        return _outcome("created", journal.handoff)


def relocate_now(services: Services, session_id: str, to: Destination) -> Outcome:
    """Carries out the user's command: waits for the step to end, and gets a narrative first."""
    request = Request(session_id=session_id, narrative=None, by="user")
    _check(services, session_id, to)  # Before a model call is spent, or a step waited for.
    with services.host.hold(session_id) as hold:
        services.operation.await_stop(hold)
        state, cwd = _check(services, session_id, to)
        with services.digest(session_id) as digest:
            if digest.is_blank:
                raise HandoffError(
                    f"This session has nothing to {to.mode} yet.", "本会话还没有可复制或迁移的内容。"
                )
        if not _earlier_attempt(services, request, to, state, cwd):
            request = with_narrative(services, request, state, hold)
        services.operation.commit()
        return relocate(services, request, to)


def recover_relocation(services: Services, handoff: Handoff) -> None:
    with services.store.lock(handoff.source.id):
        # Another process may have been at work on it.
        handoff = services.store.load(handoff.id) or handoff
        if not handoff.is_unfinished_relocation:
            return
        journal = JournalWriter(services.store, handoff)
        relocation = replace(load_relocation(services.store, handoff), recovered=True)
        save_relocation(services.store, handoff, relocation)
        if handoff.kind == "move" and not handoff.is_waiting_move:
            recover_move(services, journal, relocation)
        elif handoff.kind == "copy" and is_usable(services, handoff):
            finish_copy(services, journal, relocation)
        elif handoff.kind == "copy":
            journal.record("failed")
    if handoff.is_waiting_move:
        move_after_turn(services, handoff)


def _check(services: Services, session_id: str, to: Destination) -> tuple[SessionState, str]:
    """Returns the session's state and the target's directory. Its own directory may be gone."""
    HANDING_OFF.require(services.host.missing_services())
    state = services.host.describe(session_id)
    if state.is_subagent:
        raise HandoffError(
            "A subagent cannot be copied or moved. Report to the agent that started you.",
            "子代理不能复制或迁移。",
        )
    if state.cwd is None:
        raise HandoffError(
            "This session has no working directory, so it cannot be copied or moved.",
            "本会话没有工作目录，因此不能复制或迁移。",
        )
    if to.mode == "move" and to.history == "summary":
        raise BadInput(
            'A move keeps the whole history. For a fresh session, use mode "copy".',
            "迁移会保留完整历史。如需全新的会话，请使用复制。",
        )
    workspaces = RelocatingHost(services.host).workspaces()
    target = resolve_target(to.target, workspaces or (), state.working_directory or state.cwd)
    if target == Path(state.cwd).resolve():
        return state, state.cwd
    if to.mode == "move":
        if workspaces is None:
            raise HandoffError(
                "This profile of DSH has no workspaces to move between. Copy the session.",
                "DSH 的这个配置没有工作区，无法迁移。请改为复制。",
            )
        refuse_live_work(services, state)
    return state, str(target)


def _earlier_attempt(
    services: Services, request: Request, to: Destination, state: SessionState, cwd: str
) -> Handoff | None:
    """The copy or move that this request only repeats: the session has not gone on, and a copy is there."""
    with services.digest(state.id) as digest:
        narrative, title = redacted((request.narrative, to.title), digest.redactor)
        user_messages, actions = digest.user_messages, digest.progress.actions
        arrived_by = digest.received[-1:]
    # A copy that takes up the request in its history must not copy itself in turn.
    own_origin = filter(None, map(services.store.load, arrived_by))
    for earlier in (*reversed(services.store.handoffs(state.id)), *own_origin):
        if earlier.kind != to.mode or earlier.came_to_nothing:
            continue
        relocation = load_relocation(services.store, earlier)
        is_origin = earlier.source.id != state.id
        if (earlier.successor.settings.cwd, relocation.history, relocation.title) != (cwd, to.history, title):
            continue
        written_since = user_messages - (
            0 if is_origin and to.history == "summary" else earlier.user_messages
        )
        # It takes one message from the user to get the model to try again.
        is_retry = request.by == "model" and (relocation.recovered or narrative == relocation.narrative)
        if written_since > (1 if is_retry else 0):
            continue
        if to.mode == "move" and (earlier.is_waiting_move or cwd == state.cwd):
            return earlier
        is_current = is_origin or relocation.actions == actions
        if to.mode == "copy" and is_current and _is_in_place(services, earlier):
            return earlier
    return None


def _is_in_place(services: Services, copy: Handoff) -> bool:
    """Whether the user would find the copy. It may have been moved on, or its workspace removed."""
    made = copy.successor
    return is_usable(services, copy) and (
        not copy.has_ended or RelocatingHost(services.host).is_listed(made.id, made.settings.cwd)
    )


def _repeat(services: Services, handoff: Handoff, wants_turn: bool) -> Outcome:
    relocation = load_relocation(services.store, handoff)
    if wants_turn and not relocation.start_turn:
        relocation = replace(relocation, start_turn=True)
        save_relocation(services.store, handoff, relocation)
    if handoff.kind == "copy":
        journal = JournalWriter(services.store, handoff)
        finish_copy(services, journal, relocation)
        handoff = journal.handoff
        start_turn(services, handoff, relocation)
    return _outcome("queued" if handoff.is_waiting_move else "reused", handoff)


def _open(
    services: Services, request: Request, to: Destination, state: SessionState, cwd: str
) -> tuple[Handoff, Relocation]:
    store = services.store
    with services.publisher(state.id) as publisher:
        handoff = publisher.open(to.mode)
        actions = publisher.digest.progress.actions
        texts = (request.narrative, to.title, state.title)
        narrative, title, source_title = redacted(texts, publisher.digest.redactor)
    keeps_id = to.mode == "move" and (cwd == state.cwd or RelocatingHost(services.host).can_move(state.id))
    successor_id = state.id if keeps_id else successor_id_of(handoff.id)
    # A whole history brings its title along.
    fresh_title = successor.successor_title(services, source_title, handoff.hop)
    settings = successor.inherited_settings(
        state, cwd, title or (fresh_title if to.history == "summary" else "")
    )
    handoff = replace(handoff, successor_id=successor_id, settings=settings, warnings=request.notes)
    relocation = Relocation(
        history=to.history,
        start_turn=to.start_turn,
        by_model=request.by == "model",
        title=title,
        actions=actions,
        narrative=narrative,
        notes=request.notes,
    )
    for waiting in store.handoffs(state.id) if to.mode == "move" else ():
        if waiting.is_waiting_move:
            store.save(waiting.at("cancelled"))
    save_relocation(store, handoff, relocation)
    store.save(handoff)
    return handoff, relocation


def _outcome(status: Literal["created", "reused", "queued"], handoff: Handoff) -> Outcome:
    session_id, settings = handoff.successor.id, handoff.successor.settings
    id_changes = handoff.kind == "move" and session_id != handoff.source.id
    return Outcome(
        status=status,
        queued=status == "queued",
        session_id=session_id,
        workspace=settings.cwd,
        handoff_path=handoff.handoff_path,
        not_carried=handoff.not_carried_in_english,
        note=ID_CHANGED("en", session=session_id) if id_changes else "",
    )
