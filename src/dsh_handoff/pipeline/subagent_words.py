"""What the person typed to a session's subagents. It is only in their logs, and counts for the session."""

from collections.abc import Iterator, Sequence

from dsh_handoff.brief.ledger import Words, passage
from dsh_handoff.brief.refs import session_tag
from dsh_handoff.redaction import Redactor
from dsh_handoff.sessions.events import TYPED_TO_SUBAGENT
from dsh_handoff.store.transcript import encode_passage


class SubagentWords:
    def __init__(self) -> None:
        self._typed: dict[str, dict[str, str]] = {}  # By subagent, each message under its ref.
        self._places: dict[str, int] = {}  # How many of the session's own messages came before each started.

    def started(self, subagent_id: str, place: int) -> None:
        self._places.setdefault(subagent_id, place)

    def set(self, subagent_id: str, texts: Sequence[str]) -> None:
        """Takes all that was typed to one so far. Its refs hold, since they count within its own log."""
        tag = session_tag(subagent_id)
        self._typed[subagent_id] = {f"{tag}#typed_{n}": text for n, text in enumerate(texts, 1)}

    def among(self, own: Sequence[Words]) -> tuple[Words, ...]:
        """The session's words, with each of these after the turn that started its subagent."""
        known = {words.said.text for words in own}  # A forked subagent repeats them.
        placed = list(enumerate(own, 1))
        for subagent_id, typed in self._typed.items():
            place = self._places.get(subagent_id, len(own))
            placed += (
                (place, Words(passage(ref, text), is_request=False, to_subagent=True))
                for ref, text in typed.items()
                if text not in known
            )
        return tuple(words for _, words in sorted(placed, key=lambda each: each[0]))

    def passages(self, redactor: Redactor) -> Iterator[bytes]:
        for typed in self._typed.values():
            yield from (
                encode_passage(ref, TYPED_TO_SUBAGENT, redactor.sweep(text)) for ref, text in typed.items()
            )
