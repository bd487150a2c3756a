from textwrap import indent

import click

from dsh_handoff.cli import output


@click.command()
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="N passages at most, not what fits in 6,000 characters.",
)
@output.all_option
@output.json_option
def command(words: tuple[str, ...], limit: int | None, everywhere: bool, as_json: bool) -> None:
    """Search the transcripts of this directory's handoffs.

    The best passages come first. `dsh-handoff show REF` prints one in full. Exits with 1 if none matches.
    """
    from dsh_handoff.api import search

    hits = search(" ".join(words), directory=None if everywhere else ".", limit=limit)
    if as_json:
        output.say_json([hit._asdict() for hit in hits])
    elif hits:
        output.say("\n\n".join(f"{hit.ref} ({hit.label})\n{indent(hit.excerpt, '    ')}" for hit in hits))
    else:
        wider = "" if everywhere else " --all searches every project."
        output.say(f"Nothing found.{wider}", err=True)
    if not hits:
        raise click.exceptions.Exit(1)
