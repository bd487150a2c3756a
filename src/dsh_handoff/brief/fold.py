"""Folding a session's events into its ledger, in memory that does not grow with tool output."""

from collections import Counter

from msgspec.structs import replace

from dsh_handoff.brief.commands import CommandFold
from dsh_handoff.brief.deliveries import DeliveryFold
from dsh_handoff.brief.ledger import FailedEdit, Ledger, Question, add_change, passage
from dsh_handoff.brief.markdown import unfenced
from dsh_handoff.brief.turns import TurnFold
from dsh_handoff.sessions import events as ev
from dsh_handoff.sessions.calls import PLAN_QUESTION
from dsh_handoff.sessions.lines import MISSING_START

# An edit that nobody has tried again for so long was given up, or made another way.
_MESSAGES_UNTIL_STALE = 5
_OFTEN_READ = 3
_OFTEN_READ_KEPT = 6


class LedgerFold:
    def __init__(self) -> None:
        self._ledger = Ledger()
        self._questions: dict[str, Question] = {}
        self._files: dict[str, ev.FileChange] = {}
        self._reads: Counter[str] = Counter()
        self._failed_edits: dict[str, FailedEdit] = {}
        self._editing: dict[str, list[FailedEdit]] = {}  # What each call amounts to if it never returns.
        self._commands = CommandFold()
        self._turns = TurnFold()
        self._deliveries = DeliveryFold()
        self._messages = 0
        self._failed_at: dict[str, int] = {}  # For each failed edit, the number of messages by then.
        self._edited_for_plan = False
        self._previous: ev.Event | None = None

    def add(self, event: ev.Event, ref: str) -> None:
        match event:
            case ev.ToolCalled():
                self._called(event, ref)
            case ev.ToolReturned():
                self._returned(event, ref)
            case ev.CommandPrinted():
                self._commands.printed(event)
            case ev.UserSaid():
                self._messages += 1
                self._ledger = replace(
                    self._ledger, messages_since_todos=self._ledger.messages_since_todos + 1
                )
                self._forget_old_failures()
                self._commands.user_spoke()
                self._ledger = replace(self._ledger, plan_was_worked_on=self._plan_was_worked_on())
                for key, question in self._questions.items():
                    self._questions[key] = replace(question, user_wrote_since=True)
            case ev.Asked(id, text, kind):
                self._questions[id] = Question(passage(ref, text), kind)
            case ev.Answered(id, text):
                asked = self._questions.pop(id, None)
                if self._settles_plan(id, asked):
                    self._ledger = replace(self._ledger, plan_is_approved=True)
                if text:
                    self._turns.answered(passage(ref, text), asked.asked.text if asked else "")
            case ev.TodosSet(todos):
                self._ledger = replace(self._ledger, todos=todos, messages_since_todos=0)
            case ev.GoalSet(objective, status):
                goal = f"{objective} ({status})" if objective and status != "active" else objective
                self._ledger = replace(self._ledger, goal=goal or "")
            case ev.PlanSet(text):
                self._ledger = replace(
                    self._ledger,
                    plan=passage(ref, text),
                    plan_is_approved=False,
                    plan_was_worked_on=False,
                    opens_with_plan=not self._messages,
                )
                self._edited_for_plan = False
            case ev.Compacted(summary) if summary:
                opens_the_log = self._ledger.opens_with_summary or not self._messages
                self._ledger = replace(
                    self._ledger, compaction_summary=passage(ref, summary), opens_with_summary=opens_the_log
                )
            case ev.Injected("task", text):
                self._ledger = replace(self._ledger, task=passage(ref, text), further_tasks=())
            case ev.Injected("further task" | ev.TYPED_TO_SUBAGENT, text):
                further = (*self._ledger.further_tasks, passage(ref, text))
                self._ledger = replace(self._ledger, further_tasks=further)
            case ev.Injected("loaded", text):
                self._ledger = replace(self._ledger, loaded_notes=passage(ref, unfenced(text)))
            case ev.Unreadable(_, MISSING_START.cause):
                self._ledger = replace(self._ledger, lacks_start=True)
            case ev.Unreadable():
                self._ledger = replace(self._ledger, unreadable=self._ledger.unreadable + 1)
        self._turns.add(event, ref)
        self._deliveries.add(event)
        self._previous = event

    def ledger(self) -> Ledger:
        unanswered = {edit.path: edit for edits in self._editing.values() for edit in edits}
        only_read = (path for path, times in self._reads.most_common() if times >= _OFTEN_READ)
        ledger = replace(
            self._ledger,
            questions=tuple(self._questions.values()),
            files=tuple(self._files.values()),
            often_read=tuple(path for path in only_read if path not in self._files)[:_OFTEN_READ_KEPT],
            failed_edits=tuple((self._failed_edits | unanswered).values()),
            commands=self._commands.commands(),
            plan_was_worked_on=self._plan_was_worked_on(),
        )
        return self._deliveries.added_to(self._turns.added_to(ledger))

    def _settles_plan(self, answer_id: str, asked: Question | None) -> bool:
        """Whether the plan that now stands was approved. A rejected one has given way to the one before."""
        before = self._previous
        went_through = isinstance(before, ev.ToolReturned) and before.id == answer_id and not before.failed
        return isinstance(before, ev.PlanSet) or bool(
            went_through and asked and asked.asked.text == PLAN_QUESTION
        )

    def _forget_old_failures(self) -> None:
        self._failed_edits = {
            path: edit
            for path, edit in self._failed_edits.items()
            if self._messages - self._failed_at[path] <= _MESSAGES_UNTIL_STALE
        }

    def _plan_was_worked_on(self) -> bool:
        return self._ledger.plan_was_worked_on or (self._edited_for_plan and self._turns.is_answered)

    def _called(self, call: ev.ToolCalled, ref: str) -> None:
        self._reads.update(call.reads)
        if call.targets:
            self._editing[call.id] = [FailedEdit(path, ref, "unknown") for path in call.targets]
        self._commands.called(call, ref)

    def _returned(self, result: ev.ToolReturned, ref: str) -> None:
        self._editing.pop(result.id, None)
        for change in result.changed:
            add_change(self._files, change)
            self._failed_edits.pop(change.path, None)
            self._edited_for_plan = self._ledger.plan is not None
        for path in () if result.refused else result.unchanged:
            self._failed_edits[path] = FailedEdit(path, ref, "failed")
            self._failed_at[path] = self._messages
        self._commands.returned(result, ref)
