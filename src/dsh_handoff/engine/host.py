"""What the engine asks of the host. Each method is one operation of the plugin (plugin/host/operations)."""

import uuid
from collections.abc import Sequence
from types import TracebackType
from typing import Any, Literal, Protocol, Self, TypeVar

from msgspec import Raw

from dsh_handoff.errors import HandoffError
from dsh_handoff.pipeline.pressure import CompactionPolicy, Route
from dsh_handoff.sessions.marker import NOTICE_KIND
from dsh_handoff.store.journal import Model, Permissions, Settings
from dsh_handoff.validation import Camel

T = TypeVar("T")
Message = dict[str, Any]
Delivery = Literal["followup", "steer", "inject"]  # Next turn; next step; next step, without waking.

_APPROVAL_DEADLINE_MS = 120_000


class HostFailed(HandoffError):
    """The host refused an operation, or failed in it."""


class Connection(Protocol):
    def call(self, method: str, shape: type[T], /, **params: object) -> T: ...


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


class Subagent(Camel, frozen=True):
    id: str
    label: str = ""
    running: bool = False


class _LastModel(Camel, frozen=True):
    model: Model | None = None


class Reply(Camel, frozen=True):
    text: str
    finish: str
    failure: str = ""


def message(text: str, kind: str, message_id: str | None = None, **source: str) -> Message:
    """A message under a source kind of ours. DSH takes no other role for input."""
    return {
        "id": message_id or str(uuid.uuid4()),
        "role": "user",
        "content": [{"type": "text", "text": text}],
        "source": {"kind": kind, **source},
    }


class Hold:
    """Stops a session between two steps, or keeps it idle, until the block ends."""

    def __init__(self, connection: Connection, token: int) -> None:
        self._connection = connection
        self.token = token
        self.end_turn = False

    def await_stop(self) -> bool:
        """Waits for the session to stop. False once the user has cancelled its turn."""
        return self._connection.call("holdStands", bool, token=self.token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self._connection.call("release", object, token=self.token, endTurn=self.end_turn)


class Host:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._call = connection.call

    def events(self, session_id: str, start: int) -> EventPage:
        return self._call("events", EventPage, sessionId=session_id, start=start)

    def describe(self, session_id: str) -> SessionState:
        return self._call("describe", SessionState, sessionId=session_id)

    def presence(self, session_id: str, settings: Settings, message_ids: Sequence[str] = ()) -> Presence:
        """Loads the session, which is the only proof that it can be."""
        return self._call(
            "presence", Presence, sessionId=session_id, settings=settings, messageIds=message_ids
        )

    def last_model(self, session_id: str) -> Model | None:
        """The one that its last request went to."""
        return self._call("lastModel", _LastModel, sessionId=session_id).model

    def fixed_tokens(self, session_id: str) -> int:
        """Of the system prompt and the tools."""
        return self._call("fixedTokens", int, sessionId=session_id)

    def presets(self) -> list[Preset]:
        return self._call("presets", list[Preset])

    def hold(self, session_id: str) -> Hold:
        return Hold(self.connection, self._call("hold", int, sessionId=session_id))

    def is_cancelled(self, call: int) -> bool:
        return self._call("isCancelled", bool, call=call)

    def require_approval(self, call: int, reason: str) -> None:
        """Asks on behalf of a tool call that is under way."""
        outcome = self._call("approve", str, call=call, reason=reason, timeoutMs=_APPROVAL_DEADLINE_MS)
        if outcome != "allowed-once":
            cause = "no answer in time, or cancelled" if outcome == "cancelled" else outcome
            raise HandoffError(f"This needs the user's approval, which was not given ({cause}): {reason}")

    def create(self, session_id: str, settings: Settings) -> None:
        """Does nothing if the session exists."""
        self._call("create", object, sessionId=session_id, settings=settings)

    def set_permissions(self, session_id: str, permissions: Permissions) -> Permissions:
        """Returns those in force afterwards."""
        return self._call("setPermissions", Permissions, sessionId=session_id, permissions=permissions)

    def enter_plan_mode(self, session_id: str) -> None:
        self._call("enterPlanMode", object, sessionId=session_id)

    def set_working_directory(self, session_id: str, path: str) -> None:
        self._call("setWorkingDirectory", object, sessionId=session_id, path=path)

    def attach(self, session_id: str, cwd: str) -> None:
        """Lists the session under the workspace of that directory, which is registered if need be."""
        self._call("attach", object, sessionId=session_id, cwd=cwd)

    def archive(self, session_id: str) -> None:
        self._call("archive", object, sessionId=session_id)

    def deliver(self, session_id: str, sent: Message, delivery: Delivery = "followup") -> None:
        """Returns once it is on disk. A message that the session already has is not added again."""
        self._call("deliver", object, sessionId=session_id, message=sent, delivery=delivery)

    def await_logged(self, session_id: str, message_id: str) -> None:
        """Until the message has passed from the queue into the history, or the session has stopped."""
        self._call("awaitLogged", object, sessionId=session_id, messageId=message_id)

    def resume_queue(self, session_id: str) -> None:
        """Starts an idle session on what it has queued, and on what a crash dropped from its queue."""
        self._call("resumeQueue", object, sessionId=session_id)

    def take_queued(self, source_id: str, message_ids: Sequence[str], successor_id: str | None) -> None:
        """Moves queued messages to the successor, or with none discards them."""
        self._call("takeQueued", object, sessionId=source_id, messageIds=message_ids, to=successor_id)

    def pause_goal(self, session_id: str) -> None:
        self._call("pauseGoal", object, sessionId=session_id)

    def create_goal(self, session_id: str, objective: str, rounds: int, paused: bool) -> None:
        self._call(
            "createGoal", object, sessionId=session_id, objective=objective, rounds=rounds, paused=paused
        )

    def create_schedule(self, session_id: str, request: dict[str, Any]) -> None:
        self._call("createSchedule", object, sessionId=session_id, request=request)

    def delete_schedule(self, session_id: str, schedule_id: str) -> None:
        self._call("deleteSchedule", object, sessionId=session_id, id=schedule_id)

    def subagents(self, session_id: str) -> list[Subagent]:
        return self._call("subagents", list[Subagent], sessionId=session_id)

    def is_running(self, owner_id: str, kind: Literal["job", "subagent"], work_id: str) -> bool:
        return self._call("isRunning", bool, sessionId=owner_id, kind=kind, id=work_id)

    def interrupt(self, session_id: str, subagent_id: str) -> None:
        self._call("interrupt", object, sessionId=session_id, subagentId=subagent_id)

    def divert(self, session_id: str, job_ids: Sequence[str], subagent_ids: Sequence[str]) -> None:
        """From now on their results come to the engine's `forward`, and do not wake the session."""
        self._call("divert", object, sessionId=session_id, jobIds=job_ids, subagentIds=subagent_ids)

    def stay_open_for(self, session_id: str, successor_id: str) -> None:
        """Where the host exits with its first session, keeps that one open until the successor is done."""
        waiting = message("Waiting for the new session.", NOTICE_KIND)
        self._call("outlast", object, sessionId=session_id, successorId=successor_id, message=waiting)

    def ask(
        self,
        session_id: str,
        prompt: Message,
        model: Model,
        max_tokens: int,
        history: bool,
        hold: Hold | None,
    ) -> Reply:
        """One request outside the session's log. With `history`, it follows the session's last request."""
        return self._call(
            "ask",
            Reply,
            sessionId=session_id,
            prompt=prompt,
            model=model,
            maxTokens=max_tokens,
            history=history,
            token=hold and hold.token,
        )
