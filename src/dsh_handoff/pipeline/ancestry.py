"""What a session inherits from the handoffs that it received, and which of them the store has lost."""

from collections.abc import Sequence

from dsh_handoff.brief.carrying import carry, handed_on
from dsh_handoff.brief.ledger import Ledger
from dsh_handoff.brief.markdown import code
from dsh_handoff.phrase import Phrase
from dsh_handoff.store.journal import compaction_id
from dsh_handoff.store.layout import HANDOFF_ID
from dsh_handoff.store.store import Store

_NAMED = 5
_LEDGER_LOST = Phrase(
    "This chain is incomplete: the store no longer has handoff {ids}, or it was made on another machine. "
    "What the user said before it, standing rules included, and what was decided there may be missing below. "
    "Ask the user before you assume that there is no rule.",
    "这条交接链不完整：存储中已没有交接 {ids}，或者它是在另一台机器上生成的。"
    "用户在那之前说过的话（包括长期规则）以及当时的决定可能不在下文中。不要假定没有规则，请先询问用户。",
)
_TRANSCRIPT_LOST = Phrase(
    "The transcript of the earlier handoff {ids} is not in the store, so recall cannot reach its passages.",
    "更早的交接 {ids} 的会话记录不在存储中，因此无法检索其中的段落。",
)


class Ancestry:
    def __init__(self, store: Store, session_id: str, received: Sequence[str]) -> None:
        self._store = store
        # What it got back after its own compaction is all in its own log.
        own = compaction_id(session_id)
        self.parent_ids = tuple(id for id in received if id != own and HANDOFF_ID.fullmatch(id))
        self.parents = [parent for parent in map(store.load, self.parent_ids) if parent]

    @property
    def hop(self) -> int:
        """A parent that is lost was at least the first."""
        return 1 + max((parent.hop for parent in self.parents), default=int(bool(self.parent_ids)))

    @property
    def idle_hops(self) -> int:
        return max((parent.idle_hops for parent in self.parents), default=0)

    @property
    def lost(self) -> tuple[str, ...]:
        """The handoffs whose ledgers did not reach this session, at this hop or an earlier one."""
        found = {parent.id for parent in self.parents if self._store.has_contents(parent.id)}
        earlier = (id for parent in self.parents for id in parent.lost)
        return tuple(dict.fromkeys((*earlier, *(id for id in self.parent_ids if id not in found))))

    def ledger(self) -> Ledger:
        ledger = Ledger()
        for parent in self.parents:
            # A copy or a move brought the events themselves, and a loaded document is only notes.
            contents = self._store.contents(parent.id) if parent.kind != "save" else None
            if contents and not contents.has_history:
                ledger = carry(ledger, handed_on(contents, parent.section_tag, parent.hop))
        return ledger

    def gaps(self) -> list[Phrase]:
        """What a brief has to say about the parts of its chain that are gone."""
        lost, ancestors = self.lost, self._store.chain(self.parent_ids)
        wanted = dict.fromkeys((*self.parent_ids, *(id for handoff in ancestors for id in handoff.parents)))
        unreadable = [id for id in wanted if id not in lost and not self._store.has_transcript(id)]
        return [
            phrase.filled(ids=", ".join(map(code, ids[:_NAMED])) + ("…" if ids[_NAMED:] else ""))
            for phrase, ids in ((_LEDGER_LOST, lost), (_TRANSCRIPT_LOST, unreadable))
            if ids
        ]
