"""Starting another agent on a brief, with no shell in between."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from dsh_handoff.agents.protocol import TOLD_TO_ASK, Agent, Limits, Restriction
from dsh_handoff.cli import output
from dsh_handoff.cli.reading_limits import reading_advice
from dsh_handoff.errors import HandoffError
from dsh_handoff.pipeline.from_log import Created
from dsh_handoff.sessions.marker import TAKING_OVER, marker

# npm installs a batch file on Windows, and cmd.exe reads these as its own even inside an argument.
_UNSAFE_IN_BATCH = re.compile(r'[%!"&|<>^\r\n]')


def find_agent(name: str) -> str:
    path = shutil.which(name)
    # Windows looks in the current directory first, where a cloned repository may have put anything.
    if path is None or not Path(path).is_absolute():
        raise HandoffError(f"`{name}` is not on PATH. Install it, or leave out --to and give it the brief.")
    return path


def first_prompt(created: Created, limits: Limits, restriction: Restriction) -> str:
    """The brief stays in its file, since a command line has a size limit and other users can read it."""
    path = output.short_path(created.handoff_path)
    advice = reading_advice(created.handoff_path.read_bytes().decode(), limits)
    asking = "" if restriction.asks == "never" else f"{TOLD_TO_ASK[restriction.asks]} "
    return (
        f"{marker(created.id)} {TAKING_OVER} {asking}{advice}"
        f"Read the whole of this brief first, then continue the work: {path}"
    )


def start_agent(agent: Agent, program: str, created: Created, restriction: Restriction) -> NoReturn:
    """Replaces this process with the agent, which starts on the brief, no freer than `restriction`."""
    prompt = first_prompt(created, agent.limits, restriction)
    argv = [program, *agent.launch_arguments(prompt, restriction)]
    environment = os.environ | agent.launch_environment(restriction)
    if restriction.forbids_changes:
        mode = "read-only" if restriction.read_only else "in plan mode"
        output.say(
            f"The session was {mode}, so its successor starts without leave to change files.", err=True
        )
    elif restriction.asks != "never":
        what = "any change" if restriction.asks == "always" else "it goes beyond the workspace"
        output.say(f"The session did not have full access, so its successor asks before {what}.", err=True)
    sys.stdout.flush()
    if sys.platform != "win32":
        os.execve(program, argv, environment)
    else:
        if Path(program).suffix.lower() != ".exe" and any(map(_UNSAFE_IN_BATCH.search, argv[1:])):
            raise HandoffError(f"The brief is written. Start {program} yourself, with this prompt:\n{prompt}")
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C is the agent's.
        sys.exit(subprocess.call(argv, env=environment))
