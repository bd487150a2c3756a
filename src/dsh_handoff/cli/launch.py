"""Starting another agent on a brief, with no shell in between."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from dsh_handoff.errors import HandoffError
from dsh_handoff.sessions.marker import marker

# npm installs a batch file on Windows, and cmd.exe reads these as its own even inside an argument.
_UNSAFE_IN_BATCH = re.compile(r'[%!"&|<>^\r\n]')


def find_agent(name: str) -> str:
    path = shutil.which(name)
    # Windows looks in the current directory first, where a cloned repository may have put anything.
    if path is None or not Path(path).is_absolute():
        raise HandoffError(f"`{name}` is not on PATH. Install it, or leave out --to and give it the brief.")
    return path


def first_prompt(handoff_id: str, brief_path: str) -> str:
    """The brief stays in its file, since a command line has a size limit and other users can read it."""
    return (
        f"{marker(handoff_id)} You are taking over from an earlier session. "
        f"Read the whole of this brief first, then continue the work: {brief_path}"
    )


def start_agent(program: str, arguments: list[str], prompt: str) -> NoReturn:
    """Replaces this process with the agent. `prompt` is among the `arguments`."""
    sys.stdout.flush()
    if sys.platform != "win32":
        os.execv(program, [program, *arguments])
    else:
        if Path(program).suffix.lower() != ".exe" and _UNSAFE_IN_BATCH.search(prompt):
            raise HandoffError(f"The brief is written. Start {program} yourself, with this prompt:\n{prompt}")
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the agent's.
        sys.exit(subprocess.call([program, *arguments]))
