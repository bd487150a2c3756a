"""From what a person or a model calls a workspace to its directory."""

import os
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path

from dsh_handoff.brief.markdown import one_line
from dsh_handoff.engine.relocation.host import Workspace
from dsh_handoff.errors import BadInput
from dsh_handoff.phrase import Phrase, lines

# Windows' limit for a path, which is the longest.
MAX_TARGET_CHARS = 32_767
_QUOTES = ('""', "''", "``", "“”", "‘’", "「」", "『』")
# ".", "../B" or ".\\B". A bare name is a workspace's.
_RELATIVE = re.compile(r"\.\.?(?:[/\\]|$)")
_MAX_CANDIDATES = 20
_COMPARED_CHARS = 100
_FORMS = Phrase(
    "Give an existing directory (absolute, or from ~, . or ..), a workspace id or a workspace title.",
    "请给出已存在的目录（绝对路径，或从 ~、. 或 .. 开始）、工作区 id 或工作区名称。",
)
_TOO_LONG = Phrase(
    "The target is longer than {count} characters. {forms}", "目标超过了 {count} 个字符。{forms}"
)
_NOT_FOUND = Phrase(
    "The target names no directory and no workspace. {forms}", "找不到这个目录或工作区。{forms}"
)
_AMBIGUOUS = Phrase(
    "Several workspaces have that title. Give the path or the id of one.",
    "有多个工作区叫这个名称。请给出其中一个的路径或 id。",
)
_GONE = Phrase(
    "The directory of that workspace, {path}, no longer exists.", "该工作区的目录 {path} 已不存在。"
)
_UNCHANGED = Phrase("{cause} Nothing was changed.", "{cause}没有任何改动。")
_MORE = Phrase("- and {count} more", "- 另有 {count} 个")


def resolve_target(target: str, workspaces: Sequence[Workspace], base: str | None = None) -> Path:
    """The directory, with links resolved so that the user approves the real one. `..` starts at `base`."""
    if len(target) > MAX_TARGET_CHARS:
        raise BadInput(*_TOO_LONG.filled(count=MAX_TARGET_CHARS, forms=_FORMS))
    name = target.strip()
    if name[:1] + name[-1:] in _QUOTES:
        name = name[1:-1]
    # pathlib's own methods raise for an unknown user, and for a name that is too long.
    path = os.path.expanduser(name)  # noqa: PTH111
    if base and _RELATIVE.match(name):
        path = os.path.join(base, name)  # noqa: PTH118
    if Path(path).is_absolute() and os.path.isdir(path):  # noqa: PTH112
        return Path(path).resolve()
    title = name.rstrip("/\\")
    matches = (
        [workspace for workspace in workspaces if workspace.id == name]
        or [workspace for workspace in workspaces if workspace.title in (name, title)]
        or [workspace for workspace in workspaces if workspace.title.casefold() == title.casefold()]
    )
    if len(matches) > 1:
        raise _refusal(_AMBIGUOUS, matches)
    if not matches:
        alike = sorted(workspaces, key=lambda workspace: -_likeness(Path(title).name, workspace.title))
        raise _refusal(_NOT_FOUND.filled(forms=_FORMS), alike)
    if not Path(matches[0].path).is_dir():
        others = [workspace for workspace in workspaces if workspace not in matches]
        raise _refusal(_GONE.filled(path=matches[0].path), others)
    return Path(matches[0].path).resolve()


def _likeness(name: str, title: str) -> float:
    return SequenceMatcher(None, name[:_COMPARED_CHARS].casefold(), title.casefold()).ratio()


def _refusal(cause: Phrase, candidates: Sequence[Workspace]) -> BadInput:
    rows = [one_line(f"- {w.title}: {w.path} (id {w.id})") for w in candidates[:_MAX_CANDIDATES]]
    listed = [Phrase("Workspaces:", "工作区："), *(Phrase(row, row) for row in rows)] if rows else []
    if (more := len(candidates) - len(rows)) > 0:
        listed.append(_MORE.filled(count=more))
    return BadInput(*lines([_UNCHANGED.filled(cause=cause), *listed]))
