"""The facts of a session that code can tell.

A `ref` points at the passage of the transcript that holds the whole text. A `hop` says which session of
the chain an item was carried from; it is 0 for the session's own.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from dsh_handoff.brief.commands import Command
from dsh_handoff.brief.message_kinds import rule_sentences
from dsh_handoff.brief.shorten import shorten
from dsh_handoff.sessions.events import FileChange, Todo

# A "remark" is said between tool calls, and a "report" is a subagent's answer.
ReplyKind = Literal["answer", "remark", "report", "refusal", "refusal_lifted"]
# After "spoke", the log does not show whether the turn was over.
TurnState = Literal["unanswered", "handed_off", "working", "interrupted", "spoke", "answered"]
StepOutcome = Literal["returned", "failed", "refused", "running", "unknown"]

# More than the default budget holds; the transcript has the rest.
_MAX_PASSAGE_CHARS = 48_000
_SHORTEST_HASH = 7


class Passage(Struct, frozen=True):
    ref: str
    text: str
    cut: int = 0  # Characters missing from the middle of a very long text.


class Words(Struct, frozen=True):
    said: Passage
    question: str = ""  # What the agent had asked.
    is_request: bool = True  # False for an answer given through a question tool.
    hop: int = 0
    to_subagent: bool = False


class Reply(Struct, frozen=True):
    """What came between two messages of the user's. None of it is theirs."""

    said: Passage  # Of a refusal, the action that was refused.
    kind: ReplyKind
    follows: str  # The ref of the user's words before it.
    label: str = ""  # A subagent's task, or the refused tool.
    hop: int = 0


class Step(Struct, frozen=True):
    """One of the last tool calls."""

    tool: str
    what: str  # The command or the arguments; empty where the paths say it.
    paths: tuple[str, ...]
    ref: str
    outcome: StepOutcome = "unknown"
    edits: bool = False


class Carried(Struct, frozen=True):
    """An entry of an earlier session's narrative."""

    kind: Literal["goal", "work", "decision", "dead_end"]
    text: str
    hop: int


class Question(Struct, frozen=True):
    asked: Passage
    kind: Literal["question", "approval"]
    user_wrote_since: bool = False


class FailedEdit(Struct, frozen=True):
    path: str
    ref: str
    outcome: Literal["failed", "unknown"]


class LiveWork(Struct, frozen=True):
    kind: Literal["job", "subagent"]
    id: str
    task: str
    progress: str = ""
    interrupted: bool = False
    owner: str = ""  # The session that started it, where that is an earlier one of the chain.


class Repository(Struct, frozen=True):
    branch: str
    head: str
    status: tuple[str, ...]
    upstream: str | None = None  # The branch that it is pushed to; empty if none, and None if not known.
    unpushed: int = 0  # Commits that are on no remote.


class Commit(Struct, frozen=True):
    id: str  # Its hash, abbreviated; empty where the log does not tell.
    subject: str
    branch: str = ""
    pushed: bool | None = None  # Whether the log shows a push after it; None where only Git told of it.
    amends: str = ""  # The hash of the commit that it replaced.
    rewritten: bool = False  # Its branch was rebased or reset afterwards.
    in_scratch: bool = False  # Made as an experiment, in a temporary repository.


class Link(Struct, frozen=True):
    """A pull request, an issue or a release that the session opened."""

    url: str
    title: str = ""
    merged: bool = False


class Ledger(Struct, frozen=True, kw_only=True):
    words: tuple[Words, ...] = ()
    replies: tuple[Reply, ...] = ()
    turn: TurnState | None = None  # How far the last turn got.
    steps: tuple[Step, ...] = ()
    questions: tuple[Question, ...] = ()
    files: tuple[FileChange, ...] = ()
    # Changed in the repository meanwhile, with nothing to show that this session did it.
    other_changes: tuple[FileChange, ...] = ()
    often_read: tuple[str, ...] = ()
    branch: str = ""  # The last one that the log names.
    links: tuple[Link, ...] = ()
    edited_since_commit: tuple[str, ...] = ()
    pushed_branches: tuple[str, ...] = ()
    commits: tuple[Commit, ...] = ()  # The oldest first.
    task: Passage | None = None  # What a subagent was sent to do.
    further_tasks: tuple[Passage, ...] = ()  # What the agent that started it has told it since.
    loaded_notes: Passage | None = None  # The document of the last `/handoff load`.
    failed_edits: tuple[FailedEdit, ...] = ()
    commands: tuple[Command, ...] = ()
    # None where the session never set one, so that the previous hop's stands.
    todos: tuple[Todo, ...] | None = None
    goal: str | None = None
    plan: Passage | None = None
    todos_hop: int = 0
    messages_since_todos: int = 0
    goal_hop: int = 0
    plan_hop: int = 0
    plan_is_approved: bool = False
    opens_with_plan: bool = False  # So the plan is all that the log tells of the task.
    plan_was_worked_on: bool = False  # Files were changed after it, and that turn came to its end.
    compaction_summary: Passage | None = None
    opens_with_summary: bool = False  # So the summary tells of turns that the log lacks.
    last_words: Passage | None = None
    earlier: tuple[Carried, ...] = ()
    live: tuple[LiveWork, ...] = ()
    repository: Repository | None = None
    unreadable: int = 0
    lacks_start: bool = False  # A log of the chain continues a file that is missing.

    @property
    def open_todos(self) -> list[Todo]:
        return [todo for todo in self.todos or () if todo.status != "completed"]


def passage(ref: str, text: str) -> Passage:
    """The text as the ledger keeps it: whole, unless it is huge."""
    if len(text) <= _MAX_PASSAGE_CHARS:
        return Passage(ref, text)
    kept = shorten(text, _MAX_PASSAGE_CHARS // 2, lambda _: "\n…\n", rule_sentences)
    return Passage(ref, kept, cut=max(len(text) - len(kept), 1))


def net_changes(changes: Iterable[FileChange]) -> tuple[FileChange, ...]:
    """One entry for each file, the most recently changed last."""
    net: dict[str, FileChange] = {}
    for change in changes:
        add_change(net, change)
    return tuple(net.values())


def add_change(net: dict[str, FileChange], change: FileChange) -> None:
    before = net.pop(change.path, None)
    if before and change.action != "deleted":
        change = FileChange(change.path, "edited" if before.action == "deleted" else before.action)
    net[change.path] = change


def merged_commits(earlier: Iterable[Commit], later: Iterable[Commit]) -> tuple[Commit, ...]:
    """Each commit once, though Git and the log abbreviate its hash differently, or the log has none."""
    later = tuple(later)
    ids = {commit.id[:_SHORTEST_HASH] for commit in later if commit.id}
    subjects = {commit.subject for commit in later}
    own = (c for c in earlier if (c.id[:_SHORTEST_HASH] not in ids if c.id else c.subject not in subjects))
    return (*own, *later)
