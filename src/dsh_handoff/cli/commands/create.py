from pathlib import Path
from typing import TYPE_CHECKING

import click

from dsh_handoff.agents import registry
from dsh_handoff.cli import output

if TYPE_CHECKING:
    from dsh_handoff.agents.protocol import Log
    from dsh_handoff.pipeline.from_log import Created


@click.command()
@click.argument("session", metavar="[SESSION|LOGFILE]", required=False)
@click.option("--to", type=click.Choice(list(registry.TITLES)), help="Continue the work in this agent.")
@click.option("--pick", is_flag=True, help="Choose from a list of this directory's sessions.")
@click.option("--focus", default="", metavar="TEXT", help="What the next session should concentrate on.")
@click.option("--max-tokens", type=click.IntRange(min=1000), metavar="N", help="The brief's budget.")
@click.option("--language", type=click.Choice(["auto", "en", "zh"]), help="Of the brief's fixed text.")
@output.json_option
def command(
    session: str | None,
    to: str | None,
    pick: bool,
    focus: str,
    max_tokens: int | None,
    language: str | None,
    as_json: bool,
) -> None:
    """Write a brief and a transcript from a session's log.

    Needs no model and no running agent. SESSION is an id from `dsh-handoff sessions`, or a part of one.
    Without it, this directory's newest session is taken. The files go to .dsh/handoffs/ here.
    """
    output.start_loading_scanner()
    from dsh_handoff.cli import launch
    from dsh_handoff.config import parse_config
    from dsh_handoff.pipeline.from_log import create
    from dsh_handoff.store.store import Store

    chosen = {"briefMaxTokens": max_tokens, "language": language}
    config = parse_config({key: value for key, value in chosen.items() if value is not None})
    target = registry.agent_named(to) if to else None
    program = launch.find_agent(target.program) if target and target.program else None
    offered = target is not None and program is None
    log = _chosen_session(session, pick)
    which = "" if session or pick else ", the newest in this directory"
    output.say(f"Reading {registry.title_of(log.info.agent)} session {log.info.id}{which}.", err=True)
    with output.progress(log.size) as on_read:
        created = create(
            Store.default(), config, log, Path.cwd(), focus=focus, offer_to_dsh=offered, on_read=on_read
        )
    _report_losses(created)
    if as_json:
        output.say_json(created)
    else:
        output.say(f"Brief:      {output.short_path(created.handoff_path)}")
        transcript = created.transcript_path
        output.say(f"Transcript: {output.short_path(transcript) if transcript else 'could not be written'}")
    if offered:
        output.say(
            "The plugin opens it as a session in this directory, now or when DSH next starts.", err=True
        )
    elif target and program:
        launch.start_agent(target, program, created, log.restriction())


def _chosen_session(session: str | None, pick: bool) -> "Log":
    from dsh_handoff.agents.find import find_session, newest_session

    if not pick:
        return newest_session(Path.cwd(), output.warn) if session is None else find_session(session)
    if session is not None:
        raise click.UsageError("Give a session or --pick, not both.")
    from dsh_handoff.cli.picking import pick_session

    return pick_session(Path.cwd())


def _report_losses(created: "Created") -> None:
    for loss in created.losses:
        output.warn(f"left out line {loss.line}: {loss.cause}." if loss.line else f"left out {loss.cause}.")
    if more := created.unreadable - len(created.losses):
        output.warn(f"left out {more} more records.")
