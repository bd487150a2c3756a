"""The JavaScript file through which an agent that has no command hooks calls ours."""

import json
from pathlib import Path

_PLACEHOLDER = "['the hook']"


def script_text(template: Path, hook: list[str] | None) -> str:
    """The file that runs `hook`; given None, nothing, which deletes the file."""
    return template.read_text("utf-8").replace(_PLACEHOLDER, json.dumps(hook)) if hook else ""
