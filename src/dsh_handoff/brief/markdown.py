"""Putting other people's text into Markdown so that it stays text."""

import re

from dsh_handoff.patterns import lazy_pattern

_BACKTICKS = lazy_pattern(r"`+")
_FENCED = lazy_pattern(r"^(`{3,})\w*\n(.*?)\n\1$", re.MULTILINE | re.DOTALL)
_LINE_BREAK = lazy_pattern(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
# A line that would open a heading, a code block or an HTML block, even inside a list or a quote.
_STRUCTURE = lazy_pattern(r"(?:^|\r)[ \t>*+\-\d.)]{0,20}(?:#|```|~~~|<|[=-]+[ \t\r]*$)", re.MULTILINE)

_LONGEST_LINE_BYTES = 16_000
LINE_PART_CHARS = 3900
_BROKEN_LINE = "\n↪ "


def _longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text))) if "`" in text else 0


def fenced(text: str, label: str = "") -> str:
    fence = "`" * (_longest_backticks(text) + 1) if "```" in text else "```"
    return f"{fence}{label}\n{text}\n{fence}"


def unfenced(text: str) -> str:
    """Returns what is inside the first fence that `fenced` made, or else the whole text."""
    found = _FENCED.search(text)
    return found[2] if found else text


def one_line(text: str) -> str:
    return _LINE_BREAK.sub("⏎", text)


def code(text: str) -> str:
    text = one_line(text)
    ticks = "`" * (_longest_backticks(text) + 1)
    return f"`{text}`" if ticks == "`" else f"{ticks} {text} {ticks}"


def with_short_lines(text: str) -> str:
    """Breaks each line that some agents could not read. What goes on is marked, so it opens no structure."""
    return "\n".join(_BROKEN_LINE.join(_line_parts(line)) for line in text.split("\n"))


def _line_parts(line: str) -> list[str]:
    if len(line.encode()) <= _LONGEST_LINE_BYTES:
        return [line]
    return [line[start : start + LINE_PART_CHARS] for start in range(0, len(line), LINE_PART_CHARS)]


def paragraph(text: str) -> str:
    return fenced(text, "text") if _STRUCTURE.search(text) else text


def quoted(text: str) -> str:
    """A block quote whose every line is marked, and can open no heading, code or HTML."""
    lines = (f"\\{line.lstrip()}" if _STRUCTURE.match(line) else line for line in _LINE_BREAK.split(text))
    return "\n".join(f"> {line}" for line in lines)


def item(bullet: str, text: str) -> str:
    """A list item that holds the text unchanged."""
    if _LINE_BREAK.search(text) or _STRUCTURE.search(text):
        return f"{bullet}\n{fenced(text, 'text')}"
    return f"{bullet} {text}"
