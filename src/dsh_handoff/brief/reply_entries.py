"""The replies of a turn as entries: quoted, marked as the agent's, and at several lengths."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from dsh_handoff.brief import wording
from dsh_handoff.brief.budget import Entry, Rank
from dsh_handoff.brief.condense import (
    ANYTHING,
    ESSENTIAL,
    GAP,
    PROSE,
    answer_pieces,
    condensed,
    remark_pieces,
)
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.entries import relative
from dsh_handoff.brief.ledger import Reply
from dsh_handoff.brief.markdown import code, quoted
from dsh_handoff.brief.refs import pointer
from dsh_handoff.brief.replies import GIST_CHARS
from dsh_handoff.patterns import lazy_pattern

_RECENT_TURNS = 3
_CLOSING_CHARS = 600
_ASKS = lazy_pattern(r"[?？]")
# Between tool calls, a text this long is a finding written out, and is shortened as an answer is.
_LONG_REMARK_CHARS = 500


class Length(NamedTuple):
    rank: Rank
    chars: int
    least_worth: float


_RECENT_ANSWER = (
    Length(Rank.RECENT, 700, ANYTHING),
    Length(Rank.GIST, 2000, PROSE),
    Length(Rank.DETAIL, 6000, ANYTHING),
)
_ANSWER = (
    Length(Rank.GIST, GIST_CHARS, ANYTHING),
    Length(Rank.ANSWER, 1200, PROSE),
    Length(Rank.DETAIL, 2400, PROSE),
    Length(Rank.SPARE, 6000, ANYTHING),
)
# "Yes, option 2" means nothing without it.
_PROPOSAL = (Length(Rank.GIST, 1000, ANYTHING), *_ANSWER[2:])
# The turn's answer has the conclusion, and this may be a guess on the way to it.
_FINDING = (
    Length(Rank.ANSWER, GIST_CHARS, ANYTHING),
    Length(Rank.DETAIL, 900, PROSE),
    Length(Rank.SPARE, 3000, PROSE),
)
_REPORT = (
    Length(Rank.GIST, GIST_CHARS, ANYTHING),
    Length(Rank.DETAIL, 1000, PROSE),
    Length(Rank.SPARE, 3000, PROSE),
)
# The agent has yet to act on these, or to tell the user of them.
_FRESH_REPORT = (
    Length(Rank.RECENT, 1000, ANYTHING),
    Length(Rank.ANSWER, 3000, PROSE),
    Length(Rank.SPARE, 6000, ANYTHING),
)
_REMARKS = (
    Length(Rank.ANSWER, 500, ESSENTIAL),
    Length(Rank.DETAIL, 2500, PROSE),
    Length(Rank.SPARE, 6000, ANYTHING),
)


class ReplyEntries:
    def __init__(self, contents: Contents, cwd: str | None) -> None:
        self._language = contents.language
        self._cwd = cwd
        self._has_narrative = contents.narrative is not None
        self._is_cut_off = contents.ledger.turn != "answered"

    def of_turn(self, replies: Sequence[Reply], age: int, is_agreed_to: bool) -> Iterator[Entry]:
        """`age` counts the user's messages since. `is_agreed_to`: the next one is a bare choice or a yes."""
        for are_remarks, group in groupby(replies, key=_is_short_remark):
            if are_remarks:
                yield from self.remarks(list(group), age)
                continue
            for reply in group:
                if reply.kind in ("refusal", "refusal_lifted"):
                    yield self._refusal(reply, age)
                else:
                    yield from self.answer(
                        reply, self._lengths(reply, age, reply is replies[-1], is_agreed_to), age
                    )

    def _lengths(self, reply: Reply, age: int, is_last: bool, is_agreed_to: bool) -> Sequence[Length]:
        is_recent = age < _RECENT_TURNS
        if reply.kind == "report":
            return _FRESH_REPORT if is_recent and self._is_cut_off else _REPORT
        if reply.kind == "remark" and age == 0 and self._is_cut_off:
            return _ANSWER
        if not is_last:
            return _FINDING if reply.kind == "remark" else _ANSWER
        if is_recent:
            return _RECENT_ANSWER
        return _PROPOSAL if is_agreed_to and _ASKS.search(reply.said.text[-_CLOSING_CHARS:]) else _ANSWER

    def answer(self, reply: Reply, lengths: Sequence[Length], turn: int) -> Iterator[Entry]:
        speaker = {"report": wording.SUBAGENT, "remark": wording.AGENT_WORKING}.get(reply.kind, wording.AGENT)
        name = speaker(self._language) + (f" {code(reply.label)}" if reply.label else "")
        ending = f" {GAP}" if reply.said.cut else ""
        return self._entry(
            name + pointer(reply.said.ref), _shortened(reply.said.text, tuple(lengths)), turn, ending
        )

    def remarks(self, remarks: Sequence[Reply], turn: int) -> Iterator[Entry]:
        name = wording.AGENT_WORKING(self._language) + pointer(remarks[0].said.ref)
        return self._entry(name, _shortened(tuple(remark.said.text for remark in remarks), _REMARKS), turn)

    def _entry(
        self, speaker: str, texts: Sequence[tuple[Rank, str]], turn: int, ending: str = ""
    ) -> Iterator[Entry]:
        forms = [
            (
                # A narrative says much of this already.
                Rank.SPARE if self._has_narrative and rank >= Rank.DETAIL else rank,
                # The blank line keeps the next message out of the quote.
                quoted(f"{speaker}: {text.removesuffix(ending)}{ending}") + "\n",
            )
            for rank, text in texts
        ]
        if forms:
            yield Entry(forms, turn)

    def _refusal(self, reply: Reply, age: int) -> Entry:
        is_lifted = reply.kind == "refusal_lifted"
        label = (wording.REFUSED_AT_FIRST if is_lifted else wording.REFUSED)(self._language)
        action = code(relative(reply.said.text, self._cwd))
        line = f"{label} {code(reply.label)} {action}{pointer(reply.said.ref)}"
        return Entry([(Rank.DETAIL if is_lifted else Rank.RULE, quoted(line) + "\n")], age)


# A live session's brief is made again and again: for the panel, after a compaction, and at the handoff.
@lru_cache(maxsize=1024)
def _shortened(said: str | tuple[str, ...], lengths: tuple[Length, ...]) -> Sequence[tuple[Rank, str]]:
    """An answer, or a run of remarks, at each length that adds something to the one before."""
    pieces = answer_pieces(said) if isinstance(said, str) else remark_pieces(said)
    texts: list[tuple[Rank, str]] = []
    shown = ""
    for rank, chars, least_worth in lengths:
        if len(text := condensed(pieces, chars, least_worth)) > len(shown):
            shown = text
            texts.append((rank, text))
    return texts


def _is_short_remark(reply: Reply) -> bool:
    return reply.kind == "remark" and len(reply.said.text) < _LONG_REMARK_CHARS
