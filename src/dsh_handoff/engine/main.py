"""The engine: the process that the plugin starts, and asks about every decision."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from dsh_handoff.config import Config, parse_config
from dsh_handoff.engine import compaction, panel
from dsh_handoff.engine.entry_points import CommandCall, ToolCall
from dsh_handoff.engine.features import features_off
from dsh_handoff.engine.handoff.forward import Outcome, forward
from dsh_handoff.engine.handoff.request import Request
from dsh_handoff.engine.handoff.without_tool_call import hand_off_now, open_offered, recover
from dsh_handoff.engine.host import EventPage, Host, Message, message
from dsh_handoff.engine.operation_registry import OperationRegistry
from dsh_handoff.engine.relocation import commands as relocation_commands
from dsh_handoff.engine.rpc import Method, Peer, describe_bug
from dsh_handoff.engine.services import Services
from dsh_handoff.engine.slash import run_command
from dsh_handoff.engine.tools import run_tool
from dsh_handoff.engine.tracker import Tracker
from dsh_handoff.errors import BadInput, HandoffError
from dsh_handoff.git import Git
from dsh_handoff.phrase import Phrase
from dsh_handoff.pipeline.pressure import note_text
from dsh_handoff.pipeline.repository import baseline_of, take_baseline
from dsh_handoff.redaction import local_redactor
from dsh_handoff.sessions.events import SessionInfo
from dsh_handoff.sessions.marker import PRESSURE_KIND
from dsh_handoff.store.hosts import save_missing_services
from dsh_handoff.store.store import Store
from dsh_handoff.validation import Camel

log = logging.getLogger(__name__)

_OFFER_POLL_SECONDS = 1
# A step waits on the reading thread, which by default would wait 5 ms for a busy thread to yield.
_SWITCH_SECONDS = 0.0003


class Configuration(Camel, frozen=True):
    values: dict[str, Any]


class HostReady(Camel, frozen=True):
    profile: str = ""
    missing_services: tuple[str, ...] = ()
    spill_root: str | None = None
    # Only such a host can open a session that nobody asked it for.
    lists_sessions: bool = False


class Step(Camel, frozen=True):
    page: EventPage
    at_ms: float


class Advance(Camel, frozen=True):
    page: EventPage
    closed: bool = False


class Forward(Camel, frozen=True):
    session_id: str
    outcome: Outcome


class Engine:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._config = Config()
        self._config_problem: Phrase | None = None
        self.tracker = Tracker(host, lambda: self._config)
        self._operations = OperationRegistry()

    def services(self) -> Services:
        if self._config_problem:
            raise BadInput(*self._config_problem)
        return Services(Store.default(), self._config, self._host, self.tracker.digest_of)

    def methods(self) -> dict[str, Method]:
        return {
            "ping": Method(object, lambda _: None, quick=True),
            "configure": Method(Configuration, self._configure, quick=True),
            "ready": Method(HostReady, self._ready, quick=True),
            "step": Method(Step, self._step, quick=True),
            "advance": Method(Advance, self._advance, quick=True),
            "tool": Method(ToolCall, lambda call: run_tool(self.services(), call)),
            "command": Method(CommandCall, self._command),
            "forward": Method(Forward, lambda sent: forward(self.services(), sent.session_id, sent.outcome)),
            **compaction.methods(self.services),
            **panel.methods(self.services, self._host, self.tracker, self._operations),
        }

    def _configure(self, configuration: Configuration) -> None:
        try:
            self._config, self._config_problem = parse_config(configuration.values), None
        except BadInput as error:
            self._config_problem = error.phrase
            log.error(error)

    def _ready(self, host: HostReady) -> None:
        self.tracker.spill_root = Path(host.spill_root) if host.spill_root else None
        _in_background(lambda: _note_missing_services(host))
        _in_background(self._recover)
        _in_background(lambda: import_module("filelock"))  # Or the first handoff would wait for it.
        _in_background(lambda: relocation_commands.recover(self.services()))
        if host.lists_sessions:
            _in_background(self._watch_offers)

    def _advance(self, advance: Advance) -> None:
        self.tracker.advance(advance.page, advance.closed)

    def _step(self, step: Step) -> Message | None:
        """The pressure note for this step, if one is due."""
        session = self.tracker.advance(step.page)
        info = session.info
        if info.is_subagent or self._config_problem:
            return None
        if not session.has_stepped and (cwd := info.cwd):
            session.has_stepped = True
            _in_background(lambda: self._take_baseline(info, Path(cwd), step.at_ms / 1000))
        if not session.caught_up or session.gauge.awaits_user:
            return None
        reading = session.reading(self._config)
        note_due = session.gauge.note_is_due(reading.level)
        handoff_due = (
            self._config.auto_handoff and reading.level == "urgent" and not session.auto_handoff_tried
        )
        if not note_due and not handoff_due:
            return None
        store = Store.default()
        if store.is_quiet(info.id) or store.retiring_handoff(info.id):
            return None
        if handoff_due:
            session.auto_handoff_tried = True
            _in_background(lambda: self._hand_off_automatically(info.id))
        return message(note_text(reading), PRESSURE_KIND, level=reading.level) if note_due else None

    def _hand_off_automatically(self, session_id: str) -> None:
        work = partial(hand_off_now, request=Request(session_id=session_id, narrative=None, by="pressure"))
        self._operations.run(self.services(), session_id, work, kind="handoff", origin="pressure")

    def _command(self, call: CommandCall) -> str:
        return run_command(
            self.services(),
            self._operations,
            call,
            lambda: self.tracker.current(call.session_id).reading(self._config),
        )

    def _take_baseline(self, session: SessionInfo, cwd: Path, began_at: float) -> None:
        store = Store.default()
        if store.baseline(session.id) is None:
            git = Git(cwd, self._config.git_timeout_ms)
            store.save_baseline(
                session.id, baseline_of(store, session) or take_baseline(git, began_at, local_redactor())
            )

    def _recover(self) -> None:
        services = self.services()
        for handoff in services.store.handoffs():
            if handoff.is_unfinished_handoff:
                _in_background(partial(recover, services, handoff.id, handoff.source.id))

    def _watch_offers(self) -> None:
        store = Store.default()
        while True:
            for handoff_id in () if self._config_problem else store.offered():
                open_offered(self.services(), handoff_id)
            time.sleep(_OFFER_POLL_SECONDS)


def _note_missing_services(host: HostReady) -> None:
    """For `doctor`, which has no host to ask."""
    missing = host.missing_services if features_off(host.missing_services) else ()
    save_missing_services(Store.default(), host.profile, missing)


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, daemon=True).start()


def _log_failure(failure: threading.ExceptHookArgs) -> None:
    error = failure.exc_value or failure.exc_type()
    log.warning("%s", error if isinstance(error, HandoffError | OSError) else describe_bug(error))


def main() -> None:
    # The plugin passes each line of stderr to DSH's log.
    logging.basicConfig(format="%(message)s")
    threading.excepthook = _log_failure
    sys.setswitchinterval(_SWITCH_SECONDS)
    peer = Peer(sys.stdin.buffer, sys.stdout.buffer)
    sys.stdout = sys.stderr
    peer.serve(Engine(Host(peer)).methods())
    os._exit(0)  # Threads may be waiting for answers that will not come; the journal covers them.


if __name__ == "__main__":
    main()
