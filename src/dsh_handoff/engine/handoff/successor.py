"""Making a successor and getting the brief to it. Every step can be repeated without harm."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from dsh_handoff.brief.language import choose_language
from dsh_handoff.engine.host import Host, HostFailed, Message, Presence, SessionState, message
from dsh_handoff.engine.services import Services
from dsh_handoff.errors import HandoffError
from dsh_handoff.phrase import Phrase
from dsh_handoff.sessions.marker import BRIEF_KIND, NOTICE_KIND
from dsh_handoff.store.journal import Handoff, Model, Permissions, Settings, derived_id
from dsh_handoff.store.journal_writer import JournalWriter
from dsh_handoff.store.store import Store

_TITLE = Phrase("{title} (hop {hop})", "{title}（交接 {hop}）")
_HOP_SUFFIX = re.compile(r"(?: \(hop [\d.]+\)|（交接 [\d.]+）)$")
# DSH cuts a title at 80 bytes, which would take the hop number with it.
_TITLE_BYTES = 62
_WITH_CAUSE = Phrase("{what}. {cause}", "{what}。{cause}")
_IN_THE_WORKSPACE = Permissions("workspace-write", "ask", "workspace-write")
_WAKE = "Your first turn was cut short. Carry on from the handoff brief above."


def successor_title(services: Services, title: str, hop: int, siblings: int = 0) -> str:
    """Numbers the hop. A session's second successor is, say, hop 3.2, so that no two share a name."""
    number = f"{hop}.{siblings + 1}" if siblings else hop
    base = _HOP_SUFFIX.sub("", title).encode()[:_TITLE_BYTES].decode(errors="ignore").strip() or "Handoff"
    return _TITLE(choose_language(services.config.language, [base]), title=base, hop=number)


def inherited_settings(
    state: SessionState, cwd: str, title: str, preset: str | None = None, model: Model | None = None
) -> Settings:
    stays_in_place = cwd == state.cwd and state.working_directory != cwd
    return Settings(
        cwd=cwd,
        title=title,
        preset=preset or state.preset,
        model=model or state.model,
        max_tokens=None if model else state.max_tokens,
        permissions=state.permissions,
        plan_mode=state.plan_mode,
        working_directory=state.working_directory if stays_in_place else None,
    )


def check_preset(host: Host, preset: str) -> None:
    usable = [found.id for found in host.presets() if found.usable]
    if preset not in usable:
        choice = f"The presets are: {', '.join(usable)}." if usable else "This host has no presets."
        raise HandoffError(
            f"`agentPreset` names no usable preset. {choice}",
            f"没有这个可用的模式。可用的模式：{', '.join(usable) or '无'}。",
        )


def loses_plan_mode(host: Host, source: SessionState, preset: str | None) -> bool:
    return (
        source.plan_mode
        and preset is not None
        and any(found.id == preset and not found.has_plan_mode for found in host.presets())
    )


@contextmanager
def carrying(journal: JournalWriter, what: Phrase) -> Iterator[None]:
    """What the successor can work without is named in the result, and does not stop the handoff."""
    try:
        yield
    except HostFailed as error:
        journal.leave_behind(_WITH_CAUSE.filled(what=what, cause=error.phrase))


def prepare(host: Host, journal: JournalWriter) -> None:
    """Creates the successor, with its source's permissions and modes."""
    session_id, settings = journal.handoff.successor.id, journal.handoff.successor.settings
    host.create(session_id, settings)
    wanted = settings.permissions
    if settings.without_full_access and host.describe(session_id).permissions.sandbox == "danger-full-access":
        wanted = _IN_THE_WORKSPACE
    if wanted:
        try:
            given = host.set_permissions(session_id, wanted)
        except HostFailed as error:
            raise HandoffError(
                f"The new session's permissions could not be set: {error}",
                f"无法设置新会话的权限：{error.phrase.zh}",
            ) from None
        if (given.sandbox, given.approval) != (wanted.sandbox, wanted.approval):
            raise HandoffError(
                "The new session did not take this one's permissions, so it was not started.",
                "新会话没有接受本会话的权限设置，因此没有启动。",
            )
    if settings.plan_mode:
        with carrying(journal, Phrase("plan mode", "计划模式")):
            host.enter_plan_mode(session_id)
    if settings.working_directory:
        with carrying(journal, Phrase("working directory", "工作目录")):
            host.set_working_directory(session_id, settings.working_directory)


def brief_id(handoff: Handoff) -> str:
    return derived_id(handoff.id, "brief")


def brief_message(store: Store, handoff: Handoff) -> Message:
    return message(store.brief(handoff.id), BRIEF_KIND, brief_id(handoff), handoffId=handoff.id)


def list_in_workspace(host: Host, journal: JournalWriter) -> None:
    """Lists the successor. This is slow and the first request does not need it, so it comes last."""
    successor = journal.handoff.successor
    with carrying(journal, Phrase("its place in the workspace's list", "它在工作区列表中的位置")):
        host.attach(successor.id, successor.settings.cwd)


def await_brief(host: Host, handoff: Handoff) -> None:
    """Until the brief is in the history, a crash could drop it."""
    host.await_logged(handoff.successor.id, brief_id(handoff))


def presence_of(host: Host, handoff: Handoff) -> Presence:
    """Whether the successor can be used, and whether it has received its brief."""
    return host.presence(handoff.successor.id, handoff.successor.settings, [brief_id(handoff)])


def wake(services: Services, handoff: Handoff) -> None:
    """Starts a successor that never got to answer, or whose queue a restart left waiting."""
    session_id, presence = handoff.successor.id, presence_of(services.host, handoff)
    if presence.state != "ready" or presence.running:
        return
    services.host.resume_queue(session_id)
    if not presence.received:
        services.host.deliver(session_id, brief_message(services.store, handoff))
    elif not presence.answered:
        services.host.deliver(session_id, message(_WAKE, NOTICE_KIND), "steer")
