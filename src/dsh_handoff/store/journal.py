"""The record of a handoff, and the steps that it goes through.

A record never changes: a step gives a new one, which is saved before the next step begins. `NEXT_STEPS`
holds every transition, and each question about a record's progress is one property of `Handoff`.
"""

import hashlib
import secrets
import uuid
from datetime import datetime
from typing import Any, Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from dsh_handoff.brief.refs import session_tag
from dsh_handoff.phrase import Phrase
from dsh_handoff.sessions.events import SessionInfo

Step = Literal[
    "opened",
    "written",  # The brief and the transcript exist.
    "created",  # The successor exists with its settings, so the handoff is finished after a crash.
    "briefed",  # The successor has the brief; the source's working state has yet to follow.
    "done",
    "failed",
    "cancelled",
]
Kind = Literal[
    "handoff",  # To a fresh DSH session.
    "document",  # Made for no session in particular: from a log, or a brief that was not sent.
    "save",
    "copy",
    "move",
]

# From each step: the one that follows when all goes well, then the others. A step may also be repeated.
NEXT_STEPS: dict[tuple[Kind, Step], tuple[Step, ...]] = {
    ("handoff", "opened"): ("written", "failed"),
    ("handoff", "written"): ("created", "failed", "done"),  # One from a log has no source to retire.
    ("handoff", "created"): ("briefed", "failed", "cancelled"),
    ("handoff", "briefed"): ("done",),  # The successor is at work, so there is no way back.
    ("document", "opened"): ("done",),
    ("save", "opened"): ("written",),
    ("save", "written"): ("done",),
    ("copy", "opened"): ("written", "failed"),
    ("copy", "written"): ("created", "failed"),
    ("copy", "created"): ("done", "failed"),
    ("move", "opened"): ("written", "failed", "cancelled"),  # It waits for the turn to end.
    ("move", "written"): ("created", "failed"),  # It has begun.
    ("move", "created"): ("done", "failed"),  # The session is in the target.
}
_NOT_CARRIED = Phrase("Not carried over: {what}", "未能带过去：{what}")


class Model(Struct, frozen=True, rename="camel", omit_defaults=True):
    provider: str
    model: str
    reasoning_effort: str | None = None


class Permissions(Struct, frozen=True):
    sandbox: str
    approval: str
    preset: str = "custom"


class Goal(Struct, frozen=True):
    objective: str
    rounds_left: int
    running: bool


class Settings(Struct, frozen=True, kw_only=True, rename="camel"):
    """What a successor starts with. Where one is None, the host's default applies."""

    cwd: str
    title: str = ""
    preset: str | None = None
    model: Model | None = None
    max_tokens: int | None = None
    permissions: Permissions | None = None
    without_full_access: bool = False  # Narrows the host's default permissions, should they grant that.
    plan_mode: bool = False
    working_directory: str | None = None


class Successor(Struct, frozen=True):
    id: str
    settings: Settings


class Handoff(Struct, frozen=True, kw_only=True, rename="camel"):
    id: str
    kind: Kind
    created_at: float
    source: SessionInfo
    title: str = ""
    step: Step = "opened"
    hop: int = 1
    parents: tuple[str, ...] = ()  # The handoffs whose briefs the source had received.
    lost: tuple[str, ...] = ()  # Handoffs of its chain whose ledgers were missing when they were needed.
    tag: str = ""  # What opens the refs of its brief's sections. Version 0.2.0 always used the source's.
    replaces: str | None = None  # A handoff of the same source whose successor is gone.
    successor_id: str | None = None
    settings: Settings | None = None
    handoff_path: str | None = None
    transcript_path: str | None = None
    user_messages: int = 0  # How many the source itself had.
    idle_hops: int = 0  # Handoffs in a row, this one included, whose source did no work.
    call_marks: tuple[str, ...] = ()  # Of the calls since the user last wrote, to tell a chain that loops.
    # Kept so that they survive a crash, or a successor that has to be replaced.
    goal: Goal | None = None
    schedules: tuple[dict[str, Any], ...] = ()
    not_carried: tuple[Phrase | str, ...] = ()  # Version 0.2.0 wrote English alone.
    failure: Phrase | None = None  # Why a move that had been queued came to nothing.
    warnings: tuple[Phrase, ...] = ()  # What else the user should know of its brief.

    def at(self, step: Step) -> Self:
        """This record at its next step. A transition that the table lacks is a bug."""
        if step != self.step and not self.may_reach(step):
            raise ValueError(f"A {self.kind} cannot go from {self.step} to {step}.")
        return replace(self, step=step)

    def may_reach(self, step: Step) -> bool:
        return step in NEXT_STEPS.get((self.kind, self.step), ())

    def with_files_written(self) -> Self:
        """This record once its brief exists. Writing the brief again takes no step."""
        return self.at(NEXT_STEPS[self.kind, "opened"][0]) if self.step == "opened" else self

    def leaving_behind(self, what: Phrase) -> Self:
        """This record with one more thing that was not carried. A repeated step names it once."""
        return replace(self, not_carried=tuple(dict.fromkeys((*self.not_carried, what))))

    @property
    def not_carried_in_english(self) -> tuple[str, ...]:
        return tuple(what if isinstance(what, str) else what.en for what in self.not_carried)

    @property
    def left_behind(self) -> list[Phrase]:
        """A sentence for each thing that was not carried."""
        return [_NOT_CARRIED.filled(what=what) for what in self.not_carried]

    @property
    def successor(self) -> Successor:
        """The session that it leads to. A document and a save have none."""
        assert self.successor_id and self.settings
        return Successor(self.successor_id, self.settings)

    @property
    def section_tag(self) -> str:
        return self.tag or session_tag(self.source.id)

    @property
    def has_ended(self) -> bool:
        return (self.kind, self.step) not in NEXT_STEPS

    @property
    def came_to_nothing(self) -> bool:
        return self.step in ("failed", "cancelled")

    @property
    def retires_source(self) -> bool:
        """Whether the source is bound to this successor, which may still be waiting for its brief."""
        return self.kind == "handoff" and self.step in ("created", "briefed", "done")

    @property
    def has_reached_new_session(self) -> bool:
        """Whether a session other than the source has the brief. A copy is made with its brief."""
        with_brief = ("briefed", "done") if self.kind == "handoff" else ("created", "done")
        return self.successor_id not in (None, self.source.id) and self.step in with_brief

    @property
    def has_taken_over(self) -> bool:
        """Whether the work goes on in that session, and no longer in the source."""
        return self.has_reached_new_session and self.kind != "copy"

    @property
    def is_unfinished_handoff(self) -> bool:
        """Whether it has a successor, and steps left that an engine takes unasked."""
        return self.retires_source and not self.has_ended

    @property
    def is_unfinished_relocation(self) -> bool:
        return self.kind in ("copy", "move") and not self.has_ended

    @property
    def is_waiting_move(self) -> bool:
        return self.kind == "move" and self.step == "opened"

    @property
    def can_be_retried(self) -> bool:
        """Whether another attempt may take its id, and with it the successor that it may have made."""
        return self.kind == "handoff" and self.step in ("opened", "written", "failed")

    @property
    def local_time(self) -> datetime:
        return datetime.fromtimestamp(self.created_at).astimezone()


def new_handoff_id(source_id: str) -> str:
    """A new id. It opens with the source's tag, so that a session's handoffs are found by name."""
    return session_tag(source_id) + secrets.token_hex(5)


def compaction_id(session_id: str) -> str:
    """The one id of a session's compaction record, so that all its compactions take the room of one."""
    return session_tag(session_id) + hashlib.sha256(f"compaction:{session_id}".encode()).hexdigest()[:10]


def derived_id(handoff_id: str, purpose: str) -> str:
    """An id that is the same on every retry, so that the host refuses a second session or message."""
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"dsh-handoff:{handoff_id}:{purpose}"))


def successor_id_of(handoff_id: str) -> str:
    return f"session-{derived_id(handoff_id, 'successor')}"
