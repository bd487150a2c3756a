"""How each operation of a session ended, for tabs that were not there and for the cards of commands."""

from typing import Literal

import msgspec
from msgspec import Struct

from dsh_handoff.phrase import Phrase
from dsh_handoff.store.store import Store, read_json

OperationKind = Literal["handoff", "preview", "save", "load", "copy", "move"]
Origin = Literal["panel", "command", "pressure", "queue"]
Outcome = Literal["done", "warned", "failed", "cancelled"]

# Every look at the status reads the file, so it stays small.
MAX_RECORDS = 100


class OperationRecord(Struct, frozen=True, kw_only=True, rename="camel"):
    id: str
    kind: OperationKind
    origin: Origin
    started_at: float
    ended_at: float = 0
    outcome: Outcome | None = None  # None while it runs, and for good if the engine stopped meanwhile.
    text: Phrase = Phrase("", "")


class OperationLog(Struct, frozen=True):
    records: tuple[OperationRecord, ...] = ()  # The one that changed last comes last.
    dismissed: str = ""

    def with_record(self, record: OperationRecord) -> "OperationLog":
        others = (other for other in self.records if other.id != record.id)
        return OperationLog((*others, record)[-MAX_RECORDS:], self.dismissed)


def load_operations(store: Store, session_id: str) -> OperationLog:
    return read_json(store.layout.operations(session_id), OperationLog) or OperationLog()


def save_operations(store: Store, session_id: str, operations: OperationLog) -> None:
    store.write(store.layout.operations(session_id), msgspec.json.encode(operations))
