"""The operations of all sessions. The engine owns them, so none depends on the tab that started it.

What is under way lives in memory. The store has a record of each start and end, so a start without an end
that is not in memory was cut short with an earlier engine.
"""

import dataclasses
import logging
import threading
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from msgspec.structs import replace

from dsh_handoff.engine.operation import Cancelled, Operation
from dsh_handoff.engine.rpc import explain
from dsh_handoff.engine.services import Services
from dsh_handoff.errors import HandoffError
from dsh_handoff.phrase import Language, Phrase, lines
from dsh_handoff.redaction import local_redactor
from dsh_handoff.store.operations import (
    OperationKind,
    OperationLog,
    OperationRecord,
    Origin,
    Outcome,
    load_operations,
    save_operations,
)
from dsh_handoff.store.store import Store

log = logging.getLogger(__name__)
T = TypeVar("T")

_CUT_SHORT = Phrase(
    "DSH or the handoff engine stopped before this had ended. If its result is missing, try again.",
    "这项操作结束之前，DSH 或交接引擎停止了。如果没有看到结果，请重试。",
)


@dataclass(frozen=True)
class Command:
    id: str
    language: Language


@dataclass(frozen=True)
class Running:
    session_id: str
    record: OperationRecord
    operation: Operation


class OperationRegistry:
    def __init__(self) -> None:
        self._running: dict[str, Running] = {}
        self._lock = threading.RLock()
        self.revision = uuid.uuid4().hex  # Differs after every start, end and dismissal, in any session.

    def run(
        self,
        services: Services,
        session_id: str,
        work: Callable[[Services], T],
        *,
        kind: OperationKind,
        origin: Origin,
        command: Command | None = None,
    ) -> T:
        """Carries out `work` where every tab sees it. An answer that is text is kept, else the warnings."""
        operation = Operation()
        record = OperationRecord(
            id=command.id if command else uuid.uuid4().hex, kind=kind, origin=origin, started_at=time.time()
        )
        running = Running(session_id, record, operation)
        with self._lock:
            self._running[record.id] = running
            self._change(services.store, session_id, lambda kept: kept.with_record(record))
        try:
            result = work(dataclasses.replace(services, operation=operation))
        except Exception as error:
            outcome: Outcome = "cancelled" if isinstance(error, Cancelled) else "failed"
            cause = explain(error, kind)
            # A card says the same as the command's answer, whatever the page's language.
            self._end(
                services.store,
                running,
                outcome,
                Phrase(*[cause.text(command.language)] * 2) if command else cause,
            )
            raise
        text = Phrase(result, result) if isinstance(result, str) else lines(operation.warnings)
        self._end(services.store, running, "warned" if operation.warnings else "done", text)
        return result

    def find(self, operation_id: str) -> Operation | None:
        running = self._running.get(operation_id)
        return running.operation if running else None

    def running_in(self, session_id: str) -> list[Running]:
        with self._lock:
            return [running for running in self._running.values() if running.session_id == session_id]

    def ended_in(self, store: Store, session_id: str) -> OperationLog:
        """Returns the records of those that no longer run, each with an outcome."""
        with self._lock:
            kept = load_operations(store, session_id)
            ended = [record for record in kept.records if record.id not in self._running]
        whole = (r if r.outcome else replace(r, outcome="failed", text=_CUT_SHORT) for r in ended)
        return replace(kept, records=tuple(whole))

    def dismiss(self, store: Store, session_id: str, operation_id: str) -> None:
        self._change(store, session_id, lambda kept: replace(kept, dismissed=operation_id))

    def _end(self, store: Store, running: Running, outcome: Outcome, text: Phrase) -> None:
        try:
            # An error can name a path that the user typed.
            text = Phrase(*local_redactor().redact_all(text)) if text.en else text
            record = replace(running.record, outcome=outcome, text=text, ended_at=time.time())
            self._change(store, running.session_id, lambda kept: kept.with_record(record))
        finally:
            with self._lock:
                del self._running[running.record.id]
                self.revision = uuid.uuid4().hex

    def _change(self, store: Store, session_id: str, change: Callable[[OperationLog], OperationLog]) -> None:
        """A full disk must not fail the operation itself, whose caller still gets the answer."""
        try:
            with self._lock:
                save_operations(store, session_id, change(load_operations(store, session_id)))
        except (HandoffError, OSError) as error:
            log.warning("An operation could not be recorded: %s", error)
        self.revision = uuid.uuid4().hex
