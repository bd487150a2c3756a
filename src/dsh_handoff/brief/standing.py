"""The section that opens a brief: the current request, how far it got, and what the agent was doing."""

from collections.abc import Iterator
from itertools import takewhile

from dsh_handoff.brief import message_kinds, wording
from dsh_handoff.brief.budget import Entry, Rank
from dsh_handoff.brief.condense import ANYTHING, PROSE
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.entries import cut_note, relative
from dsh_handoff.brief.ledger import Passage, Reply, Step
from dsh_handoff.brief.markdown import code, one_line, quoted
from dsh_handoff.brief.refs import pointer
from dsh_handoff.brief.reply_entries import Length, ReplyEntries
from dsh_handoff.brief.shorten import clip, start_of

_REQUEST_CHARS = 200
_LAST_REMARKS = 3
_LAST_REMARK_CHARS = 500
_LEADING_STEPS = 4
_LAST_ANSWER = (
    Length(Rank.OPEN_WORK, 700, ANYTHING),
    Length(Rank.RECENT, 2500, PROSE),
    Length(Rank.ANSWER, 7000, ANYTHING),
)


class Standing:
    def __init__(self, contents: Contents, cwd: str | None) -> None:
        self._contents = contents
        self._ledger = contents.ledger
        self._language = contents.language
        self._cwd = cwd
        self.replies = self._last_replies()  # The conversation leaves these out.

    def entries(self) -> Iterator[Entry]:
        yield from self._request()
        for age, reply in enumerate(self.replies, -len(self.replies)):
            if reply.kind == "answer":
                yield from ReplyEntries(self._contents, self._cwd).answer(reply, _LAST_ANSWER, -age)
            else:
                speaker = wording.AGENT_WORKING(self._language) + pointer(reply.said.ref)
                said = quoted(f"{speaker}: {' '.join(reply.said.text.replace('**', '').split())}")
                yield Entry([(Rank.OPEN_WORK if age == -1 else Rank.RECENT, f"{said}\n")], -age)
        if self._ledger.turn in ("working", "interrupted", "spoke"):
            yield from self._steps()

    def _last_replies(self) -> list[Reply]:
        """The answer that ended the turn, or else the last few things that the agent said in it."""
        ledger = self._ledger
        if ledger.turn in (None, "unanswered", "handed_off"):
            return []
        follows = ledger.words[-1].said.ref if ledger.words else ""
        if ledger.replies and ledger.replies[-1].follows != follows:
            return []
        last = list(ledger.replies[::-1][:_LAST_REMARKS])
        if last and last[0].kind == "answer":
            last = last[:1]
        else:
            last = list(takewhile(lambda reply: _is_short_remark(reply, follows), last))[::-1]
        return [reply for reply in last if reply.said.ref not in self._contents.still_shown]

    def _request(self) -> Iterator[Entry]:
        ledger, language = self._ledger, self._language
        requests = [(number, words) for number, words in enumerate(ledger.words, 1) if words.is_request]
        lines = []
        if requests:
            number, words = requests[-1]
            shown = self._contents.still_shown
            if words.said.ref in shown:
                lines.append(wording.REQUEST_STILL_SHOWN(language))
            else:
                lines.append(wording.REQUEST(language, number=number, text=self._opening(words.said)))
            tasks = [(n, earlier) for n, earlier in requests if message_kinds.sets_a_task(earlier.said.text)]
            # "Go on" means the request before it.
            if tasks and tasks[-1] != requests[-1] and (ledger.turn == "handed_off" or not words.question):
                number, words = tasks[-1]
                before = wording.REQUEST_BEFORE(language, number=number, text=self._opening(words.said))
                lines += [] if words.said.ref in shown else [before]
        if ledger.turn:
            lines.insert(1, wording.TURN[ledger.turn](language))
        if lines:
            yield Entry([(Rank.CORE, "\n".join(f"- {line}" for line in lines) + "\n")], counted_as="nothing")

    def _opening(self, said: Passage) -> str:
        text = " ".join(said.text.split())
        start = start_of(text, _REQUEST_CHARS)
        return code(start) + (
            f" {cut_note(said, self._language)(len(text) - len(start))}" if start != text else ""
        )

    def _steps(self) -> Iterator[Entry]:
        steps = [step for step in self._ledger.steps if step.ref not in self._contents.still_shown]
        title = wording.LAST_STEPS(self._language)
        few, many = ("\n".join([title, *map(self._step, some)]) for some in (steps[-_LEADING_STEPS:], steps))
        if steps:
            more = [] if self._contents.narrative or few == many else [(Rank.RECENT, many)]
            yield Entry([(Rank.EVIDENCE, few), *more])

    def _step(self, step: Step) -> str:
        what = step.what.replace(f"{self._cwd}/", "") if self._cwd and len(self._cwd) > 1 else step.what
        what = what or " ".join(relative(path, self._cwd) for path in step.paths)
        outcome = wording.STEP[step.outcome](self._language)
        return f"- {code(one_line(clip(f'{step.tool}: {what}', 260)))}{outcome}{pointer(step.ref)}"


def _is_short_remark(reply: Reply, follows: str) -> bool:
    return reply.kind == "remark" and reply.follows == follows and len(reply.said.text) < _LAST_REMARK_CHARS
