"""What is under way in a session and how the last thing ended, and the buttons that go with those.

A queued move outlives the command or the tool call that asked for it, so it is read from the journal.
"""

import time
from collections.abc import Iterator, Sequence
from typing import Literal

from dsh_handoff.engine.operation import Stage
from dsh_handoff.engine.panel.context import Panel
from dsh_handoff.engine.relocation.move import NOT_MOVED_FOR_USER, cancel_waiting_move
from dsh_handoff.phrase import Phrase
from dsh_handoff.store.journal import Handoff
from dsh_handoff.store.operations import OperationKind, OperationRecord, Origin
from dsh_handoff.validation import Camel

# For how long an ending is shown that asks nothing of the user, or that has its card in the chat.
_NEWS_SECONDS = 60

_ResultKind = Literal["running", "success", "error", "cancelled"]
_RESULT_KINDS: dict[str | None, _ResultKind] = {"failed": "error", "cancelled": "cancelled"}


class OfOperation(Camel, frozen=True):
    session_id: str
    id: str


class UnderWay(Camel, frozen=True, kw_only=True):
    id: str
    kind: OperationKind
    origin: Origin
    stage: Stage
    seconds: float  # Not a time of day, since the browser's clock may differ.
    can_cancel: bool
    can_skip: bool = False


class CommandResult(Camel, frozen=True):
    kind: _ResultKind
    text: Phrase = Phrase("", "")


def under_way(panel: Panel, session_id: str, handoffs: Sequence[Handoff]) -> Iterator[UnderWay]:
    for running in panel.operations.running_in(session_id):
        record, operation = running.record, running.operation
        yield UnderWay(
            id=record.id,
            kind=record.kind,
            origin=record.origin,
            stage=operation.stage,
            seconds=time.time() - record.started_at,
            can_cancel=operation.can_cancel,
            can_skip=operation.stage == "asking" and record.kind in ("handoff", "copy", "move"),
        )
    for move in handoffs:
        if move.is_waiting_move:
            waited = time.time() - move.created_at
            yield UnderWay(
                id=move.id, kind="move", origin="queue", stage="waiting", seconds=waited, can_cancel=True
            )


def last_ending(panel: Panel, session_id: str, handoffs: Sequence[Handoff]) -> OperationRecord | None:
    """Returns how the last operation ended, for as long as that is worth showing."""
    kept = panel.operations.ended_in(panel.services.store, session_id)
    last = kept.records[-1] if kept.records else None
    moves = [move for move in handoffs if move.kind == "move"]
    if moves and (last is None or moves[-1].created_at > last.started_at):
        last = _failed_move(moves[-1])
    if last is None or last.id == kept.dismissed or not last.text.en:
        return None
    if last.origin == "command" and last.kind not in ("copy", "move"):  # The panel starts only these two.
        return None
    # A failure is mended by any handoff since it began, and a warning is outdated by the next one.
    since = last.started_at if last.outcome == "failed" else last.ended_at
    if any(h.created_at >= since and h.has_taken_over and h.has_ended for h in handoffs):
        return None
    lasts = last.origin == "queue" or (last.outcome in ("failed", "warned") and last.origin != "command")
    return last if lasts or time.time() - last.ended_at < _NEWS_SECONDS else None


def _failed_move(move: Handoff) -> OperationRecord | None:
    """One that arrived has its card in the chat."""
    if not move.came_to_nothing or move.failure is None:
        return None
    return OperationRecord(
        id=move.id,
        kind="move",
        origin="queue",
        started_at=move.created_at,
        ended_at=move.created_at,
        outcome="cancelled" if move.step == "cancelled" else "failed",
        text=NOT_MOVED_FOR_USER.filled(target=move.successor.settings.cwd, cause=move.failure),
    )


def command_result(panel: Panel, command: OfOperation) -> CommandResult | None:
    """Returns None for a command that was no operation, or whose record has gone."""
    if panel.operations.find(command.id):
        return CommandResult("running")
    for record in panel.operations.ended_in(panel.services.store, command.session_id).records:
        if record.id == command.id:
            return CommandResult(_RESULT_KINDS.get(record.outcome, "success"), record.text)
    return None


def cancel(panel: Panel, target: OfOperation) -> None:
    if operation := panel.operations.find(target.id):
        operation.cancel()
    else:
        cancel_waiting_move(panel.services, target.session_id)


def skip_narrative(panel: Panel, target: OfOperation) -> None:
    if operation := panel.operations.find(target.id):
        operation.skip_narrative()


def dismiss(panel: Panel, target: OfOperation) -> None:
    panel.operations.dismiss(panel.services.store, target.session_id, target.id)
