"""The facts of a session that code can tell, and how they carry from one hop to the next.

A `ref` points at the passage of the transcript that holds the whole text.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dsh_handoff.brief.commands import Command, carry_commands
from dsh_handoff.sessions.events import FileChange, Todo


class Passage(Struct, frozen=True):
    ref: str
    text: str
    cut: int = 0  # Characters missing from the middle of a very long text.


class Words(Struct, frozen=True):
    said: Passage
    question: str = ""  # What the agent had asked.
    is_request: bool = True  # False for an answer given through a question tool.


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


class Ledger(Struct, frozen=True, kw_only=True):
    words: tuple[Words, ...] = ()
    questions: tuple[Question, ...] = ()
    files: tuple[FileChange, ...] = ()
    # Changed in the repository meanwhile, with nothing to show that this session did it.
    other_changes: tuple[FileChange, ...] = ()
    commits: tuple[Commit, ...] = ()  # The oldest first.
    task: Passage | None = None  # What a subagent was sent to do.
    failed_edits: tuple[FailedEdit, ...] = ()
    commands: tuple[Command, ...] = ()
    # None where the session never set one, so that the previous hop's stands.
    todos: tuple[Todo, ...] | None = None
    goal: str | None = None
    plan: Passage | None = None
    compaction_summary: Passage | None = None
    last_words: Passage | None = None
    user_spoke_last: bool = False
    earlier_decisions: tuple[str, ...] = ()
    earlier_work: tuple[str, ...] = ()  # From the chain's last narrative, for a hop that has none.
    live: tuple[LiveWork, ...] = ()
    repository: Repository | None = None
    unreadable: int = 0

    @property
    def open_todos(self) -> list[Todo]:
        return [todo for todo in self.todos or () if todo.status != "completed"]


def net_changes(changes: Iterable[FileChange]) -> tuple[FileChange, ...]:
    """One entry for each file, the most recently changed last."""
    net: dict[str, FileChange] = {}
    for change in changes:
        add_change(net, change)
    return tuple(net.values())


def add_change(net: dict[str, FileChange], change: FileChange) -> None:
    before = net.pop(change.path, None)
    if before and change.action != "deleted":
        change = FileChange(change.path, "created" if before.action == "created" else "edited")
    net[change.path] = change


def carry(earlier: Ledger, later: Ledger) -> Ledger:
    """The ledger of a chain so far, followed by that of its next session."""
    edited = {change.path for change in later.files}
    questions = [
        replace(question, user_wrote_since=bool(later.words))
        for question in earlier.questions
        if not question.user_wrote_since
    ]
    failed = {edit.path: edit for edit in earlier.failed_edits if edit.path not in edited}
    return replace(
        later,
        words=tuple({words.said.ref: words for words in earlier.words + later.words}.values()),
        questions=(*questions, *later.questions),
        files=net_changes(earlier.files + later.files),
        failed_edits=tuple((failed | {edit.path: edit for edit in later.failed_edits}).values()),
        commands=carry_commands(earlier.commands, later.commands, edited=bool(edited)),
        todos=earlier.todos if later.todos is None else later.todos,
        goal=earlier.goal if later.goal is None else later.goal,
        plan=later.plan or earlier.plan,
        earlier_work=later.earlier_work or earlier.earlier_work,
        earlier_decisions=tuple(dict.fromkeys((*earlier.earlier_decisions, *later.earlier_decisions))),
    )
