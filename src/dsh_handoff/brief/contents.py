"""All that a brief is made from: redacted, and not yet cut."""

from typing import Literal

from msgspec import Struct

from dsh_handoff.brief.ledger import Ledger
from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.phrase import Language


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
