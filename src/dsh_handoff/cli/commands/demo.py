import click

from dsh_handoff.cli.output import say


@click.command()
def command() -> None:
    """Run a real handoff in a temporary DSH, with a scripted model. Needs no key."""
    from dsh_handoff.demo.tour import run_demo

    run_demo(say)
