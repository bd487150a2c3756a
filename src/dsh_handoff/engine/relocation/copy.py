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
from dsh_handoff.store.relocations import Relocation

_START = "Carry on from the handoff brief above."


def make_copy(services: Services, handoff: Handoff, relocation: Relocation, state: SessionState) -> None:
    """The source must be inside the tool call, or held. A copy that fails is not left in sight."""
    try:
        write_brief(services, handoff, relocation, state)
        brief = successor.brief_message(services.store, handoff)
        RelocatingHost(services.host).copy(handoff, brief, whole=relocation.history == "full")
        set_up_copy(services, handoff)
    except (HandoffError, OSError):
        with suppress(OSError):
            services.store.record(handoff, "failed")
        with suppress(HostFailed):  # It may not have come to exist.
            services.host.archive(handoff.successor[0])
        raise


def set_up_copy(services: Services, handoff: Handoff) -> None:
    if handoff.step == "written":
        successor.prepare(services.host, handoff)
        note_baseline(services, handoff)
        services.store.record(handoff, "created")


def finish_copy(services: Services, handoff: Handoff, relocation: Relocation) -> None:
    set_up_copy(services, handoff)
    if handoff.step == "created":
        successor.list_in_workspace(services.host, handoff)
        start_turn(services, handoff, relocation)
        services.store.record(handoff, "done")


def start_turn(services: Services, handoff: Handoff, relocation: Relocation) -> None:
    if relocation.start_turn:
        start = message(_START, NOTICE_KIND, derived_id(handoff.id, "start"))
        services.host.deliver(handoff.successor[0], start)
