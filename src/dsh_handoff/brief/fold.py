"""Folding a session's events into its ledger, in memory that does not grow with tool output."""

import re

from msgspec.structs import replace

from dsh_handoff.brief.commands import CommandFold
from dsh_handoff.brief.ledger import (
    FailedEdit,
    Ledger,
    Passage,
    Question,
    Words,
    add_change,
)
from dsh_handoff.brief.message_kinds import rule_sentences
from dsh_handoff.brief.shorten import clip, end_of, shorten
from dsh_handoff.sessions import events as ev

# More than the default budget holds; the transcript has the rest.
_MAX_PASSAGE_CHARS = 48_000
_QUESTION_CHARS = 240
_ENDS_IN_QUESTION = re.compile(r"[?？][\s*_)）]*$")


class LedgerFold:
    def __init__(self) -> None:
        self._ledger = Ledger()
        self._words: list[Words] = []
        self._questions: dict[str, Question] = {}
        self._files: dict[str, ev.FileChange] = {}
        self._failed_edits: dict[str, FailedEdit] = {}
        self._commands = CommandFold()
        self._editing: dict[str, list[FailedEdit]] = {}  # What each call amounts to if it never returns.
        self._just_said = ""

    def add(self, event: ev.Event, ref: str) -> None:
        match event:
            case ev.ToolCalled():
                self._called(event, ref)
            case ev.ToolReturned():
                self._returned(event, ref)
            case ev.AssistantSaid(text):
                self._just_said = text
                self._ledger = replace(self._ledger, last_words=_passage(ref, text), user_spoke_last=False)
            case ev.UserSaid(text):
                self._words.append(Words(_passage(ref, text), _closing_question(self._just_said)))
                self._just_said = ""
                self._ledger = replace(self._ledger, user_spoke_last=True)
                for key, question in self._questions.items():
                    self._questions[key] = replace(question, user_wrote_since=True)
            case ev.Asked(id, text, kind):
                self._questions[id] = Question(_passage(ref, text), kind)
            case ev.Answered(id, text):
                asked = self._questions.pop(id, None)
                if text:
                    question_text = clip(asked.asked.text, _QUESTION_CHARS) if asked else ""
                    self._words.append(Words(_passage(ref, text), question_text, is_request=False))
            case ev.TodosSet(todos):
                self._ledger = replace(self._ledger, todos=todos)
            case ev.GoalSet(objective, status):
                goal = f"{objective} ({status})" if objective and status != "active" else objective
                self._ledger = replace(self._ledger, goal=goal or "")
            case ev.PlanSet(text):
                self._ledger = replace(self._ledger, plan=_passage(ref, text))
            case ev.Compacted(summary) if summary:
                self._ledger = replace(self._ledger, compaction_summary=_passage(ref, summary))
            case ev.Unreadable():
                self._ledger = replace(self._ledger, unreadable=self._ledger.unreadable + 1)

    def ledger(self) -> Ledger:
        unanswered = {edit.path: edit for edits in self._editing.values() for edit in edits}
        return replace(
            self._ledger,
            words=tuple(self._words),
            questions=tuple(self._questions.values()),
            files=tuple(self._files.values()),
            failed_edits=tuple((self._failed_edits | unanswered).values()),
            commands=self._commands.commands(),
        )

    def _called(self, call: ev.ToolCalled, ref: str) -> None:
        self._just_said = ""
        if call.targets:
            self._editing[call.id] = [FailedEdit(path, ref, "unknown") for path in call.targets]
        self._commands.called(call, ref)

    def _returned(self, result: ev.ToolReturned, ref: str) -> None:
        self._editing.pop(result.id, None)
        for change in result.changed:
            add_change(self._files, change)
            self._failed_edits.pop(change.path, None)
        for path in result.unchanged:
            self._failed_edits[path] = FailedEdit(path, ref, "failed")
        self._commands.returned(result, ref)


def _passage(ref: str, text: str) -> Passage:
    if len(text) <= _MAX_PASSAGE_CHARS:
        return Passage(ref, text)
    kept = shorten(text, _MAX_PASSAGE_CHARS // 2, lambda _: "\n…\n", rule_sentences)
    return Passage(ref, kept, cut=max(len(text) - len(kept), 1))


def _closing_question(said: str) -> str:
    """Without it, a reply such as "the second one" means nothing."""
    ending = end_of(said.rstrip(), _QUESTION_CHARS).rpartition("\n")[2]
    return ending.strip() if _ENDS_IN_QUESTION.search(ending) else ""
