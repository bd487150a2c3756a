"""What the engine asks of the host. The plugin carries each operation out (plugin/host/operations)."""

import uuid
from collections.abc import Sequence
from types import TracebackType
from typing import Any, Literal, Self, TypedDict

from msgspec import Raw

from dsh_handoff.engine.seam import Connection, Operations, operation
from dsh_handoff.errors import HandoffError
from dsh_handoff.phrase import Phrase
from dsh_handoff.pipeline.pressure import CompactionPolicy, Route
from dsh_handoff.sessions.marker import NOTICE_KIND
from dsh_handoff.store.journal import Model, Permissions, Settings
from dsh_handoff.validation import Camel

Delivery = Literal["followup", "steer", "inject"]  # Next turn; next step; next step, without waking.

_APPROVAL_DEADLINE_MS = 120_000
_NOT_APPROVED = Phrase(
    "This needs the user's approval, which was not given ({cause}): {reason}",
    "这需要用户批准，但没有得到批准（{cause}）：{reason}",
)
_REFUSALS = {
    "cancelled": Phrase("no answer in time, or cancelled", "没有及时答复，或已取消"),
    "rejected": Phrase("rejected", "已拒绝"),
}


class HostFailed(HandoffError):
    """The host refused an operation, or failed in it."""


class TextBlock(TypedDict):
    type: str
    text: str


class Message(TypedDict):
    id: str
    role: str
    content: list[TextBlock]
    source: dict[str, Any]


class EventPage(Camel, frozen=True):
    id: str
    start: int
    end: int  # The number of events that the session has.
    events: list[Raw]
    cwd: str | None = None
    is_subagent: bool = False
    preset: str | None = None
    parent: str | None = None
    route: Route | None = None
    compaction: CompactionPolicy | None = None


class HostGoal(Camel, frozen=True):
    objective: str
    phase: str
    activation: str
    max_goal_rounds: int
    rounds_started: int


class Job(Camel, frozen=True):
    id: str
    label: str
    status: str


class Queued(Camel, frozen=True):
    id: str
    source: dict[str, Any]
    text: str
    steers: bool  # It is for the next step, not the next turn.


class SessionState(Camel, frozen=True, kw_only=True):
    id: str
    cwd: str | None = None
    is_subagent: bool
    running: bool
    title: str = ""
    preset: str | None = None
    model: Model | None = None
    max_tokens: int | None = None
    permissions: Permissions
    plan_mode: bool = False
    working_directory: str | None = None
    goal: HostGoal | None = None
    schedules: tuple[dict[str, Any], ...] = ()
    jobs: tuple[Job, ...] = ()
    inbox: tuple[Queued, ...] = ()

    @property
    def full_access(self) -> bool:
        return self.permissions.sandbox == "danger-full-access" and self.permissions.approval == "never"

    @property
    def read_only(self) -> bool:
        return self.permissions.sandbox == "read-only"


class Presence(Camel, frozen=True):
    state: Literal["ready", "elsewhere", "missing", "archived", "unloadable"]
    running: bool = False
    answered: bool = False
    received: tuple[str, ...] = ()  # Of the message ids asked about, those that its log holds.


class Preset(Camel, frozen=True):
    id: str
    usable: bool
    has_plan_mode: bool


class Subagent(Camel, frozen=True):
    id: str
    label: str = ""
    running: bool = False


def message(text: str, kind: str, message_id: str | None = None, **source: object) -> Message:
    """A message under a source kind of ours. DSH takes no other role for input."""
    return {
        "id": message_id or str(uuid.uuid4()),
        "role": "user",
        "content": [{"type": "text", "text": text}],
        "source": {"kind": kind, **source},
    }


class Hold(Operations):
    """Stops a session between two steps, or keeps it idle, until the block ends."""

    def __init__(self, connection: Connection, token: int) -> None:
        super().__init__(connection)
        self.token = token
        self.end_turn = False

    def await_stop(self) -> bool:
        """Waits for the session to stop. False once the user has cancelled its turn."""
        return self._await_stop(self.token)

    def stop_waiting(self) -> None:
        """Makes `await_stop` return False at once, in any thread."""
        self._stop_waiting(self.token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._release(self.token, self.end_turn)

    @operation
    def _await_stop(self, token: int) -> bool: ...

    @operation
    def _stop_waiting(self, token: int) -> None: ...

    @operation
    def _release(self, token: int, end_turn: bool) -> None: ...


class Host(Operations):
    @operation
    def events(self, session_id: str, start: int) -> EventPage: ...

    @operation
    def describe(self, session_id: str) -> SessionState: ...

    @operation
    def presence(self, session_id: str, settings: Settings, message_ids: Sequence[str] = ()) -> Presence:
        """Loads the session, which is the only proof that it can be."""

    @operation
    def missing_services(self) -> list[str]:
        """Of those that features.py names, the services that this host lacks."""

    @operation
    def fixed_tokens(self, session_id: str) -> int:
        """The tokens of the system prompt and the tools."""

    @operation
    def presets(self) -> list[Preset]: ...

    @operation
    def providers(self) -> list[str]: ...

    @operation
    def _hold(self, session_id: str) -> int: ...

    def hold(self, session_id: str) -> Hold:
        return Hold(self.connection, self._hold(session_id))

    @operation
    def is_cancelled(self, call: int) -> bool: ...

    @operation
    def _approve(self, call: int, en: str, zh: str, timeout_ms: int) -> str: ...

    def require_approval(self, call: int, reason: Phrase) -> None:
        """Asks the user on behalf of a tool call that is under way."""
        outcome = self._approve(call, reason.en, reason.zh, _APPROVAL_DEADLINE_MS)
        if outcome != "allowed-once":
            cause = _REFUSALS.get(outcome, Phrase(outcome, "此处无法询问用户"))
            raise HandoffError(*_NOT_APPROVED.filled(cause=cause, reason=reason))

    @operation
    def create(self, session_id: str, settings: Settings) -> None:
        """Creates the session, unless it exists."""

    @operation
    def set_permissions(self, session_id: str, permissions: Permissions) -> Permissions:
        """Returns those in force afterwards."""

    @operation
    def enter_plan_mode(self, session_id: str) -> None: ...

    @operation
    def set_working_directory(self, session_id: str, path: str) -> None: ...

    @operation
    def attach(self, session_id: str, cwd: str) -> None:
        """Lists the session under the workspace of that directory, which is registered if need be."""

    @operation
    def archive(self, session_id: str) -> None: ...

    @operation
    def deliver(self, session_id: str, message: Message, delivery: Delivery = "followup") -> None:
        """Returns once it is on disk. A message that the session already has is not added again."""

    @operation
    def await_logged(self, session_id: str, message_id: str) -> None:
        """Waits until the message has passed from the queue into the history, or the session has stopped."""

    @operation
    def resume_queue(self, session_id: str) -> None:
        """Starts an idle session on what it has queued, and on what a crash dropped from its queue."""

    @operation
    def take_queued(self, session_id: str, message_ids: Sequence[str], to: str | None) -> None:
        """Moves queued messages to another session, or with none discards them."""

    @operation
    def pause_goal(self, session_id: str) -> None: ...

    @operation
    def create_goal(self, session_id: str, objective: str, rounds: int, paused: bool) -> None: ...

    @operation
    def create_schedule(self, session_id: str, request: dict[str, Any]) -> None: ...

    @operation
    def delete_schedule(self, session_id: str, id: str) -> None: ...

    @operation
    def subagents(self, session_id: str) -> list[Subagent]: ...

    @operation
    def is_running(self, session_id: str, kind: Literal["job", "subagent"], id: str) -> bool:
        """Whether a job or a subagent that this session started still runs."""

    @operation
    def interrupt(self, session_id: str, subagent_id: str) -> None: ...

    @operation
    def divert(self, session_id: str, job_ids: Sequence[str], subagent_ids: Sequence[str]) -> None:
        """From now on their results come to the engine's `forward`, and do not wake the session."""

    @operation
    def _stay_open_for(self, session_id: str, successor_id: str, message: Message) -> None: ...

    def stay_open_for(self, session_id: str, successor_id: str) -> None:
        """Where the host exits with its first session, keeps that one open until the successor is done."""
        self._stay_open_for(session_id, successor_id, message("Waiting for the new session.", NOTICE_KIND))
