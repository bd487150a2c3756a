"""Folding the conversation: the user's words, the replies to them, and how far the last turn got."""

from collections import deque

from msgspec.structs import replace

from dsh_handoff.brief.ledger import (
    Ledger,
    Passage,
    Reply,
    ReplyKind,
    Step,
    StepOutcome,
    TurnState,
    Words,
    passage,
)
from dsh_handoff.brief.replies import KEPT_CHARS, bounded
from dsh_handoff.brief.shorten import clip, end_of
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import events as ev

_QUESTION_CHARS = 240
_ACTION_CHARS = 200
_SHORT_REPLY_CHARS = 80
_SURELY_AN_ANSWER_CHARS = 600
_STEPS_KEPT = 60
_LAST_STEPS = 4
_EARLIER_EDITS = 5
_HANDOFF_TOOLS = ("session_handoff", "handoff_session", "handoff_create")
_STATEMENTS = lazy_pattern(r"^.*(?:[^\d\s][.!] |[。！])")
_ENDS_IN_QUESTION = lazy_pattern(r"[?？][\s*_)）]*$")


class TurnFold:
    def __init__(self) -> None:
        self._words: list[Words] = []
        self._replies: list[Reply] = []
        self._chars_added = 0
        self._state: TurnState | None = None
        self._steps: deque[tuple[str, Step]] = deque(maxlen=_STEPS_KEPT)  # Each with its call's id.
        self._open: dict[str, Step] = {}
        self._last_words: Passage | None = None
        # Whether the newest reply is an answer or a remark is told by what comes next.
        self._undecided = False
        self._spoke_before_call = False

    @property
    def is_answered(self) -> bool:
        return self._state in ("spoke", "answered")

    def added_to(self, ledger: Ledger) -> Ledger:
        return replace(
            ledger,
            words=tuple(self._words),
            replies=tuple(self._replies),
            turn=self._state,
            steps=self._last_steps(),
            last_words=self._last_words,
        )

    def _last_steps(self) -> tuple[Step, ...]:
        """The last few calls, and the edits before them, which show how far the work got."""
        steps = [step for _, step in self._steps]
        edits = {
            step.paths: step for step in steps[:-_LAST_STEPS] if step.edits and step.outcome == "returned"
        }
        earlier = sorted(edits.values(), key=steps.index)[-_EARLIER_EDITS:]
        return (*earlier, *steps[-_LAST_STEPS:])

    def answered(self, words: Passage, question: str) -> None:
        """The user replied through a tool, so the turn goes on."""
        self._words.append(Words(words, clip(question, _QUESTION_CHARS), is_request=False))
        self._undecided = self._spoke_before_call = False

    def add(self, event: ev.Event, ref: str) -> None:
        match event:
            case ev.UserSaid(text):
                asked = (
                    self._replies[-1].said.text if self._undecided and len(text) <= _SHORT_REPLY_CHARS else ""
                )
                self._words.append(Words(passage(ref, text), _closing_question(asked)))
                self._state, self._undecided = "unanswered", False
                self._steps.clear()
            case ev.AssistantSaid(text):
                self._last_words = passage(ref, text)
                self._reply(self._last_words, "answer")
                # Not every agent logs the end of a turn, and few say this much just before a call.
                is_answer = len(text) >= _SURELY_AN_ANSWER_CHARS and not text.rstrip().endswith((":", "："))
                self._state, self._undecided = "answered" if is_answer else "spoke", True
            case ev.TurnEnded() if self._state == "spoke":
                self._state = "answered"
            case ev.ToolCalled():
                self._called(event, ref)
            case ev.ToolReturned():
                self._returned(event, ref)
            case ev.Asked(kind="question") if self._spoke_before_call:
                self._replies[-1] = replace(self._replies[-1], kind="answer")  # It sets out the choice.
            case ev.SubagentReported(label, text):
                self._reply(passage(ref, text), "report", clip(label, _ACTION_CHARS))
            case ev.Interrupted():
                self._state = "interrupted"
            case ev.Injected():
                self._undecided = False

    def _reply(self, said: Passage, kind: ReplyKind, label: str = "") -> None:
        self._undecided = self._spoke_before_call = False
        self._replies.append(Reply(said, kind, self._words[-1].said.ref if self._words else "", label))
        self._chars_added += len(said.text)
        if self._chars_added > KEPT_CHARS:
            self._replies, self._chars_added = list(bounded(self._replies)), 0

    def _called(self, call: ev.ToolCalled, ref: str) -> None:
        if call.name.endswith(_HANDOFF_TOOLS):  # No part of the work.
            self._state = "handed_off" if self._state == "unanswered" else self._state
            return
        self._spoke_before_call = self._undecided
        if self._undecided:
            self._replies[-1] = replace(self._replies[-1], kind="remark")
        self._state, self._undecided = "working", False
        paths = call.targets or call.reads
        what = (
            ""
            if paths and not call.command
            else clip((call.command or call.arguments).strip(), _ACTION_CHARS)
        )
        step = self._open[call.id] = Step(call.name, what, paths[:3], ref, edits=bool(call.targets))
        self._steps.append((call.id, step))

    def _returned(self, result: ev.ToolReturned, ref: str) -> None:
        step = self._open.get(result.id) if result.running else self._open.pop(result.id, None)
        if step is None:
            return
        if result.refused:
            self._reply(Passage(step.ref, step.what or " ".join(step.paths)), "refusal", step.tool)
        elif step.what and not result.failed:
            self._forget_refusal(step)
        for place, (call_id, _) in enumerate(self._steps):
            if call_id == result.id:
                self._steps[place] = call_id, replace(step, outcome=_outcome(result), ref=ref or step.ref)
                break

    def _forget_refusal(self, step: Step) -> None:
        """What was refused and has run since is no longer forbidden."""
        for place in range(max(len(self._replies) - 50, 0), len(self._replies)):
            reply = self._replies[place]
            if reply.kind == "refusal" and reply.said.text == step.what:
                self._replies[place] = replace(reply, kind="refusal_lifted")


def _outcome(result: ev.ToolReturned) -> StepOutcome:
    if result.refused or result.running:
        return "refused" if result.refused else "running"
    # What an exit code means is for the checks to say: it may be that of a `grep`.
    return "failed" if result.failed else "returned"


def _closing_question(said: str) -> str:
    """Without it, a reply such as "the second one" means nothing."""
    ending = end_of(said.rstrip(), _QUESTION_CHARS).rpartition("\n")[2]
    return _STATEMENTS.sub("", ending).strip() if _ENDS_IN_QUESTION.search(ending) else ""
