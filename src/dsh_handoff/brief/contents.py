"""All that a brief is made from: redacted, and not yet cut."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from dsh_handoff.brief.language import Language
from dsh_handoff.brief.ledger import Ledger, Passage, Words
from dsh_handoff.brief.narrative import Narrative


class Contents(Struct, frozen=True, kw_only=True):
    ledger: Ledger
    narrative: Narrative | None = None
    language: Language = "en"
    has_history: bool = False  # Its reader has the source's events too, as after a copy or a move.
    # "compaction": the reader is the source itself, after its summary. "stand_in": there is no summary.
    occasion: Literal["handoff", "compaction", "stand_in"] = "handoff"
    still_shown: frozenset[str] = frozenset()  # Refs of the passages that the reader still has before it.
    focus: str = ""
    missing_files: tuple[str, ...] = ()  # Entries of the narrative's key files.
    notes: tuple[str, ...] = ()  # What the successor has to know about this handoff itself.

    def handed_on(self, tag: str) -> Ledger:
        """The ledger, with what else the next hop must not lose. `tag` is the source's."""
        ledger = self.ledger
        if self.focus:
            focus = Words(Passage(f"{tag}#focus", self.focus), is_request=False)
            ledger = replace(ledger, words=(*ledger.words, focus))
        if told := self.narrative:
            decisions = (*ledger.earlier_decisions, *told.decisions, *told.warnings)
            work = tuple(filter(None, (told.goal, *told.remaining, told.next_prompt)))
            ledger = replace(ledger, earlier_decisions=decisions, earlier_work=work)
        return ledger
