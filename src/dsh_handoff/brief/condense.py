"""Shortening what an agent wrote, with no model.

The text is split into pieces: sentences, table rows and code blocks. Each gets a worth, mostly from its
place and its shape, which mean the same in any language. The best pieces that fit are kept, in their order
and unchanged, so conclusions, choices, reasons and offers outlast tables, code and pleasantries.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from dsh_handoff.brief.shorten import clip
from dsh_handoff.patterns import lazy_pattern

GAP = "…"

# The least worth that each degree of shortening keeps.
ESSENTIAL = 1.3
PROSE = 0.8
ANYTHING = 0.1

_SENTENCE, _TABLE_ROW, _SHORT_CODE, _CODE, _NAMED_INTENT = 1.0, 0.6, 0.8, 0.3, 0.4
_OPENING, _CLOSING, _ASKS, _CHOICE, _ITEM, _EXPLAINS, _SPECIFIC = 0.9, 0.5, 1.0, 0.7, 0.2, 0.5, 0.3

_SHORT_CODE_CHARS = 200
_LONGEST_PIECE = 600

_FENCE = lazy_pattern(r" *(`{3,}|~{3,})")
_RULER = lazy_pattern(r"[\s|:=*_─-]*")  # "---", or the line under a table's head
_HEADING = lazy_pattern(r" *#{1,6} +")
_BULLET = lazy_pattern(r" *(?:[-*+•]|(\d{1,3}|[A-Ea-e])[.)、]) +")
_BOLD = lazy_pattern(r"(`[^`]*`)|\*\*(?=\S)(.+?)(?<=\S)\*\*")  # Inside backticks, ** is code.
_FILE_LINK = lazy_pattern(r"\[([^]\[]+)\]\(<?(?:/|[A-Za-z]:[/\\])[^()]*\)")  # "[app.py](/work/app.py:12)"
_SENTENCE_END = lazy_pattern(r" (?<=[^\d\s][.!?] )(?<!\b[a-z]\.[a-z]\. ) *(?=[^a-z\s])")
_CHINESE_SENTENCE_END = lazy_pattern(r"(?<=[。！？])")
# "`parse`", "42", "src/app", "snake_case", "camelCase"
_NAMES_SOMETHING = lazy_pattern(r"[`\d]|\w[/_.]\w|[a-z][A-Z]")
# "It failed because …", "I recommend …", "根因是 …". For lower-case text, as ignoring case is slow.
_REASON = lazy_pattern(
    r"\b(?:because|since|so|but|however|instead|rather|cause[sd]?|reason|why|turn(?:s|ed) out|found|means"
    r"|recommend\w*|suggest|decid\w+|chose|bug|problem|issue|fix(?:ed)?|fail\w*|not|no|never|only|still)\b"
    r"|n['’]t\b|因为|由于|所以|因此|但是|不过|原因|根因|发现|建议|决定|问题|失败|没有|不能"
)
_GIVES_A_CAUSE = lazy_pattern(
    r"\b(?:because|since|instead|rather than|so that)\b|因为|由于|而不是", re.IGNORECASE
)
# "Now let me read the file:", "I'm running the tests", "接下来我来看看"
_INTENT = lazy_pattern(
    r"(?:(?:now|next|first|then|ok(?:ay)?|so),? )?(?:let me|let['’]s|i['’]ll|i will|i(?:['’]m| am) \w+ing)\b"
    r"|(?:现在|接下来|首先|然后)?[，,]?(?:让我|我来|我先|我将)",
    re.IGNORECASE,
)
_LOOKS = lazy_pattern(
    r"\b(?:check|look|read|see|find|search|verify|inspect|examine|run)|看|查", re.IGNORECASE
)
_PASSING_STATE = lazy_pattern(
    r"\bstill (?:running|pending|finishing|in progress)\b|['’]m waiting\b|仍在运行|还在运行"
)
# "Great question!", "You're absolutely right.", "好的。"
_PLEASANTRY = lazy_pattern(
    r"(?:(?:great|good|excellent|perfect|nice|interesting)(?: \w+)?|you['’]re (?:\w+ )?right|got it|sure"
    r"|ok(?:ay)?|thanks|hope (?:this|that) helps|(?:now )?i (?:can )?(?:see|understand)(?: the \w+| it)?"
    r"(?: now| clearly)?|let me know if .{0,60}|好的|很好|太好了|完美|明白了?|你说得对)[.!,。！]*",
    re.IGNORECASE,
)


class Piece(Struct):
    text: str
    worth: float
    line: int  # Pieces of one line are put back on one line.
    leads_in: bool = False  # A heading, or words before a colon: of no use without what follows.


def answer_pieces(text: str) -> list[Piece]:
    """An answer tends to open with its conclusion, and to close with what is left or offered."""
    pieces = list(_pieces(text))
    said = [piece for piece in pieces if piece.worth >= _SENTENCE and not piece.leads_in]
    for piece in said[:2]:
        piece.worth += _OPENING
    for piece in said[-2:]:
        piece.worth += _CLOSING
    return pieces


def remark_pieces(remarks: Sequence[str]) -> list[Piece]:
    """What an agent says between tool calls is a finding, followed by the announcement of its next call."""
    pieces: list[Piece] = []
    for remark in remarks:
        own = list(_pieces(remark, pieces[-1].line + 1 if pieces else 0))
        for piece in own:
            piece.worth = (
                min(piece.worth, _NAMED_INTENT) if _PASSING_STATE.search(piece.text) else piece.worth
            )
        if own:
            own[-1].leads_in = False  # It leads in to the call.
        pieces += own
    return pieces


def condensed(pieces: Sequence[Piece], limit: int, least_worth: float = ANYTHING) -> str:
    """The worthiest pieces within about `limit` characters, with a gap mark for what mattered and went."""
    kept: set[int] = set()
    seen: set[str] = set()
    room = limit
    # Of equals, the later one wins: it may correct the earlier.
    for place in sorted(range(len(pieces)), key=lambda place: (-pieces[place].worth, -place)):
        piece = pieces[place]
        if piece.worth < least_worth or room < 20:
            break
        group = [place] if not piece.leads_in and piece.text not in seen else []
        while group and (before := _context_of(pieces, group[-1])) is not None and before not in kept:
            group.append(before)
        if group and place not in kept and (cost := sum(len(pieces[at].text) + 3 for at in group)) <= room:
            kept.update(group)
            seen.add(piece.text)
            room -= cost
    return _joined(pieces, kept)


def _context_of(pieces: Sequence[Piece], place: int) -> int | None:
    """The piece without which this one would hang in the air: its line's first, or the lead-in above."""
    first = place
    while first and pieces[first - 1].line == pieces[place].line:
        first -= 1
    if first < place and _BULLET.match(pieces[first].text):
        return first
    if first < place:
        return None
    above = place - 1
    if _BULLET.match(pieces[place].text) or pieces[place].text.startswith("|"):
        while above >= 0 and not pieces[above].leads_in and _is_listed(pieces, above):
            above -= 1
    return above if above >= 0 and pieces[above].leads_in else None


def _is_listed(pieces: Sequence[Piece], place: int) -> bool:
    continues_a_line = place > 0 and pieces[place - 1].line == pieces[place].line
    return continues_a_line or bool(_BULLET.match(pieces[place].text)) or pieces[place].text.startswith("|")


def _joined(pieces: Sequence[Piece], kept: set[int]) -> str:
    parts: list[str] = []
    line = -1
    for place, piece in enumerate(pieces):
        if place in kept:
            parts += [" " if line in (piece.line, -1) else "\n", piece.text]
            line = piece.line
        elif piece.worth > _NAMED_INTENT or piece.worth == _CODE:
            parts += [" ", GAP] if parts[-1:] != [GAP] else []
    return "".join(parts).strip() if kept else ""


def _pieces(text: str, first_line: int = 0) -> Iterator[Piece]:
    lines = enumerate(text.splitlines(), first_line)
    for number, line in lines:
        if fence := _FENCE.match(line):
            block = []
            for _, inner in lines:
                if inner.strip().startswith(fence[1]):
                    break
                block.append(inner.strip())
            yield from _code(block, number)
        elif _RULER.fullmatch(line):
            continue
        elif line.lstrip().startswith("|"):
            yield Piece(clip(" ".join(_plain(line).split()), _LONGEST_PIECE), _TABLE_ROW, number)
        elif heading := _HEADING.match(line):
            title = clip(_plain(line[heading.end() :]).strip(), _LONGEST_PIECE)
            # A numbered heading names a choice or a finding, and stands alone.
            names_one = any(map(str.isdigit, title[:12]))
            yield Piece(title, _SENTENCE + _CHOICE * names_one, number, leads_in=not names_one)
        else:
            yield from _sentences(_plain(line).rstrip(), number)


def _code(block: list[str], line: int) -> Iterator[Piece]:
    if text := " ⏎ ".join(filter(None, block)).replace("`", "'"):
        worth = _SHORT_CODE if len(text) <= _SHORT_CODE_CHARS else _CODE
        yield Piece(f"`{clip(text, _LONGEST_PIECE)}`", worth, line)


def _sentences(line: str, number: int) -> Iterator[Piece]:
    bullet = _BULLET.match(line)
    start = bullet.end() if bullet else 0
    sentences = _SENTENCE_END.split(line[start:].strip())
    if not line.isascii():  # Apart, since a pattern that opens with no literal is tried at every place.
        sentences = [part for sentence in sentences for part in _CHINESE_SENTENCE_END.split(sentence)]
    sentences = list(filter(None, sentences))
    for place, sentence in enumerate(sentences):
        text, worth = clip(sentence, _LONGEST_PIECE), _worth(sentence)
        if bullet and place == 0:
            indent = "  " if line.startswith(" ") else ""
            text = f"{indent}{bullet[0].strip()} {text}"
            worth = max(worth, _SENTENCE) + (_CHOICE if bullet[1] else _ITEM)
        is_label = sentence.endswith((":", "：")) and place == len(sentences) - 1
        yield Piece(text, worth, number, leads_in=is_label and worth < ESSENTIAL)


def _worth(sentence: str) -> float:
    if _PLEASANTRY.fullmatch(sentence):
        return 0
    specific, explains = bool(_NAMES_SOMETHING.search(sentence)), bool(_REASON.search(sentence.lower()))
    if (intent := _INTENT.match(sentence)) and not _GIVES_A_CAUSE.search(sentence):
        only_looks = _LOOKS.search(sentence, 0, intent.end() + 14)
        return _NAMED_INTENT if not only_looks and (specific or explains) else 0
    asks = sentence.endswith(("?", "？"))
    return _SENTENCE + _SPECIFIC * specific + _EXPLAINS * explains + _ASKS * asks


def _plain(line: str) -> str:
    """Without links to local files, and without bold type, which is how the brief's own marks look."""
    line = _FILE_LINK.sub(r"\1", line) if "](" in line else line
    return _BOLD.sub(lambda found: found[1] or found[2], line) if "**" in line else line
