"""The part of a brief that a model writes, and its plain-text form for side requests and editing."""

import textwrap
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import fields

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.phrase import Language, Phrase


class Narrative(Struct, frozen=True, kw_only=True, rename="camel"):
    summary: str = ""
    next_prompt: str = ""
    goal: str = ""
    reason: str = ""
    completed: tuple[str, ...] = ()
    remaining: tuple[str, ...] = ()
    decisions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    verification: tuple[str, ...] = ()


HEADINGS = {
    "goal": Phrase("Goal", "目标"),
    "summary": Phrase("State", "现状"),
    "completed": Phrase("Done", "已完成"),
    "remaining": Phrase("Remaining", "待办"),
    "decisions": Phrase("Decisions", "决策"),
    "warnings": Phrase("Dead ends", "失败的尝试"),
    "files": Phrase("Key files", "关键文件"),
    "verification": Phrase("Verification", "验证"),
    "reason": Phrase("Why now", "交接原因"),
    "next_prompt": Phrase("Next step", "下一步"),
}
# What models and people write in place of the heading that they were given.
_OTHER_HEADINGS = {
    "goal": ("goals", "objective", "任务目标"),
    "summary": ("summary", "status", "current state", "current status", "当前状态", "状态", "摘要"),
    "completed": ("completed", "work done", "已完成的工作"),
    "remaining": ("remaining work", "to do", "todo", "todos", "待办事项", "剩余工作"),
    "decisions": ("decision", "key decisions", "决定", "关键决策"),
    "warnings": ("dead end", "failed attempts", "失败尝试"),
    "files": ("files", "key file", "文件"),
    "verification": ("verified", "验证结果"),
    "next_prompt": ("next", "next steps", "next action", "后续步骤", "下一步计划"),
}
_FIELD_BY_HEADING = {
    name.lower(): field
    for field, names in HEADINGS.items()
    for name in (*names, *_OTHER_HEADINGS.get(field, ()))
}
_WORD = lazy_pattern(r"[^\W\d_]+")
_BOLD_LINE = lazy_pattern(r"\*\*[^*]+\*\*[:：]?\s*")  # **Next step:**
_BULLET = lazy_pattern(r" *(?:[-*+]|\d+[.)])[ \t]?")
_LINE_END = lazy_pattern(r"\r\n?|\n")
_BELOW_ANY_HEADING = 7


class _Block(NamedTuple):
    """A heading, a paragraph or an item of an outermost list, with the code and quotes that follow it."""

    kind: str  # markdown-it's name for it.
    lines: list[str]
    title: str = ""  # Of a heading, or of a paragraph that opens with a bold line.
    depth: int = _BELOW_ANY_HEADING


def narrative_text(narrative: Narrative, language: Language) -> str:
    """Writes the Markdown that `parse_narrative` reads."""
    sections = []
    for field, heading in HEADINGS.items():
        if value := getattr(narrative, field):
            body = value if isinstance(value, str) else "\n".join(map(_list_item, value))
            sections.append(f"## {heading(language)}\n{body}")
    return "\n\n".join(sections)


def parse_narrative(text: str) -> Narrative:
    """Reads Markdown. What stands under no known heading goes to the state, so that nothing is dropped."""
    sections: dict[str, list[_Block]] = defaultdict(list)
    field, depth = "summary", 0
    for block in _blocks(text):
        named = _FIELD_BY_HEADING.get(" ".join(_WORD.findall(block.title.lower())))
        if named:
            field, depth = named, block.depth
            sections[field].append(_Block("paragraph_open", block.lines[1:]))
            continue
        if block.kind == "heading_open" and block.depth <= depth:
            field = "summary"
        sections[field].append(block)
    return Narrative(**{field: _value(field, blocks) for field, blocks in sections.items()})


def narrative_fields(arguments: Mapping[str, object]) -> dict[str, Any]:
    """Takes what there is of a narrative from a tool call's arguments, which nothing has checked."""
    found: dict[str, Any] = {}
    for field in fields(Narrative):
        given = arguments.get(field.encode_name) or arguments.get(field.name)
        listed = given if isinstance(given, list) else [given]
        if texts := tuple(text.strip() for text in listed if isinstance(text, str) and text.strip()):
            found[field.name] = "\n".join(texts) if field.type is str else texts
    return found


def _list_item(entry: str) -> str:
    return "- " + textwrap.indent(entry, "  ").lstrip()


def _blocks(text: str) -> list[_Block]:
    """Cuts the text into blocks, which hold every line of it as it was written."""
    from markdown_it import MarkdownIt  # Most commands never read a narrative.

    lines = _LINE_END.split(text.removeprefix("\ufeff"))
    tokens = MarkdownIt("commonmark", {"html": False}).disable("inline").parse("\n".join(lines))
    if [(token.type, token.info) for token in tokens] in ([("fence", "markdown")], [("fence", "md")]):
        return _blocks(tokens[0].content)
    starts = {0: _Block("paragraph_open", [])}
    for token, inner in pairwise(tokens):
        if token.map is None or token.level > (token.type == "list_item_open"):
            continue
        first, after = token.map
        if token.type == "heading_open":
            if token.markup in ("=", "-"):  # Underlined: made one line, as other headings are.
                lines[first:after] = [" ".join(inner.content.split()), *[""] * (after - first - 1)]
            starts[first] = _Block(token.type, [], inner.content, int(token.tag[1]))
        elif token.type == "paragraph_open":
            starts[first] = _Block(token.type, [], lines[first] if _BOLD_LINE.fullmatch(lines[first]) else "")
        elif token.type == "list_item_open":
            starts[first] = _Block(token.type, [])
    return [starts[start]._replace(lines=lines[start:end]) for start, end in pairwise([*starts, len(lines)])]


def _value(field: str, blocks: list[_Block]) -> Any:
    if isinstance(getattr(Narrative(), field), str):
        return "\n".join(line for block in blocks for line in block.lines).strip()
    return tuple(filter(None, map(_entry, blocks)))


def _entry(block: _Block) -> str:
    """The block's text without its own bullet. A list inside it stays a list."""
    first, *rest = block.lines or [""]
    if block.kind == "heading_open":
        first = block.title
    elif block.kind == "list_item_open" and (bullet := _BULLET.match(first)):
        width = bullet.end()
        first, rest = first[width:], [line[:width].lstrip(" ") + line[width:] for line in rest]
    return "\n".join([first, *rest]).strip()
