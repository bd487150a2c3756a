"""The options that say where `install`, `uninstall` and `doctor` act."""

from typing import TYPE_CHECKING

import click

from dsh_handoff.agents import registry
from dsh_handoff.home import dsh_home

if TYPE_CHECKING:
    from dsh_handoff.install.profile import Profile

profile_option = click.option(
    "--profile", metavar="NAME", help="The DSH profile: web unless given; the desktop app's is 'desktop'."
)
agent_option = click.option(
    "--agent", type=click.Choice(registry.GUESTS), help="Act on this agent instead of DSH."
)


def chosen_profile(name: str | None) -> "Profile":
    from dsh_handoff.install.profile import Profile

    return Profile(dsh_home(), "web" if name is None else name)


def refuse_both(profile: str | None, agent: str | None) -> None:
    if profile is not None and agent is not None:
        raise click.UsageError("Give --profile or --agent, not both.")
