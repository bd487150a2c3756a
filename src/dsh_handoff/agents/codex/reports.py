"""Codex's own report of a command or a patch that has ended, as a call and its result."""

import shlex
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from dsh_handoff.agents.codex import scripts
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.events import FileChange, ToolCalled, ToolReturned

SHELL_PATCH = lazy_pattern(r"\s*apply_?patch\b")
_DRIVE = lazy_pattern(r"/(?=[A-Za-z]:)")  # The slash in file:///C:/work


def command_line(command: Any) -> str:
    """The script alone, where the command is a shell that is given one."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    words = [str(word) for word in command]
    if words and SHELL_PATCH.match(words[0]):
        return "\n".join(words)
    return words[-1] if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command", "/c") else shlex.join(words)


def command_report(call_id: str, item: dict[str, Any], root: str | None) -> tuple[ToolCalled, ToolReturned]:
    command = command_line(item.get("command"))
    directory = calls.resolve(_path_in(calls.string(item, "cwd")), root)
    exit_code = calls.count(item, "exit_code")  # Codex writes -1 when the command did not run.
    return (
        ToolCalled(
            call_id,
            "exec_command",
            f"cmd: {command}",
            command=calls.run_in(command, directory, root) or None,
            reads=scripts.read_by(command, directory),
        ),
        ToolReturned(
            call_id,
            calls.string(item, "aggregated_output", "stdout"),
            failed=exit_code is None,
            exit_code=exit_code,
            refused=item.get("status") == "declined",
        ),
    )


def patch_report(call_id: str, item: dict[str, Any], cwd: str | None) -> tuple[ToolCalled, ToolReturned]:
    changes, diffs = [], []
    for name, change in calls.member(item, "changes").items():
        path, kind = calls.resolve(name, cwd), calls.string(change, "type")
        diffs.append(f"{name}\n{calls.string(change, 'unified_diff', 'content')}")
        if moved_to := calls.string(change, "move_path"):
            changes += [FileChange(path, "deleted"), FileChange(calls.resolve(moved_to, cwd), "created")]
        else:
            changes.append(
                FileChange(path, "created" if kind == "add" else "deleted" if kind == "delete" else "edited")
            )
    call = ToolCalled(call_id, "apply_patch", "\n".join(diffs), targets=calls.paths(changes))
    result = ToolReturned(call_id, calls.string(item, "stdout", "stderr"))
    if item.get("success", item.get("status") == "completed"):
        return call, replace(result, changed=tuple(changes))
    return call, replace(
        result, failed=True, refused=item.get("status") == "declined", unchanged=call.targets
    )


def _path_in(location: str) -> str:
    """A path, given as it is or as a `file://` URL."""
    if not location.startswith("file://"):
        return location
    path = unquote(location.removeprefix("file://"))
    return path[1:] if _DRIVE.match(path) else path
