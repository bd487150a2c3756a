"""The sections of a brief, with the rank at which each entry gets room."""

from collections.abc import Callable, Iterator, Sequence

from dsh_handoff.brief import message_kinds, narrative, wording
from dsh_handoff.brief.budget import Entry, Rank, Section
from dsh_handoff.brief.command_entries import command_entries, logged_result
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.ledger import Passage, Words
from dsh_handoff.brief.markdown import code, fenced, item, paragraph
from dsh_handoff.brief.refs import pointer
from dsh_handoff.brief.shorten import shorten

_SHORT_CHARS = 500
_MEDIUM_CHARS = 4000
# Past these counts a list gives way to the user's instructions.
_LEADING_TODOS = 60
_LEADING_FILES = 200
_LEADING_COMMANDS = 8
_LEADING_STATUS = 20


def relative(path: str, cwd: str | None) -> str:
    """The log may come from another system, so both separators count."""
    base = (cwd or "").rstrip("/\\")
    if not base or not path.startswith((f"{base}/", f"{base}\\")):
        return path
    inside = path[len(base) + 1 :]
    return inside.replace("\\", "/") if path[len(base)] == "\\" else inside


class Sections:
    def __init__(self, contents: Contents, tag: str, cwd: str | None) -> None:
        """`tag` is the source's, and paths under `cwd` are shown relative to it."""
        self._contents = contents
        self._ledger = contents.ledger
        self._language = contents.language
        self._tag = tag
        self._cwd = cwd

    def all(self) -> list[Section]:
        ledger = self._ledger
        # Without a narrative, these are all that tells how far the work had got.
        state_rank = Rank.DETAIL if self._contents.narrative else Rank.NARRATIVE
        summary = None if self._contents.narrative else ledger.compaction_summary
        when = f"{wording.BEFORE_REQUEST(self._language)}\n" if ledger.user_spoke_last else ""
        return [
            self._section("focus", self._text("focus", self._contents.focus, Rank.CORE, Rank.CORE)),
            *self._narrative(*(field for field in narrative.HEADINGS if field != "next_prompt")),
            self._section("earlier_work", self._earlier_work()),
            self._section("earlier_decisions", self._earlier_decisions()),
            self._section("compaction", self._machine_written(summary, Rank.OPEN_WORK, state_rank)),
            self._section("words", self._words()),
            self._section("questions", self._questions()),
            self._section("session_goal", self._text("session_goal", ledger.goal, Rank.CORE, Rank.NARRATIVE)),
            self._section("todos", self._todos()),
            self._section("plan", self._machine_written(ledger.plan, Rank.OPEN_WORK, Rank.EVIDENCE)),
            self._section("live", self._live()),
            self._section("changes", self._changes()),
            self._section("failed_edits", self._failed_edits()),
            self._section("commands", command_entries(ledger.commands, self._language)),
            self._section("git", self._git()),
            self._section(
                "last_words", self._machine_written(ledger.last_words, Rank.OPEN_WORK, state_rank, when)
            ),
            *self._narrative("next_prompt"),
        ]

    def _section(self, name: str, entries: Iterator[Entry]) -> Section:
        heading = wording.HEADINGS.get(name) or narrative.HEADINGS[name]
        return Section(name, f"## {heading(self._language)}", list(entries))

    def _sized(
        self,
        passage: Passage,
        draw: Callable[[str], str],
        ranks: tuple[Rank, Rank, Rank],
        turn: int = 0,
        keep: Callable[[str], list[str]] | None = None,
    ) -> Entry:
        """An entry that is short, medium or whole, at the three ranks."""

        def note(count: int) -> str:
            return wording.CUT(self._language, count=count + passage.cut, ref=passage.ref)

        forms = []
        for rank, limit in zip(ranks, (_SHORT_CHARS, _MEDIUM_CHARS, len(passage.text)), strict=True):
            if len(passage.text) <= limit * 1.5:
                forms.append((rank, draw(f"{passage.text} {note(0)}" if passage.cut else passage.text)))
                break
            forms.append((rank, draw(shorten(passage.text, limit, note, keep))))
        return Entry(forms, turn)

    def _of_section(self, name: str, text: str) -> Passage:
        return Passage(f"{self._tag}#{name}", text)

    def _listed(self, name: str, text: str, bullet: str, rank: Rank, turn: int, after: str = "") -> Entry:
        ranks = rank, max(rank, Rank.NARRATIVE), Rank.LONG_PASTE
        return self._sized(self._of_section(name, text), lambda t: item(bullet, t) + after, ranks, turn)

    def _text(self, name: str, text: str | None, first: Rank, rest: Rank) -> Iterator[Entry]:
        if text:
            yield self._sized(self._of_section(name, text), paragraph, (first, rest, rest))

    def _machine_written(
        self, passage: Passage | None, first: Rank, more: Rank, label: str = ""
    ) -> Iterator[Entry]:
        if passage and passage.text:
            yield self._sized(
                passage, lambda text: label + fenced(text, "text"), (first, more, Rank.LONG_PASTE)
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
                logged_result(text, self._ledger.commands, self._language) if field == "verification" else ""
            )
            yield self._listed(field, text, bullet, rank, place, logged)

    def _earlier_work(self) -> Iterator[Entry]:
        for place, text in enumerate(() if self._contents.narrative else self._ledger.earlier_work):
            yield self._listed("earlier_work", text, "-", Rank.OPEN_WORK, place)

    def _earlier_decisions(self) -> Iterator[Entry]:
        own = self._contents.narrative
        repeated = (*own.decisions, *own.warnings) if own else ()
        for place, text in enumerate(self._ledger.earlier_decisions):
            if text not in repeated:
                yield self._listed("earlier_decisions", text, "-", Rank.DETAIL, -place)

    def _words(self) -> Iterator[Entry]:
        all_words = self._ledger.words
        requests = [place for place, words in enumerate(all_words) if words.is_request]
        # After "go on" or "hand off", the request that it goes on with is needed just as much.
        substantial = (p for p in reversed(requests) if message_kinds.sets_a_task(all_words[p].said.text))
        core = {*requests[:1], *requests[-1:], next(substantial, None)}
        latest_of_shape = {
            message_kinds.shape(words.said.text): place for place, words in enumerate(all_words)
        }
        for place, words in enumerate(all_words):
            bullet = f"{place + 1}."
            if words.question:
                bullet += " " + wording.IN_ANSWER_TO(self._language, question=code(words.question))
            if [place] == requests[-1:]:
                bullet += " " + wording.CURRENT(self._language)
            repeated = latest_of_shape[message_kinds.shape(words.said.text)] != place
            rank = Rank.CORE if place in core else _rank_of(words, repeated)
            ranks = rank, Rank.NARRATIVE if place in core else max(rank, Rank.DETAIL), Rank.LONG_PASTE
            # Rules are kept from both ends inwards: the oldest set the terms, and the newest amend them.
            turn = min(place, len(all_words) - place) if rank == Rank.RULE else -place
            yield self._sized(words.said, _after(bullet), ranks, turn, message_kinds.rule_sentences)

    def _questions(self) -> Iterator[Entry]:
        for place, question in enumerate(self._ledger.questions):
            label = wording.QUESTION[question.kind](self._language)
            label += wording.WROTE_SINCE(self._language) if question.user_wrote_since else ""
            ranks = Rank.OPEN_WORK, Rank.NARRATIVE, Rank.LONG_PASTE
            yield self._sized(question.asked, _after(f"- {label}:"), ranks, -place)

    def _todos(self) -> Iterator[Entry]:
        for place, todo in enumerate(self._ledger.open_todos):
            bullet = f"- {wording.IN_PROGRESS(self._language)}" if todo.status == "in_progress" else "-"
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

    def _changes(self) -> Iterator[Entry]:
        files = self._ledger.files
        for place, change in enumerate(files):
            age = len(files) - place
            line = f"- {wording.ACTION[change.action](self._language)} {self._path(change.path)}"
            yield Entry([(Rank.EVIDENCE if age <= _LEADING_FILES else Rank.DETAIL, line)], age)

    def _failed_edits(self) -> Iterator[Entry]:
        for place, edit in enumerate(reversed(self._ledger.failed_edits)):
            outcome = wording.OUTCOME[edit.outcome](self._language)
            line = f"- {self._path(edit.path)}: {outcome}{pointer(edit.ref)}"
            yield Entry([(Rank.EVIDENCE if place < _LEADING_COMMANDS else Rank.DETAIL, line)], place)

    def _git(self) -> Iterator[Entry]:
        if repository := self._ledger.repository:
            branch = code(repository.branch) if repository.branch else wording.DETACHED(self._language)
            head = wording.GIT_HEAD(self._language, branch=branch, head=code(repository.head))
            yield Entry([(Rank.OPEN_WORK, head)])
            for place, status in enumerate(repository.status):
                rank = Rank.DETAIL if place < _LEADING_STATUS else Rank.REPEAT
                yield Entry([(rank, f"- {code(status)}")], place)

    def _path(self, path: str) -> str:
        return code(relative(path, self._cwd))


def _after(bullet: str) -> Callable[[str], str]:
    return lambda text: item(bullet, text)


def _rank_of(words: Words, repeated: bool) -> Rank:
    text = words.said.text
    if not words.is_request or message_kinds.states_rule(text):
        return Rank.RULE
    if message_kinds.is_acknowledgement(text):
        return Rank.REPEAT if words.question else Rank.ACKNOWLEDGEMENT
    return Rank.REPEAT if repeated else Rank.INSTRUCTION
