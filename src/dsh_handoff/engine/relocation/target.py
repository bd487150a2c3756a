"""From what a person or a model calls a workspace to its directory."""

import os
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

from dsh_handoff.brief.markdown import one_line
from dsh_handoff.engine.relocation.host import Workspace
from dsh_handoff.errors import BadInput

# Windows' limit for a path, which is the longest.
MAX_TARGET_CHARS = 32_767
_QUOTES = ('""', "''", "``", "“”", "‘’", "「」", "『』")
_MAX_CANDIDATES = 20
_COMPARED_CHARS = 100
_FORMS = "Give an existing directory (absolute, or from ~), a workspace id or a workspace title."


def resolve_target(target: str, workspaces: Sequence[Workspace]) -> Path:
    """With links resolved, so that the user approves the real directory."""
    if len(target) > MAX_TARGET_CHARS:
        raise BadInput(f"The target is longer than {MAX_TARGET_CHARS} characters. {_FORMS}")
    name = target.strip()
    if name[:1] + name[-1:] in _QUOTES:
        name = name[1:-1]
    # pathlib's own methods raise for an unknown user, and for a name that is too long.
    path = os.path.expanduser(name)  # noqa: PTH111
    if Path(path).is_absolute() and os.path.isdir(path):  # noqa: PTH112
        return Path(path).resolve()
    title = name.rstrip("/\\")
    matches = (
        [workspace for workspace in workspaces if workspace.id == name]
        or [workspace for workspace in workspaces if workspace.title in (name, title)]
        or [workspace for workspace in workspaces if workspace.title.casefold() == title.casefold()]
    )
    if len(matches) > 1:
        raise _refusal("Several workspaces have that title. Give the path or the id of one.", matches)
    if not matches:
        alike = sorted(workspaces, key=lambda workspace: -_likeness(Path(title).name, workspace.title))
        raise _refusal(f"The target names no directory and no workspace. {_FORMS}", alike)
    if not Path(matches[0].path).is_dir():
        others = [workspace for workspace in workspaces if workspace not in matches]
        raise _refusal(f"The directory of that workspace, {matches[0].path}, no longer exists.", others)
    return Path(matches[0].path).resolve()


def _likeness(name: str, title: str) -> float:
    return SequenceMatcher(None, name[:_COMPARED_CHARS].casefold(), title.casefold()).ratio()


def _refusal(cause: str, candidates: Sequence[Workspace]) -> BadInput:
    lines = [one_line(f"- {w.title}: {w.path} (id {w.id})") for w in candidates[:_MAX_CANDIDATES]]
    if (more := len(candidates) - len(lines)) > 0:
        lines.append(f"- and {more} more")
    return BadInput("\n".join([f"{cause} Nothing was changed.", *(["Workspaces:"] if lines else []), *lines]))
