"""Reading a document that people and their editors have had their hands on. No line of prose is dropped."""

import re
from dataclasses import dataclass
from datetime import datetime

import msgspec

from dsh_handoff.brief.budget import size
from dsh_handoff.brief.snapshot import format as v1
from dsh_handoff.errors import BadInput
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.phrase import Phrase

_TITLES = {title.lower(): title for title in v1.SECTIONS}
_FIELDS = {label.lower(): field for field, label in v1.LABELS.items()}
_CONFLICT = lazy_pattern(f"^{v1.CONFLICT_MARKER}", re.MULTILINE)
_VERSION = lazy_pattern(r"dsh-handoff/v?[\d.]{1,8}")
_COMMIT = lazy_pattern(r"[0-9a-f]{7,64}")
_RECORD = lazy_pattern(r"(?:[-*] )?`?([ MTADRCU?]?[ MTADRCU?]) +(\S.*?)`?")


@dataclass(frozen=True)
class Snapshot:
    header: v1.Header
    opening: str  # Whatever else stands before the first section.
    sections: dict[str, str]  # A section of another name stays inside the one that it follows.
    stamp: v1.Stamp | None

    @property
    def head(self) -> str | None:
        """Fit to be given to Git."""
        head = self.header.head
        return head if head and _COMMIT.fullmatch(head) else None

    @property
    def generated_at(self) -> float | None:
        try:
            return datetime.fromisoformat(self.header.generated or "").timestamp()
        except (ValueError, OverflowError, OSError):
            return None

    def changed_paths(self) -> list[str] | None:
        """None if the section is missing."""
        if v1.CHANGED_FILES not in self.sections:
            return None
        paths: list[str] = []
        for line in self.sections[v1.CHANGED_FILES].partition("\n#")[0].split("\n"):
            if record := _RECORD.fullmatch(line):
                paths += record[2].split(" <- ", 1 if {"R", "C"} & set(record[1]) else 0)
        return paths

    def text(self) -> str:
        """In the format's order and spelling, less the stamp and the empty sections."""
        bodies = ((title, self.sections.get(title, "")) for title in v1.SECTIONS)
        sections = (f"## {title}\n{body}" for title, body in bodies if body.lower() not in ("", v1.NOTHING))
        return "\n\n".join(filter(None, [v1.TITLE, "\n".join(self.header.lines()), self.opening, *sections]))


def largest_file(max_bytes: int) -> int:
    """A checkout with CRLF and a BOM must not push a document over its limit."""
    return 2 * max_bytes + 3


def too_large(name: str, max_bytes: int) -> BadInput:
    return BadInput(
        f"{name} is larger than maxDocumentBytes ({max_bytes}). Shorten it, or raise that setting.",
        f"{name} 超过了 maxDocumentBytes（{max_bytes}）。请缩短它，或调高该设置。",
    )


def read_snapshot(data: bytes, name: str, max_bytes: int) -> Snapshot:
    text = _decoded(data, name)
    if size(text) > max_bytes:
        raise too_large(name, max_bytes)
    if conflict := _CONFLICT.search(text):
        line_number = text.count("\n", 0, conflict.start()) + 1
        raise BadInput(
            f"{name} has a merge conflict marker on line {line_number}. Resolve it, then load again.",
            f"{name} 第 {line_number} 行有合并冲突标记。请解决后重新加载。",
        )
    snapshot = _parsed(text)
    version = snapshot.header.format
    if version not in (None, v1.FORMAT):
        is_named = _VERSION.fullmatch(version or "")
        named = (
            Phrase(f"the format {version}", f" {version}")
            if is_named
            else Phrase("an unknown format", "未知的")
        )
        raise BadInput(
            f"{name} has {named.en}, and this dsh-handoff reads {v1.FORMAT}. "
            "Check its Format line, or upgrade.",
            f"{name} 的格式是{named.zh}，而这个 dsh-handoff 只能读取 {v1.FORMAT}。"
            "请检查其中的 Format 行，或升级。",
        )
    if not snapshot.opening and not any(snapshot.sections.values()):
        raise BadInput(
            f"{name} holds no notes. Run /handoff save in the session that has the work.",
            f"{name} 中没有笔记。请在做这项工作的会话中运行 /handoff save。",
        )
    return snapshot


def _decoded(data: bytes, name: str) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise BadInput(
            f"{name} is not UTF-8 text. Save it as UTF-8, then load again.",
            f"{name} 不是 UTF-8 文本。请另存为 UTF-8 后重新加载。",
        )
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _parsed(text: str) -> Snapshot:
    fields: dict[str, str] = {}
    bodies: dict[str, list[str]] = {"": []}
    title, stamp = "", None
    for line in map(str.rstrip, text.split("\n")):
        if line.startswith("##") and (known := _TITLES.get(_name(line[2:]))):
            title = known
            bodies.setdefault(title, [])
        elif line.startswith(v1.STAMP_OPENS) and line.endswith(v1.STAMP_CLOSES):
            stamp = _stamp(line) or stamp
        elif not title and (field := _header_field(line)) and field[0] not in fields:
            fields[field[0]] = field[1]
        elif title or _name(line) != v1.TITLE.lower():
            bodies[title].append(line)
    sections = {title: "\n".join(lines).strip("\n") for title, lines in bodies.items()}
    return Snapshot(v1.Header(**fields), sections.pop(""), sections, stamp)


def _name(text: str) -> str:
    return " ".join(text.lower().replace("&", "and").split()).strip("*_:： ")


def _header_field(line: str) -> tuple[str, str] | None:
    label, *value_given = re.split("[:：]", line, maxsplit=1)
    field = _FIELDS.get(_name(label.lstrip("- "))) if value_given else None
    if field is None:
        return None
    value = value_given[0].strip().strip("*` ")
    return field, value.lower() if field in ("format", "head", "digest") else value


def _stamp(line: str) -> v1.Stamp | None:
    try:
        return msgspec.json.decode(line[len(v1.STAMP_OPENS) : -len(v1.STAMP_CLOSES)], type=v1.Stamp)
    except (msgspec.DecodeError, RecursionError):
        return None  # The document loads as one without, and says which files it cannot vouch for.
