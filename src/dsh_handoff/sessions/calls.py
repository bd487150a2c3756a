"""Tool calls, in the ways that the agents agree on: arguments, paths, patches and todo lists."""

import ntpath
import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from dsh_handoff.sessions.events import BriefReceived, FileChange, Todo, ToolCalled
from dsh_handoff.sessions.marker import LOAD_TOOL, RECALL_TOOL, marked_handoff
from dsh_handoff.sessions.records import decode_or_none

Arguments = Mapping[str, Any]

PLAN_QUESTION = "Approve this plan and leave plan mode?"

_WINDOWS_ROOT = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_PATCH_HEADER = re.compile(r"^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$", re.MULTILINE)
_SCRIPT_CALL = re.compile(r"\btools\.(\w+)\(")
_PATCH_ACTIONS: dict[str, Literal["created", "edited", "deleted"]] = {
    "Add File": "created",
    "Update File": "edited",
    "Delete File": "deleted",
    "Move to": "created",
}


def parse_arguments(arguments: Any) -> Arguments:
    """A model may send anything. What is no JSON object is kept under `input`, as free-form tools name it."""
    if isinstance(arguments, dict):
        return arguments
    parsed = decode_or_none(arguments, dict[str, Any]) if isinstance(arguments, str) else None
    return {"input": arguments} if parsed is None else parsed


def string(arguments: Any, *keys: str) -> str:
    """The first of the keys that holds text, or nothing."""
    if isinstance(arguments, dict):
        for key in keys:
            if isinstance(value := arguments.get(key), str) and value:
                return value
    return ""


def count(arguments: Any, key: str) -> int | None:
    """A whole number that is not negative. To `isinstance`, `true` would be one too."""
    value = arguments.get(key) if isinstance(arguments, dict) else None
    return value if type(value) is int and value >= 0 else None


def member(arguments: Any, key: str) -> dict[str, Any]:
    value = arguments.get(key) if isinstance(arguments, dict) else None
    return value if isinstance(value, dict) else {}


def items(arguments: Any, key: str) -> list[Any]:
    value = arguments.get(key) if isinstance(arguments, dict) else None
    return value if isinstance(value, list) else []


def readable(arguments: Arguments) -> str:
    """One `name: value` for each leaf. The name stays beside its value, which redaction relies on."""
    return "\n".join(line for name, value in arguments.items() for line in _leaves(name, value))


def _leaves(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(name, inner)
    elif value is not None:
        yield f"{name}: {value}"


def resolve(path: str, cwd: str | None) -> str:
    """By the rules of the system that wrote the log, which need not be this one."""
    if not cwd:
        return path
    rules = ntpath if _WINDOWS_ROOT.match(cwd) else posixpath
    return str(rules.normpath(path if path.startswith(cwd + rules.sep) else rules.join(cwd, path)))


def run_in(command: str, directory: str, root: str | None) -> str:
    """The same line in another directory is another command, with a result of its own."""
    if not command or not root or directory == resolve("", root):
        return command
    inside = directory.startswith((f"{root}/", f"{root}\\"))
    return f"cd {shlex.quote(directory[len(root) + 1 :] if inside else directory)} && {command}"


def patch_changes(patch: str, cwd: str | None) -> tuple[FileChange, ...]:
    """What an `apply_patch` text sets out to do. A move is a deletion and a creation."""
    changes: list[FileChange] = []
    for header, path in _PATCH_HEADER.findall(patch):
        if header == "Move to" and changes:
            changes[-1] = FileChange(changes[-1].path, "deleted")
        changes.append(FileChange(resolve(path.strip(), cwd), _PATCH_ACTIONS[header]))
    return tuple(changes)


def paths(changes: Iterable[FileChange]) -> tuple[str, ...]:
    return tuple(change.path for change in changes)


def todo(text: str, status: str) -> Todo:
    if status == "completed":
        return Todo(text, "completed")
    return Todo(text, "in_progress" if status == "in_progress" else "pending")


def todos(entries: list[Any]) -> tuple[Todo, ...]:
    return tuple(
        todo(text, string(entry, "status")) for entry in entries if (text := string(entry, "content", "step"))
    )


def question_text(question: Any) -> str:
    labels = (o if isinstance(o, str) else string(o, "label") for o in items(question, "options"))
    choices = " / ".join(filter(None, labels))
    text = string(question, "question", "title")
    return f"{text} ({choices})" if choices else text


def approval_question(call: ToolCalled) -> str:
    """What the user was asked about a call, for the words that they typed with their answer."""
    subject = call.command or ", ".join(call.targets)
    return f"Allow {call.name}: {subject}?" if subject else f"Allow {call.name}?"


def tools_in_script(script: str) -> set[str]:
    """The tools that a model's JavaScript calls, as in `await tools.apply_patch(…)`."""
    return set(_SCRIPT_CALL.findall(script))


def is_recall(tool: str) -> bool:
    """Whether a tool gives back earlier sessions. Each agent puts its own prefix on an MCP tool's name."""
    return tool.endswith((RECALL_TOOL, LOAD_TOOL))


def script_name(runner: str, script: str) -> str:
    """The name for a call that runs a script. One that only recalls is named as recall is."""
    called = tools_in_script(script)
    return RECALL_TOOL if called and all(map(is_recall, called)) else runner


def loaded_handoff(tool: str, result: str) -> list[BriefReceived]:
    """Our MCP tool brings a brief in as a result. The same marker in any other result is only text."""
    handoff_id = marked_handoff(result) if tool.endswith(LOAD_TOOL) else None
    return [BriefReceived(handoff_id)] if handoff_id else []
