from itertools import chain

import click

from dsh_handoff.cli.output import say
from dsh_handoff.cli.targets import agent_option, chosen_agents, chosen_profile, profile_option, refuse_both


@click.command()
@profile_option
@agent_option
def command(profile: str | None, agent: str | None) -> None:
    """Check DSH, the profile, the engine, the store, Git and other agents, and say how to fix what fails."""
    from dsh_handoff.install.agent_checks import examine_agents
    from dsh_handoff.install.doctor import examine

    refuse_both(profile, agent)
    failed, of_dsh = False, () if agent else examine(chosen_profile(profile))
    for subject, finding in chain(of_dsh, examine_agents(chosen_agents(agent or "all"))):
        say(f"{finding.verdict:<8}{subject:<9}{finding.text}")
        if finding.fix:
            say(f"{'':<17}Fix: {finding.fix}")
        failed |= finding.verdict == "FAILED"
    if failed:
        raise SystemExit(1)
