from pathlib import Path

import click

from dsh_handoff.agents import registry
from dsh_handoff.cli import output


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
    output.start_loading_scanner()
    from dsh_handoff.cli.overview import recent_sessions

    sessions = recent_sessions(Path.cwd(), agent, limit)
    if as_json:
        output.say_json(sessions)
    elif not sessions:
        output.say(
            "No sessions were found. `dsh-handoff create LOGFILE` reads a log from anywhere.", err=True
        )
    else:
        rows = (
            (
                session.short_id,
                session.agent,
                output.age(session.modified_at.timestamp()),
                output.size(session.bytes),
                f"{session.pressure} {session.context_tokens / 1000:.0f}k",
                "." if session.here else Path(session.cwd or "?").name[:20],
                session.title,
            )
            for session in sessions
        )
        output.say_table(("SESSION", "AGENT", "AGE", "SIZE", "PRESSURE", "DIRECTORY", "TITLE"), rows)
