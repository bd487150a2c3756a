"""Making entries of text that may be long, and of paths."""

from collections.abc import Callable

from dsh_handoff.brief import wording
from dsh_handoff.brief.budget import Entry, Rank
from dsh_handoff.brief.ledger import Passage
from dsh_handoff.brief.shorten import shorten
from dsh_handoff.phrase import Language

SHORT_CHARS = 500
MEDIUM_CHARS = 4000


def relative(path: str, cwd: str | None) -> str:
    """The path from `cwd`, if it lies there. The log may come from another system: both separators count."""
    base = (cwd or "").rstrip("/\\")
    if not base or not path.startswith((f"{base}/", f"{base}\\")):
        return path
    inside = path[len(base) + 1 :]
    return inside.replace("\\", "/") if path[len(base)] == "\\" else inside


def cut_note(passage: Passage, language: Language) -> Callable[[int], str]:
    """Makes the note that stands for so many missing characters of the passage."""
    return lambda count: wording.CUT(language, count=count + passage.cut, ref=passage.ref)


def sized(
    passage: Passage,
    language: Language,
    draw: Callable[[str], str],
    ranks: tuple[Rank, Rank, Rank],
    turn: int = 0,
) -> Entry:
    """An entry that is short, medium or whole, at the three ranks."""
    note = cut_note(passage, language)
    forms = []
    for rank, limit in zip(ranks, (SHORT_CHARS, MEDIUM_CHARS, len(passage.text)), strict=True):
        if len(passage.text) <= limit * 1.5:
            forms.append((rank, draw(f"{passage.text} {note(0)}" if passage.cut else passage.text)))
            break
        forms.append((rank, draw(shorten(passage.text, limit, note))))
    return Entry(forms, turn)


def from_hop(hop: int, language: Language) -> str:
    """The mark of a carried item, with the space after it; nothing for the session's own."""
    return f"{wording.FROM_HOP(language, hop=hop)} " if hop else ""
