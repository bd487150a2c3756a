import click

from dsh_handoff.cli import output


@click.command()
@click.option("--older-than", type=click.IntRange(min=0), metavar="DAYS", help="Those at least this old.")
@click.option("--gone", is_flag=True, help="Those whose sessions no longer exist.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask.")
def command(older_than: int | None, gone: bool, yes: bool) -> None:
    """Delete old handoffs of every project, after asking.

    With both conditions, a handoff has to meet both. One stays if it is unfinished, or if a session in use
    or a handoff that stays descends from it. The agents' own logs are never touched.
    """
    from dsh_handoff.cli.handoffs import say_handoffs
    from dsh_handoff.pipeline.clean import find_stale
    from dsh_handoff.store.cleaning import files_of, remove, remove_leftover, size_of
    from dsh_handoff.store.store import Store

    if older_than is None and not gone:
        raise click.UsageError("Say which handoffs: --older-than DAYS, --gone, or both.")
    store = Store.default()
    handoffs, leftovers = find_stale(store, older_than, gone, lambda problem: output.say(problem, err=True))
    if not handoffs and not leftovers:
        output.say("Nothing to delete. What a session in use descends from is kept.")
        return
    if handoffs:
        say_handoffs(handoffs)
    if leftovers:
        output.say(f"Left over from sessions that are gone or writes that were cut off: {len(leftovers)}")
    total = output.size(size_of({*leftovers, *(path for each in handoffs for path in files_of(store, each))}))
    if not yes:
        click.confirm(f"Delete these, with their transcripts and workspace copies ({total})?", abort=True)
    for path in leftovers:
        remove_leftover(store, path)
    for handoff in reversed(handoffs):  # Newest first, so that an interruption leaves whole chains.
        remove(store, handoff)
    output.say(f"Deleted {len(handoffs) + len(leftovers)}, freeing {total}.")
