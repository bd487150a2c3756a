"""The conversation in a brief: each message of the user's, with the replies to it quoted below.

The user's messages get room by size, the shortest first, so that a rule survives in any language and with
no rule word. Replies get it by age, in rounds: every turn has its gist before any has its details.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from dsh_handoff.brief import message_kinds, wording
from dsh_handoff.brief.budget import Entry, Rank, size
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.entries import MEDIUM_CHARS, SHORT_CHARS, cut_note
from dsh_handoff.brief.ledger import Reply, Words
from dsh_handoff.brief.markdown import code, item
from dsh_handoff.brief.pastes import without_pastes
from dsh_handoff.brief.reply_entries import ReplyEntries
from dsh_handoff.brief.shorten import shorten

_SHORT_BYTES = 200
_BARE_REPLY_BYTES = 40
_ONE_LINE_BYTES = 80
# So much of the budget goes to the user's messages before files and results get any.
_LEADING_SHARE = 0.3
# Messages that differ only in their numbers are routine once there are more than this.
_ROUTINE_FROM = 5


class Conversation:
    def __init__(self, contents: Contents, cwd: str | None, room: int, shown_above: Iterable[Reply]) -> None:
        """`room` is the whole brief's, in bytes."""
        self._contents = contents
        self._words = contents.ledger.words
        self._language = contents.language
        self._room = room
        self._reply_entries = ReplyEntries(contents, cwd)
        self._requests = [place for place, words in enumerate(self._words) if words.is_request]
        above = set(shown_above)
        self._replies: dict[str, list[Reply]] = defaultdict(list)
        for reply in contents.ledger.replies:
            if reply not in above and reply.said.ref not in contents.still_shown:
                self._replies[reply.follows].append(reply)

    def entries(self) -> list[Entry]:
        entries: list[Entry] = []
        standings, hop = self._standings(), 0

        def enter(next_hop: int) -> None:
            nonlocal hop
            if next_hop != hop:
                hop = next_hop
                title = (wording.HOP_STARTS if hop else wording.LAST_HOP_STARTS)(self._language, hop=hop)
                entries.append(Entry([(Rank.OPEN_WORK, f"\n{title}\n")], -len(entries), counted_as="nothing"))

        for place, words in [(-1, None), *enumerate(self._words)]:
            needs, rank = None, Rank.CORE
            if words and words.said.ref not in self._contents.still_shown:
                enter(words.hop)
                needs, (rank, turn) = len(entries), standings[place]
                entries.append(self._message(place, words, rank, turn))
            for replies_hop, entry in self._replies_to(place, rank):
                enter(replies_hop)
                entries.append(Entry(entry.forms, entry.turn, needs, "reply"))
        return entries

    def _replies_to(self, place: int, rank: Rank) -> Iterator[tuple[int, Entry]]:
        """With their hops. Place -1 is before the first message."""
        age = len(self._words) - 1 - place
        is_agreed_to = age > 0 and size(self._words[place + 1].said.text) <= _BARE_REPLY_BYTES
        replies = self._replies.get(self._words[place].said.ref if place >= 0 else "", [])
        for hop, group in groupby(replies, key=lambda reply: reply.hop):
            for entry in self._reply_entries.of_turn(list(group), age, is_agreed_to):
                first_rank, text = entry.forms[-1]
                # "Done." is no reason to show the "ok" before it.
                says_little = len(entry.forms) == 1 and size(text) <= _ONE_LINE_BYTES and rank >= Rank.REPEAT
                yield hop, Entry([(max(rank, first_rank), text)], entry.turn) if says_little else entry

    def _standings(self) -> dict[int, tuple[Rank, int]]:
        """The rank of each message, and its turn within that rank."""
        texts = [words.said.text for words in self._words]
        # After "go on" or "hand off", the request that it goes on with is needed just as much.
        substantial = (place for place in reversed(self._requests) if message_kinds.sets_a_task(texts[place]))
        core = {*self._requests[:1], *self._requests[-1:], next(substantial, None)}
        shapes = list(map(message_kinds.shape, texts))
        times, latest = Counter(shapes), {shape: place for place, shape in enumerate(shapes)}
        standings, queue = {}, []
        for place, words in enumerate(self._words):
            is_rule = not words.is_request or message_kinds.states_rule(texts[place])
            if place in core:
                standings[place] = Rank.CORE, -place
            elif not is_rule and message_kinds.is_acknowledgement(texts[place]):
                standings[place] = Rank.REPEAT if words.question else Rank.ACKNOWLEDGEMENT, -place
            elif not is_rule and times[shapes[place]] > _ROUTINE_FROM and latest[shapes[place]] != place:
                standings[place] = Rank.REPEAT, -place
            else:
                length = min(size(texts[place]), SHORT_CHARS)
                # A rule word halves the weight, but never puts a message before a one-liner.
                weight = max(length // 2, min(length, _ONE_LINE_BYTES)) if is_rule else length
                queue.append((length > _SHORT_BYTES, weight, -place, length))
        leading = self._room * _LEADING_SHARE
        for turn, (_, _, from_end, length) in enumerate(sorted(queue)):
            leading -= length
            standings[-from_end] = Rank.RULE if leading >= 0 else Rank.INSTRUCTION, turn
        return standings

    def _message(self, place: int, words: Words, rank: Rank, turn: int) -> Entry:
        bullet = f"{place + 1}."
        if words.question:
            bullet += " " + wording.IN_ANSWER_TO(self._language, question=code(words.question))
        if words.to_subagent:
            bullet += " " + wording.TO_SUBAGENT(self._language)
        is_current = [place] == self._requests[-1:]
        if is_current:
            bullet += " " + wording.CURRENT(self._language)
        is_live = rank == Rank.CORE and (is_current or place != self._requests[0])
        ranks = (
            rank,
            Rank.NARRATIVE if is_live else Rank.RECENT if rank == Rank.CORE else max(rank, Rank.ANSWER),
            Rank.ANSWER if is_live else max(rank, Rank.DETAIL),
            Rank.LONG_PASTE if is_live else Rank.SPARE,
        )
        return Entry([(at, item(bullet, text)) for at, text in self._forms(words, ranks)], turn)

    def _forms(self, words: Words, ranks: Sequence[Rank]) -> Iterator[tuple[Rank, str]]:
        """Short; medium; all but the middles of its pastes; whole."""
        text, note = words.said.text, cut_note(words.said, self._language)
        whole = f"{text} {note(0)}" if words.said.cut else text
        if len(text) <= SHORT_CHARS * 1.5:
            yield ranks[0], whole
            return
        short, medium, written, pasted = ranks
        yield short, shorten(text, SHORT_CHARS, note, message_kinds.rule_sentences)
        own = without_pastes(text, note)
        if len(own) > MEDIUM_CHARS * 1.5:
            yield medium, shorten(text, MEDIUM_CHARS, note, message_kinds.rule_sentences)
        else:
            written = medium
        if own == text:
            yield written, whole
        else:
            yield written, own
            yield pasted, whole
