import click

from dsh_handoff.cli.output import compile_scanner
from dsh_handoff.cli.targets import chosen_profile


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("dsh_options", nargs=-1, type=click.UNPROCESSED)
def command(dsh_options: tuple[str, ...]) -> None:
    """Start the bundled DSH, with the plugin, and open its page.

    It listens on loopback and keeps its files in $DSH_HOME (~/.dsh unless set). Options such as
    --port 8080 and --no-open go to DSH.
    """
    from dsh_handoff.install import bundle, launcher

    web = launcher.web_command(*dsh_options)  # First, so that nothing is installed when there is no DSH.
    profile = chosen_profile("web")
    bundle.install(profile)
    compile_scanner()
    launcher.become(web, profile.home)
