"""Telling a prompt that a template expanded to from a typed one, for agents that log only the expansion.

A prompt is held against the templates that the agent has now. Where one fits, the user's words are its
command and arguments.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions.events import Event, Injected
from dsh_handoff.sessions.records import typed

# A template with no longer run of fixed text could fit what somebody typed by chance.
_LEAST_FIXED_CHARS = 20
_MAX_TEMPLATE_BYTES = 1 << 20
_FRONT_MATTER = lazy_pattern(r"\A---\n.*?\n---(?:\n|\Z)", re.DOTALL)
# $1, $@, $ARGUMENTS or ${1:-all}; or !`git diff`, which stands for that command's output.
_GAP = lazy_pattern(r"(\$(?:ARGUMENTS|@|\d+|\{(?:ARGUMENTS|@|\d+)[^}\n]{0,500}\})|!`[^`]+`)")


class Template(NamedTuple):
    command: str
    text: str

    def arguments_in(self, prompt: str) -> list[str] | None:
        """What stands in the gaps for arguments, and after the end. None if the prompt is no expansion."""
        first, *rest = _GAP.split(self.text.strip())
        gaps, pieces = rest[::2], [piece.strip() for piece in rest[1::2]]
        if max(map(len, [first, *pieces])) < _LEAST_FIXED_CHARS or not prompt.startswith(first.strip()):
            return None
        position, arguments, open_gaps = len(first.strip()), [], []
        for gap, piece in zip(gaps, pieces, strict=True):
            open_gaps.append(gap)
            if piece:  # Gaps with nothing between them cannot be told apart.
                if (end := prompt.find(piece, position)) < 0:
                    return None
                arguments.append(_argument(prompt[position:end], open_gaps))
                position, open_gaps = end + len(piece), []
        arguments.append(_argument(prompt[position:], open_gaps))
        return list(dict.fromkeys(filter(None, arguments)))


def templates_in(folder: Path, pattern: str) -> Iterator[Template]:
    """Each is named by its path from the folder."""
    for path in sorted(folder.glob(pattern)):
        with suppress(OSError, ValueError):
            if path.is_file() and path.stat().st_size <= _MAX_TEMPLATE_BYTES:
                name = path.relative_to(folder).with_suffix("").as_posix()
                yield Template(name, _FRONT_MATTER.sub("", path.read_text("utf-8-sig")))


def prompt_events(prompt: str, templates: Iterable[Template]) -> list[Event]:
    for template in sorted(templates, key=lambda template: -len(template.text)):
        if (arguments := template.arguments_in(prompt.strip())) is not None:
            return expanded(template.command, arguments, prompt)
    return typed(prompt)


def expanded(command: str, arguments: Iterable[str], prompt: str) -> list[Event]:
    """The command as it was typed. What it expanded to stays in the transcript."""
    return [*typed(" ".join([f"/{command}", *arguments]).rstrip()), Injected(f"/{command}", prompt)]


def _argument(text: str, gaps: list[str]) -> str:
    is_output = gaps and all(gap.startswith("!") for gap in gaps)
    is_default = any(gap.endswith(f":-{text.strip()}}}") for gap in gaps)
    return "" if is_output or is_default else text.strip()
