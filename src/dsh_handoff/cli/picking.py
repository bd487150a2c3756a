"""`create --pick`: choosing among this directory's sessions."""

import sys
from pathlib import Path

import click

from dsh_handoff.agents.find import session_by_id
from dsh_handoff.agents.protocol import Log
from dsh_handoff.cli import output
from dsh_handoff.cli.overview import recent_sessions
from dsh_handoff.errors import BadInput

_OFFERED = 20


def pick_session(directory: Path) -> Log:
    """Asks on stderr, so that stdout holds only the command's result."""
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        raise BadInput("--pick needs a terminal. Name a session instead; `dsh-handoff sessions` lists them.")
    sessions = [
        session for session in recent_sessions(directory, None, _OFFERED, output.warn) if session.here
    ]
    if not sessions:
        raise BadInput(f"No session has worked in {directory}. `dsh-handoff sessions` lists all others.")
    rows = (
        (str(number), session.agent, output.age(session.modified_at.timestamp()), session.title)
        for number, session in enumerate(sessions, 1)
    )
    output.say_table(("#", "AGENT", "AGE", "TITLE"), rows, err=True)
    number = click.prompt("Hand off which", type=click.IntRange(1, len(sessions)), default=1, err=True)
    return session_by_id(sessions[number - 1].id)
