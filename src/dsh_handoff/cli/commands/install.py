import click

from dsh_handoff.cli.output import compile_scanner, say
from dsh_handoff.cli.targets import (
    agent_option,
    chosen_agents,
    chosen_profile,
    for_each,
    profile_option,
    refuse_both,
)


@click.command()
@profile_option
@agent_option
def command(profile: str | None, agent: str | None) -> None:
    """Add the plugin to DSH, or the tools to another agent. Run it again to upgrade."""
    from dsh_handoff.agents import registration
    from dsh_handoff.install import bundle

    refuse_both(profile, agent)
    if agent:
        for_each(chosen_agents(agent), registration.install)
        if not registration.our_commands().server:
            say('Only the hook is set up. For the tools, pip install ".[mcp]" in a checkout and repeat this.')
    else:
        target = chosen_profile(profile)
        bundle.install(target)
        say(f"Installed {bundle.BUNDLE} in {target.folder}.")
        say("If DSH is running, restart it. Then type /handoff in a session.")
    compile_scanner()
