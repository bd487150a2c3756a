"""The `dsh-handoff` command: finds its subcommands, and turns expected failures into exit codes."""

import atexit
import gc
import importlib
import pkgutil
from typing import Any

import click

from dsh_handoff import __version__
from dsh_handoff.cli import commands
from dsh_handoff.errors import BadInput, HandoffError

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _Refusal(click.ClickException):
    exit_code = 2


class LazyCommands(click.Group):
    """Imports only the command that runs, to keep start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # Click ends quietly on this one.
        except (HandoffError, OSError) as error:
            raise (_Refusal if isinstance(error, BadInput) else click.ClickException)(str(error)) from error


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="dsh-handoff")
def main() -> None:
    """Move a long coding-agent session to a fresh one, and lose nothing that matters.

    Exit codes: 0 done, 1 failed, 2 bad input.
    """
    # A command is short and makes few cycles. Looking for them, while it imports and as it ends, is a wait.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
