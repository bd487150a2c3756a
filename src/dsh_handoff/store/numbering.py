"""Giving each passage a ref that never comes to mean anything else.

A ref is a tag and the passage's place in its session. The place alone is not enough: after a rewind, or
with a reader that finds more in the log, another passage stands there. So from the first place whose ref the
store has given to other text, the session goes on under a new tag.
"""

from bisect import bisect
from collections.abc import Iterable
from itertools import count

from dsh_handoff.brief.refs import session_tag
from dsh_handoff.redaction.spans import PLACEHOLDER
from dsh_handoff.store.transcript import StoredPassage


class Numbering:
    def __init__(self, session_id: str, stored: Iterable[StoredPassage] = ()) -> None:
        """`stored` holds the session's passages from its earlier handoffs."""
        self._session_id = session_id
        self._given: dict[str, set[int | str]] = {}
        for passage in stored:
            # One with a secret is kept whole, to be compared around it.
            known = passage.text if "<redacted:" in passage.text else hash(passage.text)
            self._given.setdefault(passage.ref, set()).add(known)
        self._tags, self._first_numbers = [session_tag(session_id)], [0]

    def assign(self, number: int, text: str) -> str:
        """The ref for this passage. Numbers have to come in rising order."""
        if self._given and not self._is_free(self.ref(number), text):
            tags = (session_tag(f"{self._session_id}/{version}") for version in count(len(self._tags)))
            self._tags.append(next(tag for tag in tags if self._is_free(f"{tag}#{number}", text)))
            self._first_numbers.append(number)
        return self.ref(number)

    def ref(self, number: int) -> str:
        return f"{self._tags[bisect(self._first_numbers, number) - 1]}#{number}"

    def _is_free(self, ref: str, text: str) -> bool:
        return all(
            _is_redaction_of(known, text) if isinstance(known, str) else known == hash(text)
            for known in self._given.get(ref, ())
        )


def _is_redaction_of(stored: str, text: str) -> bool:
    """A stored passage has also lost the secrets that only later events gave away."""
    first, *others = PLACEHOLDER.split(stored)[::2]
    position = len(first) if text.startswith(first) else -1
    for piece in others:
        found = text.find(piece, position) if position >= 0 else -1
        position = found + len(piece) if found >= 0 else -1
    return position >= 0 and (text.endswith(others[-1]) if others else text == first)
