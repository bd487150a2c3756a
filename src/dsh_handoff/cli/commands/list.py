from pathlib import Path

import click

from dsh_handoff.cli import output


@click.command()
@output.all_option
@output.json_option
def command(everywhere: bool, as_json: bool) -> None:
    """List this directory's handoffs, newest first."""
    from dsh_handoff.cli.handoffs import as_object, say_handoffs
    from dsh_handoff.pipeline.archive import handoffs_in
    from dsh_handoff.store.store import Store

    handoffs = handoffs_in(Store.default(), None if everywhere else Path.cwd())
    if as_json:
        output.say_json([as_object(handoff) for handoff in handoffs])
    elif handoffs:
        say_handoffs(handoffs)
    else:
        where = "" if everywhere else " in this directory (--all lists every project's)"
        output.say(f"No handoffs{where}. `dsh-handoff create` makes one.", err=True)
