"""Writing the document exactly as the format has it, within its size."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from dsh_handoff.brief import wording
from dsh_handoff.brief.budget import Entry, Rank, Section, fit, size
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.ledger import Ledger
from dsh_handoff.brief.markdown import one_line
from dsh_handoff.brief.sections import Sections
from dsh_handoff.brief.snapshot import format as v1
from dsh_handoff.errors import BadInput
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.phrase import Phrase
from dsh_handoff.redaction import count_placeholders

# Sections of a brief: the first is the body, and the others follow under headings of their own.
_PARTS = {
    "Objective": ("goal", "earlier_work"),
    "User Requirements and Decisions": ("decisions", "earlier_decisions"),
    "Completed Work": ("completed", "changes"),
    "Current State": ("summary", "reason", "other_changes"),
    "Validation": ("verification", "commands"),
    "Failed Attempts and Warnings": ("warnings", "earlier_dead_ends", "failed_edits"),
    "Remaining Work": ("remaining", "todos"),
    "Recommended Next Action": ("next_prompt",),
    v1.REFERENCES: ("files",),
}
# Changed Files may take this much from prose that needs the room.
_STATUS_SHARE = 0.25
# A reader would take these for structure, even inside the fence that they stand in.
_MISREAD = lazy_pattern(rf"(?<=[\n\u2028\u2029])(?=##|{v1.CONFLICT_MARKER}|{v1.STAMP_OPENS})", re.MULTILINE)
_CONTROL = lazy_pattern(r"[\0-\x08\x0b-\x1f\x7f]")
_OTHER_KIND = lazy_pattern(
    r"<redacted:(?!(?:api-token|authorization|environment|npm-token|password|private-key)>)([a-z-]+)>"
)
_STATUS_CUT = Phrase(
    "[Changed Files: {count} of {total} left out: ref {ref}]",
    "[Changed Files：共 {total} 条，省略 {count} 条：ref {ref}]",
)


class Change(NamedTuple):
    record: str  # Its line in Changed Files; empty outside Git.
    files: tuple[v1.FileMark, ...]


class Written(NamedTuple):
    text: str
    shortened: bool


@dataclass(frozen=True, kw_only=True)
class Draft:
    """All of its text is redacted already."""

    handoff_id: str
    tag: str  # What opens the refs of its sections.
    header: v1.Header
    contents: Contents
    changes: Sequence[Change]
    rest: Callable[[int], str]  # The fingerprint of the changes from that one on.
    root: str
    rename_places: Callable[[str], str]

    def write(self, max_bytes: int) -> Written:
        prose = self._prose()
        spare = max_bytes - size(self._text(prose, 0, room=None))
        count = self._changes_within(max(spare, int(max_bytes * _STATUS_SHARE)))
        whole = self._text(prose, count, room=None)
        if size(whole) <= max_bytes:
            return Written(whole, count < len(self.changes))
        for shown in (count, 0):
            # No more secrets are counted in a part than in the whole.
            text = self._text(prose, shown, room=max_bytes - size(_redactions(whole)))
            if size(text) <= max_bytes:
                return Written(text, True)
        raise BadInput(
            f"maxDocumentBytes ({max_bytes}) is too small for even the document's headings.",
            f"maxDocumentBytes（{max_bytes}）太小，连文档的标题都放不下。",
        )

    def _prose(self) -> dict[str, Section]:
        ledger = self.contents.ledger
        # Named one by one, so that nothing added to the ledger later gets committed by accident.
        public = Ledger(
            files=ledger.files,
            failed_edits=ledger.failed_edits,
            commands=tuple(replace(command, output_end="") for command in ledger.commands),
            todos=ledger.todos,
            todos_hop=ledger.todos_hop,
            other_changes=ledger.other_changes,
            earlier=tuple(carried for carried in ledger.earlier if carried.kind != "work"),
        )
        sections = Sections(replace(self.contents, ledger=public), self.tag, self.root).all()
        return {
            section.name: Section(section.name, section.heading, list(map(self._safe, section.entries)))
            for section in sections
            if section.entries
        }

    def _safe(self, entry: Entry) -> Entry:
        def safe(text: str) -> str:
            text = _CONTROL.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))
            text = _MISREAD.sub(" ", "\n" + self.rename_places(text))[1:]
            return _with_known_kinds(text) if text.strip() else v1.NOTHING

        return Entry([(rank, safe(text)) for rank, text in entry.forms], entry.turn)

    def _changes_within(self, room: int) -> int:
        costs = (size(_record(change)) + size(_json(change.files)) for change in self.changes)
        return sum(1 for _ in takewhile(lambda total: total <= room, accumulate(costs)))

    def _text(self, prose: dict[str, Section], shown: int, room: int | None) -> str:
        """`shown` changes are listed. `room` is for all but the last section; None leaves nothing out."""
        opening = _with_known_kinds("\n".join([v1.TITLE, "", *map(one_line, self.header.lines())]))
        closing = self._closing(shown)
        sections = list(self._sections(prose, shown))
        text = opening + fit(
            sections, 2**62 if room is None else room - size(opening + closing), self._omission
        )
        return text + closing + _redactions(text)

    def _sections(self, prose: dict[str, Section], shown: int) -> Iterator[Section]:
        for title in v1.SECTIONS[:-1]:
            heading = f"## {title}"
            if title == v1.CHANGED_FILES:
                yield _fixed(heading, "\n".join(filter(None, map(_record, self.changes[:shown]))))
                continue
            body, *more = _PARTS[title]
            further = [
                Section(name, f"#{prose[name].heading}", prose[name].entries)
                for name in more
                if name in prose
            ]
            if body in prose:
                yield Section(body, heading, prose[body].entries)
            elif further:
                first = further.pop(0)
                yield Section(first.name, f"{heading}\n{first.heading}", first.entries)
            else:
                yield _fixed(heading, "")
            yield from further

    def _omission(self, section: Section, missing: Sequence[Entry]) -> str:
        if not section.name:
            return section.whole()
        ref = f"{self.tag}#{section.name}"
        return wording.OMITTED(
            self.contents.language, count=len(missing), total=len(section.entries), ref=ref
        )

    def _closing(self, shown: int) -> str:
        """Ends Critical References, since Changed Files may hold nothing but records."""
        left_out = self.changes[shown:]
        files = tuple(mark for change in self.changes[:shown] for mark in change.files)
        stamp = v1.Stamp(self.handoff_id, files, self.rest(shown) if left_out else "")
        note = ""
        if any(change.record for change in left_out):
            language, ref = self.contents.language, f"{self.tag}#git"
            note = "\n\n" + _STATUS_CUT(language, count=len(left_out), total=len(self.changes), ref=ref)
        return f"{note}\n\n{v1.STAMP_OPENS}{_json(stamp)}{v1.STAMP_CLOSES}"


def _fixed(heading: str, text: str) -> Section:
    """Has no name, and is never cut."""
    return Section("", heading, [Entry([(Rank.CORE, text or v1.NOTHING)])])


def _record(change: Change) -> str:
    return _with_known_kinds(one_line(change.record))


def _json(value: object) -> str:
    """On one line of ASCII, with nothing that would end a comment."""
    text = json.dumps(msgspec.to_builtins(value), separators=(",", ":"))
    return text.replace("<", "\\u003c").replace(">", "\\u003e")


def _with_known_kinds(text: str) -> str:
    """The format names fewer kinds of secret than we tell apart."""
    return _OTHER_KIND.sub(
        lambda found: "<redacted:authorization>" if found[1] == "cookie" else "<redacted:api-token>", text
    )


def _redactions(text: str) -> str:
    counts = "\n".join(f"{kind}: {count}" for kind, count in count_placeholders(text).items())
    return f"\n\n## {v1.REDACTIONS}\n{counts or v1.NOTHING}\n"
