"""The sections of a brief, in their order, with the rank at which each entry gets room."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from dsh_handoff.brief import narrative, wording
from dsh_handoff.brief.budget import Entry, Rank, Section
from dsh_handoff.brief.command_entries import command_entries, logged_result
from dsh_handoff.brief.condense import ANYTHING, PROSE, answer_pieces, condensed
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.conversation import Conversation
from dsh_handoff.brief.delivery_entries import delivery_entries
from dsh_handoff.brief.entries import from_hop, relative, sized
from dsh_handoff.brief.ledger import Passage
from dsh_handoff.brief.markdown import code, fenced, item, paragraph, quoted
from dsh_handoff.brief.refs import pointer
from dsh_handoff.brief.reply_entries import Length
from dsh_handoff.brief.standing import Standing
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions.events import FileChange

# Past these counts a list gives way to the conversation.
_LEADING_TODOS = 60
_LEADING_FILES = 200
_LEADING_OTHER_FILES = 10
_LEADING_FAILED_EDITS = 8
_MESSAGES_UNTIL_OLD_TODOS = 3

_WORTH_SHARING_CHARS = 400
_SEPARATOR = lazy_pattern(r"[/\\]")

# The narrative's fields that tell where things stand. The others follow the ledger's own such sections.
_NARRATIVE_FIRST = ("goal", "summary", "next_prompt", "remaining")

_OLD_PLAN = (Length(Rank.GIST, 500, PROSE), Length(Rank.SPARE, 2000, PROSE))
_OLD_PLAN_AS_TASK = (Length(Rank.RECENT, 1200, PROSE), Length(Rank.ANSWER, 4000, PROSE))
_SUMMARY = (Length(Rank.SPARE, 1500, PROSE),)
_ONLY_SUMMARY = (
    Length(Rank.OPEN_WORK, 700, ANYTHING),
    Length(Rank.GIST, 5000, PROSE),
    Length(Rank.DETAIL, 15_000, ANYTHING),
)


class Sections:
    def __init__(self, contents: Contents, tag: str, cwd: str | None, room: int = 0) -> None:
        """`tag` opens the refs of sections, paths under `cwd` are shown from it, and `room` is in bytes."""
        self._contents = contents
        self._ledger = contents.ledger
        self._language = contents.language
        self._tag = tag
        self._cwd = cwd
        self._room = room

    def all(self) -> list[Section]:
        ledger, language = self._ledger, self._language
        standing = Standing(self._contents, self._cwd)
        goal = ledger.goal and from_hop(ledger.goal_hop, language) + ledger.goal
        return [
            self._section("standing", standing.entries()),
            self._section("task", self._task()),
            self._section("focus", self._text("focus", self._contents.focus, Rank.CORE, Rank.CORE)),
            *self._narrative(*_NARRATIVE_FIRST),
            self._section("earlier_work", self._earlier_work()),
            self._section("questions", self._questions()),
            self._section("session_goal", self._text("session_goal", goal, Rank.CORE, Rank.NARRATIVE)),
            self._section("todos", self._todos()),
            self._section("live", self._live()),
            self._section("commands", command_entries(ledger.commands, language, self._cwd)),
            self._section("git", delivery_entries(ledger, self._cwd, language)),
            *self._narrative(*(field for field in narrative.HEADINGS if field not in _NARRATIVE_FIRST)),
            self._section("earlier_decisions", self._earlier("earlier_decisions", "decision")),
            self._section("earlier_dead_ends", self._earlier("earlier_dead_ends", "dead_end")),
            self._section("loaded", self._loaded_notes()),
            self._section("plan", self._plan()),
            self._section("compaction", self._summary()),
            self._section(
                "words", Conversation(self._contents, self._cwd, self._room, standing.replies).entries()
            ),
            self._section("changes", self._changes(ledger.files, _LEADING_FILES, Rank.EVIDENCE)),
            self._section(
                "other_changes", self._changes(ledger.other_changes, _LEADING_OTHER_FILES, Rank.GIST)
            ),
            self._section("failed_edits", self._failed_edits()),
            self._section("often_read", self._often_read()),
        ]

    def _section(self, name: str, entries: Iterable[Entry]) -> Section:
        heading = wording.HEADINGS.get(name) or narrative.HEADINGS[name]
        if name == "live" and self._contents.occasion != "handoff":
            heading = wording.STILL_RUNNING
        return Section(name, f"## {heading(self._language)}", list(entries))

    def _of_section(self, name: str, text: str) -> Passage:
        return Passage(f"{self._tag}#{name}", text)

    def _listed(self, name: str, text: str, bullet: str, rank: Rank, turn: int, after: str = "") -> Entry:
        ranks = rank, max(rank, Rank.NARRATIVE), Rank.LONG_PASTE
        return sized(
            self._of_section(name, text), self._language, lambda t: item(bullet, t) + after, ranks, turn
        )

    def _text(self, name: str, text: str | None, first: Rank, rest: Rank) -> Iterator[Entry]:
        if text:
            yield sized(self._of_section(name, text), self._language, paragraph, (first, rest, rest))

    def _task(self) -> Iterator[Entry]:
        first, further = self._ledger.task, self._ledger.further_tasks
        for place, task in enumerate([first, *further]):
            if task and task.ref not in self._contents.still_shown:
                rank = Rank.CORE if place in (0, len(further)) else Rank.RULE
                draw = (
                    _after(wording.FURTHER_TASK(self._language)) if place else partial(fenced, label="text")
                )
                yield sized(
                    task, self._language, draw, (rank, max(rank, Rank.NARRATIVE), Rank.DETAIL), -place
                )

    def _loaded_notes(self) -> Iterator[Entry]:
        """A session that began with a loaded document has its requirements from nowhere else."""
        notes, contents = self._ledger.loaded_notes, self._contents
        if notes and contents.occasion != "handoff" and notes.ref not in contents.still_shown:
            ranks = Rank.OPEN_WORK, Rank.RECENT, Rank.DETAIL
            yield sized(notes, self._language, partial(fenced, label="text"), ranks)

    def _plan(self) -> Iterator[Entry]:
        """Whole while it guides the work; in outline once that work has been done."""
        ledger = self._ledger
        if not (plan := ledger.plan) or not plan.text or plan.ref in self._contents.still_shown:
            return
        marks = from_hop(ledger.plan_hop, self._language)
        marks += f"{wording.APPROVED(self._language)} " if ledger.plan_is_approved else ""
        if ledger.plan_was_worked_on and not ledger.open_todos:
            lengths = _OLD_PLAN_AS_TASK if ledger.opens_with_plan else _OLD_PLAN
            yield from self._outline(plan, marks + wording.OLD_PLAN(self._language), lengths)
        else:
            label = f"{marks.strip()}\n" if marks else ""
            ranks = Rank.OPEN_WORK, Rank.RECENT, Rank.DETAIL
            yield sized(plan, self._language, lambda text: label + fenced(text, "text"), ranks)

    def _summary(self) -> Iterator[Entry]:
        """The conversation tells what a summary would, unless the log begins with that summary."""
        ledger = self._ledger
        if (
            ledger.compaction_summary
            and not self._contents.narrative
            and self._contents.occasion != "compaction"
        ):
            is_all = ledger.opens_with_summary or self._contents.occasion == "stand_in"
            lengths = _ONLY_SUMMARY if is_all else _SUMMARY
            yield from self._outline(ledger.compaction_summary, wording.OLD_SUMMARY(self._language), lengths)

    def _outline(self, passage: Passage, label: str, lengths: Sequence[Length]) -> Iterator[Entry]:
        pieces, opening = answer_pieces(passage.text), f"{label}{pointer(passage.ref)}\n"
        yield Entry(
            [(rank, opening + quoted(condensed(pieces, chars, least))) for rank, chars, least in lengths]
        )

    def _narrative(self, *fields: str) -> Iterator[Section]:
        for field in fields if self._contents.narrative else ():
            value = getattr(self._contents.narrative, field)
            if isinstance(value, str):
                yield self._section(field, self._text(field, value, Rank.CORE, Rank.NARRATIVE))
            else:
                yield self._section(field, self._narrative_list(field, value))

    def _narrative_list(self, field: str, entries: Sequence[str]) -> Iterator[Entry]:
        rank = Rank.OPEN_WORK if field == "remaining" else Rank.NARRATIVE
        for place, text in enumerate(entries):
            missing = field == "files" and text in self._contents.missing_files
            bullet = f"- {wording.MISSING_FILE(self._language)}" if missing else "-"
            logged = (
                logged_result(text, self._ledger.commands, self._language, self._cwd)
                if field == "verification"
                else ""
            )
            yield self._listed(field, text, bullet, rank, place, logged)

    def _earlier_work(self) -> Iterator[Entry]:
        """A narrative replaces the remaining work of the one before, and its goal if it names one."""
        told = self._contents.narrative
        for place, carried in enumerate(self._ledger.earlier):
            is_goal = carried.kind == "goal" and not (told and told.goal)
            if is_goal or (carried.kind == "work" and not told):
                label = wording.GOAL(self._language) if is_goal else ""
                bullet = f"- {from_hop(carried.hop, self._language)}{label}".rstrip()
                yield self._listed("earlier_work", carried.text, bullet, Rank.OPEN_WORK, place)

    def _earlier(self, name: str, kind: str) -> Iterator[Entry]:
        own = self._contents.narrative
        repeated = (*own.decisions, *own.warnings) if own else ()
        for place, carried in enumerate(self._ledger.earlier):
            if carried.kind == kind and carried.text not in repeated:
                bullet = f"- {from_hop(carried.hop, self._language)}".rstrip()
                yield self._listed(name, carried.text, bullet, Rank.GIST, -place)

    def _questions(self) -> Iterator[Entry]:
        for place, question in enumerate(self._ledger.questions):
            label = wording.QUESTION[question.kind](self._language)
            label += wording.WROTE_SINCE(self._language) if question.user_wrote_since else ""
            ranks = Rank.OPEN_WORK, Rank.NARRATIVE, Rank.LONG_PASTE
            yield sized(question.asked, self._language, _after(f"- {label}:"), ranks, -place)

    def _todos(self) -> Iterator[Entry]:
        hop, since = self._ledger.todos_hop, self._ledger.messages_since_todos
        if self._ledger.open_todos and since >= _MESSAGES_UNTIL_OLD_TODOS and not hop:
            yield Entry(
                [(Rank.OPEN_WORK, wording.OLD_TODOS(self._language, count=since))], -1, counted_as="nothing"
            )
        for place, todo in enumerate(self._ledger.open_todos):
            bullet = f"- {wording.IN_PROGRESS(self._language)}" if todo.status == "in_progress" else "-"
            if hop:  # A successor that keeps no list may have finished it.
                bullet = f"- {wording.TODO_FROM_HOP(self._language, hop=hop)}"
            rank = Rank.OPEN_WORK if place < _LEADING_TODOS else Rank.EVIDENCE
            yield self._listed("todos", todo.text, bullet, rank, place)

    def _live(self) -> Iterator[Entry]:
        for place, work in enumerate(self._ledger.live):
            subagent = wording.INTERRUPTED_SUBAGENT if work.interrupted else wording.KEPT_SUBAGENT
            label = (wording.JOB if work.kind == "job" else subagent)(self._language, id=code(work.id))
            progress = f"\n{wording.PROGRESS(self._language)}\n{fenced(work.progress, 'output')}"
            yield self._listed(
                "live", work.task, f"- {label}", Rank.OPEN_WORK, place, progress if work.progress else ""
            )

    def _changes(self, files: Sequence[FileChange], leading: int, rank: Rank) -> Iterator[Entry]:
        folder = _shared_folder(
            [change.path for change in files if relative(change.path, self._cwd) == change.path]
        )
        if folder:
            legend = wording.SHARED_FOLDER(self._language, folder=code(folder))
            yield Entry([(rank, legend)], counted_as="nothing")
        for place, change in enumerate(files):
            path = (
                f"…/{relative(change.path, folder)}"
                if folder and change.path.startswith(folder)
                else change.path
            )
            age = len(files) - place
            line = f"- {wording.ACTION[change.action](self._language)} {self._path(path)}"
            yield Entry([(rank if age <= leading else Rank.REPEAT, line)], age)

    def _failed_edits(self) -> Iterator[Entry]:
        for place, edit in enumerate(reversed(self._ledger.failed_edits)):
            outcome = wording.OUTCOME[edit.outcome](self._language)
            line = f"- {self._path(edit.path)}: {outcome}{pointer(edit.ref)}"
            yield Entry([(Rank.EVIDENCE if place < _LEADING_FAILED_EDITS else Rank.DETAIL, line)], place)

    def _often_read(self) -> Iterator[Entry]:
        if paths := self._ledger.often_read:
            yield Entry([(Rank.ANSWER, ", ".join(map(self._path, paths)))])

    def _path(self, path: str) -> str:
        return code(relative(path, self._cwd))


def _shared_folder(paths: Sequence[str]) -> str:
    """The folder whose naming once saves the most, as when the work went on in another worktree."""
    folders = Counter(path[: found.end()] for path in paths for found in _SEPARATOR.finditer(path))
    saved = {folder: len(folder) * (count - 1) for folder, count in folders.items()}
    best = max(saved, key=saved.__getitem__, default="")
    return best if best and saved[best] >= _WORTH_SHARING_CHARS else ""


def _after(bullet: str) -> Callable[[str], str]:
    return lambda text: item(bullet, text)
