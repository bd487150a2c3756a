from pathlib import Path

import click

from dsh_handoff.agents import registry
from dsh_handoff.cli import output

_PROBLEMS_SHOWN = 3


@click.command()
@click.option(
    "-n", "--limit", type=click.IntRange(min=1), default=20, metavar="N", help="At most N sessions."
)
@click.option("--agent", type=click.Choice(list(registry.TITLES)), help="Only this agent's.")
@output.json_option
def command(limit: int, agent: str | None, as_json: bool) -> None:
    """List recent sessions of every agent.

    This directory's come first. PRESSURE says how much a session needs a handoff: low, watch, recommended
    or urgent.
    """
    from dsh_handoff.cli.overview import HEADINGS, recent_sessions

    problems: list[str] = []
    sessions = recent_sessions(Path.cwd(), agent, limit, problems.append)
    if as_json:
        output.say_json(sessions)
    elif not sessions:
        output.say(
            "No sessions were found. `dsh-handoff create LOGFILE` reads a log from anywhere.", err=True
        )
    else:
        output.say_table(HEADINGS, (session.row() for session in sessions))
    for problem in problems[:_PROBLEMS_SHOWN]:
        output.warn(problem)
    if more := problems[_PROBLEMS_SHOWN:]:
        output.warn(f"{len(more)} more sessions cannot be read.")
