"""Where pi keeps its settings and its prompt templates."""

import os
from collections.abc import Iterator
from pathlib import Path

from dsh_handoff.agents.templates import Template, templates_in


def home() -> Path:
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser()


def templates_for(directory: str | None) -> Iterator[Template]:
    for folder in (home(), *([Path(directory, ".pi")] if directory else [])):
        yield from templates_in(folder / "prompts", "*.md")
