"""The ledger for a session whose context was compacted: in DSH, and through the other agents' hooks."""

from msgspec.structs import replace

from dsh_handoff.brief.contents import Contents


def after_compaction(
    contents: Contents, *, has_summary: bool = True, still_shown: frozenset[str] = frozenset()
) -> Contents:
    """Addresses the contents to the session itself, and leaves out what its model still sees."""
    # Where the new summary failed, the one before it is the best there is.
    ledger = replace(contents.ledger, compaction_summary=None) if has_summary else contents.ledger
    occasion = "compaction" if has_summary else "stand_in"
    return replace(contents, ledger=ledger, occasion=occasion, still_shown=still_shown)
