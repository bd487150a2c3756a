"""The surface of a session, which is DSH's word for the part of its log that the model sees."""

from typing import Literal

from dsh_handoff.engine.seam import Operations, operation
from dsh_handoff.pipeline.pressure import CompactionPolicy, Route, compaction_point
from dsh_handoff.sessions.marker import STAND_IN_MARKER
from dsh_handoff.validation import Camel

# The note takes at most this share of what the context can hold.
_SHARE_OF_CONTEXT = 1 / 8
# After an overflow, a note of this size is risked however little was freed.
_LEAST_AFTER_OVERFLOW = 1500


class ShownNote(Camel, frozen=True):
    seq: int
    tag: str  # That of its refs. In a fork it is an earlier session's.


class Surface(Camel, frozen=True, kw_only=True):
    session_id: str
    owed: Literal["ledger", "pointer"] | None = None  # After a summary; after pruning alone.
    summary: tuple[str | None, ...] = ()  # The blocks of the newest checkpoint.
    notes: tuple[ShownNote, ...] = ()
    shown: frozenset[int] = frozenset()  # The seqs of the events that the model sees unchanged.
    tokens: int = 0
    entering_tokens: int = 0  # Of a prompt that will follow the note.
    freed_tokens: int = 0
    is_retry: bool = False  # The step's last request was refused.
    window: int = 0
    route: Route | None = None
    policy: CompactionPolicy | None = None

    @property
    def occasion(self) -> Literal["compaction", "stand_in"]:
        failed = any(block.startswith(STAND_IN_MARKER) for block in self.summary if block)
        return "stand_in" if failed else "compaction"

    def room(self, max_tokens: int) -> int:
        """Returns how many tokens a note may have, so that it sets off no further compaction."""
        room = max_tokens
        if self.window:
            limit = compaction_point(self.window, self.route, self.policy)
            if self.route and self.route.max_tokens < self.window:
                limit = min(limit, self.window - self.route.max_tokens)
            free = limit - self.tokens - self.entering_tokens
            room = min(room, int(limit * _SHARE_OF_CONTEXT), free // 2)
        if self.is_retry:  # The provider has just shown that its window may be smaller than DSH believes.
            room = min(room, max(self.freed_tokens // 2, _LEAST_AFTER_OVERFLOW))
        return room


class Surfaces(Operations):
    @operation
    def surface(self, session_id: str) -> Surface:
        """In an idle session it waits for a note that is owed, and that needs the digest."""
