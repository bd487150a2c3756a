"""What happened in a session, in terms that do not depend on the agent.

Readers know each agent's tools and message kinds, so that nothing downstream has to.
"""

import re
from typing import Literal

from msgspec import Struct


class SessionInfo(Struct, frozen=True):
    agent: str  # Its name in the registry. A stored record may have one that this version does not know.
    id: str
    cwd: str | None
    is_subagent: bool = False
    preset: str | None = None
    parent: str | None = None  # The session that it was forked from.


def short_id(session_id: str) -> str:
    """A session's id in listings and file names: its end, since some agents' ids begin with the time."""
    return re.sub(r"[^\w-]", "", session_id, flags=re.ASCII)[-8:].lstrip("-")


class FileChange(Struct, frozen=True):
    path: str  # Absolute where the log tells the directory, else as the tool was given it.
    action: Literal["created", "edited", "written", "deleted"]  # "written" may have been new or not.


class Todo(Struct, frozen=True):
    text: str
    status: Literal["pending", "in_progress", "completed"]


class UserSaid(Struct, frozen=True):
    """Text that a person typed. Never injected context, a summary, a subagent's task or a brief."""

    text: str


class Asked(Struct, frozen=True):
    """The agent needs the user. Open until an `Answered` with the same id."""

    id: str
    text: str
    kind: Literal["question", "approval"] = "question"


class Answered(Struct, frozen=True):
    id: str
    text: str  # The person's own answer; empty when it was settled without words, as an approval is.


# The one origin of text that a person typed: in a subagent's log, to it. It counts for the parent too.
TYPED_TO_SUBAGENT = "user, to a subagent"


class Injected(Struct, frozen=True):
    """Text that the host put in, and that is none of the session's own prompts.

    Two origins mean the same for every agent: "task" is what a subagent was sent to do, and "loaded" is a
    document that the user loaded.
    """

    origin: str
    text: str
    is_context: bool = False  # It reports no work, so the transcript leaves it out.


class AssistantSaid(Struct, frozen=True):
    text: str


class Reasoned(Struct, frozen=True):
    text: str


class ToolCalled(Struct, frozen=True):
    id: str
    name: str
    arguments: str  # Readable text with JSON escapes undone, so that a search finds what was written.
    command: str | None = None  # The command line, if this call runs one.
    targets: tuple[str, ...] = ()  # The files that it sets out to change.
    reads: tuple[str, ...] = ()  # The files that a reading tool opens.
    time: float = 0  # In seconds since the epoch, where the log tells.


class ToolReturned(Struct, frozen=True):
    """A result. A command that went to the background gets a second one, with the same id, when it ends."""

    id: str
    text: str
    failed: bool = False  # The tool itself failed or was refused; a nonzero exit is not that.
    exit_code: int | None = None
    running: bool = False  # The command goes on in the background.
    changed: tuple[FileChange, ...] = ()
    unchanged: tuple[str, ...] = ()  # Targets that it failed to change.
    spills: tuple[str, ...] = ()  # Files that the text says hold the rest. Any command can forge these.
    time: float = 0  # When it came, in seconds since the epoch, where the log tells.
    refused: bool = False  # A person declined the call, so it never ran. `failed` is set too.


class CommandPrinted(Struct, frozen=True):
    """Output of a background command, as the result just before this showed it. It may have ended since."""

    id: str  # The call that started it.
    text: str
    continues: bool = False  # It follows what was shown before. Else it may be any part of the output.
    is_last: bool = False  # With it, the output has been shown to its end.


class TodosSet(Struct, frozen=True):
    todos: tuple[Todo, ...]  # Replaces the list.


class GoalSet(Struct, frozen=True):
    objective: str | None  # None once it is complete or cleared.
    status: str = "active"


class PlanSet(Struct, frozen=True):
    text: str


class SubagentStarted(Struct, frozen=True):
    id: str  # Its own session, which has a separate log.
    label: str


class SubagentReported(Struct, frozen=True):
    """The answer of a subagent or a teammate. Its text stands in no other event."""

    label: str  # What it was sent to do, in a few words.
    text: str


class Interrupted(Struct, frozen=True):
    """The turn ended early: the user stopped it, or the model's provider failed."""


class BranchSeen(Struct, frozen=True):
    """The agent noted the Git branch that it works on, for the first time or after a change."""

    name: str


class PullRequestLinked(Struct, frozen=True):
    """The agent itself noted a pull request as this session's."""

    url: str


class Compacted(Struct, frozen=True):
    summary: str  # Machine-written; empty where the log does not hold it.
    freed_tokens: int = 0


class BriefReceived(Struct, frozen=True):
    """A brief or a loaded document entered the session."""

    handoff_id: str


class PressureNoted(Struct, frozen=True):
    level: str


class TurnStarted(Struct, frozen=True):
    pass


class TurnEnded(Struct, frozen=True):
    """The agent finished its turn, so what it said last was its answer."""


class ModelAnswered(Struct, frozen=True):
    """One step. The three counts do not overlap."""

    input_tokens: int
    cached_tokens: int
    output_tokens: int


class WindowSet(Struct, frozen=True):
    tokens: int


class Titled(Struct, frozen=True):
    title: str


class Unreadable(Struct, frozen=True):
    """One record was lost."""

    line: int
    cause: str  # Never quotes the record.


Event = (
    UserSaid
    | Asked
    | Answered
    | Injected
    | AssistantSaid
    | Reasoned
    | ToolCalled
    | ToolReturned
    | CommandPrinted
    | TodosSet
    | GoalSet
    | PlanSet
    | SubagentStarted
    | SubagentReported
    | Interrupted
    | BranchSeen
    | PullRequestLinked
    | Compacted
    | BriefReceived
    | PressureNoted
    | TurnStarted
    | TurnEnded
    | ModelAnswered
    | WindowSet
    | Titled
    | Unreadable
)
