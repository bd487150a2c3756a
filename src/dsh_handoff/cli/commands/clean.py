import click

from dsh_handoff.cli import output


@click.command()
@click.option("--older-than", type=click.IntRange(min=0), metavar="DAYS", help="Those at least this old.")
@click.option("--gone", is_flag=True, help="Those whose sessions no longer exist.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
def command(older_than: int | None, gone: bool, yes: bool) -> None:
    """Delete old handoffs of every project, after asking.

    With both conditions, a handoff has to meet both. One stays if it is unfinished, or if a handoff that
    stays descends from it. The agents' own logs are never touched.
    """
    from dsh_handoff.cli.handoffs import say_handoffs
    from dsh_handoff.pipeline.clean import stale_handoffs
    from dsh_handoff.store.cleaning import files_of, remove
    from dsh_handoff.store.store import Store

    if older_than is None and not gone:
        raise click.UsageError("Say which handoffs: --older-than DAYS, --gone, or both.")
    store = Store.default()
    stale = stale_handoffs(store, older_than, gone)
    if not stale:
        output.say("Nothing to delete.")
        return
    say_handoffs(stale)
    total = output.size(sum(path.stat().st_size for handoff in stale for path in files_of(store, handoff)))
    if not yes:
        click.confirm(f"Delete these, with their transcripts and workspace copies ({total})?", abort=True)
    for handoff in reversed(stale):  # Newest first, so that an interruption leaves whole chains.
        remove(store, handoff)
    output.say(f"Deleted {len(stale)}, freeing {total}.")
