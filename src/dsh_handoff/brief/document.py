"""The brief as one Markdown document, within its budget."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec import Struct

from dsh_handoff.brief import wording
from dsh_handoff.brief.budget import BYTES_PER_TOKEN, Entry, Section, fit, size_in_json
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.markdown import LINE_PART_CHARS, code, paragraph, with_short_lines
from dsh_handoff.brief.refs import session_tag
from dsh_handoff.brief.sections import Sections
from dsh_handoff.errors import BadInput
from dsh_handoff.redaction import count_placeholders
from dsh_handoff.sessions.marker import END_MARKER, marker

WHOLE_BRIEF = "brief"  # As the name of a section in a ref.
_LINE_BREAK_BYTES = 6
_CLOSING = f"\n\n{END_MARKER}\n"
# What is only nice to have is added while the brief is below this share of its budget.
_LEAN_SHARE = 0.6
_LEAN_SHARE_WITH_NARRATIVE = 0.4
_ROLES = {"compaction": wording.AFTER_COMPACTION, "stand_in": wording.STANDING_IN}


class Header(Struct, frozen=True, kw_only=True):
    handoff_id: str
    source: str
    tag: str = ""  # What opens the refs of its sections, if not the source's tag.
    successor: str | None = None
    preset: str | None = None
    cwd: str | None = None
    time: str = ""
    hop: int = 1
    transcript: str | None = None


class Brief(NamedTuple):
    text: str
    sections: dict[str, str]  # Each one uncut, by the ref that the text gives for it.
    redacted: dict[str, int]
    whole: Callable[[], str]  # All sections, uncut.


def render(header: Header, contents: Contents, max_tokens: int) -> Brief:
    tag = header.tag or session_tag(header.source)
    budget = int(max_tokens * BYTES_PER_TOKEN)
    sections = [section for section in Sections(contents, tag, header.cwd, budget).all() if section.entries]
    uncut = {f"{tag}#{section.name}": section.whole() for section in sections}
    redacted = count_placeholders(
        "\n".join(
            entry.forms[-1][1]
            for section in sections
            for entry in section.entries
            if entry.counted_as != "nothing"
        )
    )
    opening = _opening(header, contents, redacted)

    def omission(section: Section, missing: Sequence[Entry]) -> str:
        gone, there = (Counter(entry.counted_as for entry in some) for some in (missing, section.entries))
        notes = {"entry": wording.OMITTED, "reply": wording.REPLIES_OMITTED}
        ref = f"{tag}#{section.name}"
        return "".join(
            notes[kind](contents.language, count=gone[kind], total=there[kind], ref=ref)
            for kind in ("entry", "reply")
            if gone[kind]
        )

    def all_omitted(count: int) -> str:
        return wording.OMITTED(contents.language, count=count, total=count, ref=f"{tag}#{WHOLE_BRIEF}")

    def whole() -> str:
        return "\n\n".join(f"{section.heading}\n{section.whole()}" for section in sections)

    room = budget - size_in_json(opening + _CLOSING) - budget // LINE_PART_CHARS * _LINE_BREAK_BYTES
    lean = _LEAN_SHARE_WITH_NARRATIVE if contents.narrative else _LEAN_SHARE
    body = fit(sections, room, omission, size_in_json, reserve=int(budget * (1 - lean)))
    if size_in_json(body) > room:
        body = "\n" + all_omitted(sum(len(section.entries) for section in sections))
        uncut[f"{tag}#{WHOLE_BRIEF}"] = whole()
    if size_in_json(body) > room:
        raise BadInput(
            f"briefMaxTokens ({max_tokens}) does not even hold the header of this brief.",
            f"briefMaxTokens（{max_tokens}）连这份简报的开头都放不下。",
        )
    return Brief(f"{opening}{with_short_lines(body)}{_CLOSING}", uncut, redacted, whole)


def _opening(header: Header, contents: Contents, redacted: dict[str, int]) -> str:
    language = contents.language
    facts = {
        wording.SOURCE: code(header.source),
        wording.SUCCESSOR: header.successor and code(header.successor),
        wording.PRESET: header.preset and code(header.preset),
        wording.WORKSPACE: header.cwd and code(header.cwd),
        wording.WRITTEN: wording.HOP(language, time=header.time, hop=header.hop),
        wording.TRANSCRIPT: header.transcript and code(header.transcript),
        wording.REDACTED: ", ".join(f"{kind}: {count}" for kind, count in sorted(redacted.items())),
    }
    if contents.occasion != "handoff":  # The reader is the source, and knows the rest.
        facts = {wording.TRANSCRIPT: facts[wording.TRANSCRIPT]}
    role = wording.SUMMING_UP if contents.has_history else wording.TAKING_OVER
    role = _ROLES.get(contents.occasion, role)
    unreadable = contents.ledger.unreadable
    paragraphs = [
        marker(header.handoff_id),
        (wording.TITLE if contents.occasion == "handoff" else wording.COMPACTION_TITLE)(language),
        "\n".join(f"- {label(language)}: {value}" for label, value in facts.items() if value),
        " ".join(phrase(language) for phrase in (role, wording.HOW_TO_READ, wording.ASK_FOR_REDACTED)),
        wording.FOLLOW_THE_TASK(language) if contents.ledger.task else "",
        "" if contents.narrative or contents.occasion != "handoff" else wording.NO_NARRATIVE(language),
        wording.LACKS_START(language) if contents.ledger.lacks_start else "",
        wording.ONE_UNREADABLE(language) if unreadable == 1 else "",
        wording.UNREADABLE(language, count=unreadable) if unreadable > 1 else "",
        *map(paragraph, contents.notes),
    ]
    return "\n\n".join(filter(None, paragraphs))
