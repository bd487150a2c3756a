import click

from dsh_handoff.cli.output import say
from dsh_handoff.cli.targets import chosen_profile, profile_option


@click.command()
@profile_option
def command(profile: str | None) -> None:
    """Check DSH, the profile, the engine, the store and Git, and say how to fix what fails."""
    from dsh_handoff.install.doctor import examine

    failed = False
    for subject, finding in examine(chosen_profile(profile)):
        say(f"{finding.verdict:<8}{subject:<9}{finding.text}")
        if finding.fix:
            say(f"{'':<17}Fix: {finding.fix}")
        failed |= finding.verdict == "FAILED"
    if failed:
        raise SystemExit(1)
