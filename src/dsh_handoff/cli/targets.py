"""The options that say where `install`, `uninstall` and `doctor` act."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from dsh_handoff.agents import registry
from dsh_handoff.cli.output import say
from dsh_handoff.errors import HandoffError
from dsh_handoff.home import dsh_home

if TYPE_CHECKING:
    from dsh_handoff.install.profile import Profile

profile_option = click.option(
    "--profile", metavar="NAME", help="The DSH profile: web unless given; the desktop app's is 'desktop'."
)
agent_option = click.option(
    "--agent",
    type=click.Choice([*registry.GUESTS, "all"]),
    help="Act on this agent, or on all that are on this machine, instead of DSH.",
)


def chosen_profile(name: str | None) -> "Profile":
    from dsh_handoff.install.profile import Profile

    return Profile(dsh_home(), "web" if name is None else name)


def refuse_both(profile: str | None, agent: str | None) -> None:
    if profile is not None and agent is not None:
        raise click.UsageError("Give --profile or --agent, not both.")


def chosen_agents(agent: str) -> list[str]:
    from dsh_handoff.agents.registration import is_present

    return list(filter(is_present, registry.GUESTS)) if agent == "all" else [agent]


def for_each(agents: list[str], act: Callable[[str], list[str]]) -> None:
    """Prints what `act` did to each agent. One that fails does not stop the others."""
    if not agents:
        raise HandoffError("No other agent was found on this machine. Name one to set it up all the same.")
    if len(agents) == 1:
        say("\n".join(act(agents[0])))
        return
    failed = []
    for name in agents:
        try:
            lines = act(name)
        except (HandoffError, OSError) as error:
            lines = [str(error)]
            failed.append(registry.title_of(name))
        say("\n  ".join([f"{registry.title_of(name)}:", *lines]))
    if failed:
        raise HandoffError(f"Nothing was changed for {', '.join(failed)}; see above.")
