"""The SessionStart hook, which several agents set up and call in the same way."""

import re
import shlex
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from dsh_handoff.agents.find import open_log, session_by_id
from dsh_handoff.agents.json_text import edited_json, part
from dsh_handoff.agents.protocol import Commands, Log
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import calls

_OUR_HOOK = "-m dsh_handoff hook"


def answer(event: Mapping[str, Any], ledger_of: Callable[[Log], str]) -> object:
    """What the hook prints, to give the session that `event` names its ledger."""
    if calls.string(event, "agent_id"):
        return None  # A subagent has compacted. The log named is its parent's, whose task is not its own.
    path, session = calls.string(event, "transcript_path"), calls.string(event, "session_id")
    if not (path or session):
        raise BadInput("The hook's input names no session.")
    log = open_log(Path(path)) if path else session_by_id(session)
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": ledger_of(log)}}


def with_hook(text: str, commands: Commands | None) -> str:
    """A JSON settings file with our hook in it, or given None, without."""
    command = shell_line(commands.hook) if commands else None
    return edited_json(text, lambda settings: set_hook(settings, command))


def shell_line(argv: list[str]) -> str:
    return windows_line(argv) if sys.platform == "win32" else shlex.join(argv)


def windows_line(argv: list[str]) -> str:
    """A line for whichever shell the agent uses there: PowerShell, cmd or Git Bash.

    PowerShell takes a line that opens with a quote for a string, so the quote opens inside the program's
    path: `C:/"Program Files/Python/python.exe"`. The other words are ours, and need none.
    """
    program, *words = argv
    if not re.fullmatch(r"[\w.:/-]+", program):
        root, slash, rest = program.partition("/")
        quote = "'" if re.search("[$`]", rest) else '"'
        program = f"{root}{slash}{quote}{rest}{quote}"
    return " ".join([program, *words])


def set_hook(settings: dict[str, Any], command: str | None) -> None:
    """Adds ours last and updates it in place, since an agent may record its trust in a hook by position."""
    hooks = part(settings, "hooks", dict)
    groups = part(hooks, "SessionStart", list)
    ours = [(group, hook) for group in groups for hook in calls.items(group, "hooks") if _is_ours(hook)]
    if command and not ours:
        groups.append({"matcher": "compact", "hooks": [{"type": "command", "command": command}]})
    for group, hook in ours:
        if command:
            hook["command"] = command
        else:
            group["hooks"].remove(hook)
            if not group["hooks"]:
                groups.remove(group)


def _is_ours(hook: Any) -> bool:
    return calls.string(hook, "command").endswith(_OUR_HOOK)
