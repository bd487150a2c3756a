"""Copying a session. The host makes the copy in one step, and all that follows can be repeated."""

from contextlib import suppress

from dsh_handoff.engine.handoff import successor
from dsh_handoff.engine.host import HostFailed, SessionState, message
from dsh_handoff.engine.relocation.briefing import note_baseline, write_brief
from dsh_handoff.engine.relocation.host import RelocatingHost
from dsh_handoff.engine.services import Services
from dsh_handoff.errors import HandoffError
from dsh_handoff.sessions.marker import NOTICE_KIND
from dsh_handoff.store.journal import Handoff, derived_id
from dsh_handoff.store.journal_writer import JournalWriter
from dsh_handoff.store.relocations import Relocation

_START = "Carry on from the handoff brief above."


def make_copy(
    services: Services, journal: JournalWriter, relocation: Relocation, state: SessionState
) -> None:
    """Makes the copy of a session that is inside the tool call, or held. One that fails is archived."""
    try:
        write_brief(services, journal, relocation, state)
        brief = successor.brief_message(services.store, journal.handoff)
        RelocatingHost(services.host).copy(journal.handoff, brief, whole=relocation.history == "full")
        set_up_copy(services, journal)
    except (HandoffError, OSError):
        with suppress(OSError):
            journal.record("failed")
        with suppress(HostFailed):  # It may not have come to exist.
            services.host.archive(journal.handoff.successor.id)
        raise


def set_up_copy(services: Services, journal: JournalWriter) -> None:
    if journal.handoff.step == "written":
        successor.prepare(services.host, journal)
        note_baseline(services, journal.handoff)
        journal.record("created")


def finish_copy(services: Services, journal: JournalWriter, relocation: Relocation) -> None:
    set_up_copy(services, journal)
    if journal.handoff.step == "created":
        successor.list_in_workspace(services.host, journal)
        start_turn(services, journal.handoff, relocation)
        journal.record("done")


def start_turn(services: Services, handoff: Handoff, relocation: Relocation) -> None:
    if relocation.start_turn:
        start = message(_START, NOTICE_KIND, derived_id(handoff.id, "start"))
        services.host.deliver(handoff.successor.id, start)
