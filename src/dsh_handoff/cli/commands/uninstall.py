import click

from dsh_handoff.cli.output import say
from dsh_handoff.cli.targets import agent_option, chosen_profile, for_each, profile_option, refuse_both


@click.command()
@profile_option
@agent_option
def command(profile: str | None, agent: str | None) -> None:
    """Undo `install`. Sessions, handoffs and settings stay."""
    from dsh_handoff.agents import registration, registry
    from dsh_handoff.install import bundle
    from dsh_handoff.store.moves import repair_moves
    from dsh_handoff.store.store import Store

    refuse_both(profile, agent)
    if agent:
        # Also from an agent that has since been removed from the machine.
        for_each(registry.GUESTS if agent == "all" else [agent], registration.uninstall)
        return
    target = chosen_profile(profile)
    # A session whose move was cut off may be hidden from DSH, and afterwards no engine would bring it back.
    for sentence in repair_moves(Store.default()):
        say(sentence)
    if bundle.uninstall(target):
        say(f"Removed {bundle.BUNDLE} from {target.folder}. If DSH is running, restart it.")
    else:
        say(f"{bundle.BUNDLE} is not installed in {target.folder}.")
