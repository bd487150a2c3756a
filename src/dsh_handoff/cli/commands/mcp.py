from importlib.util import find_spec
from pathlib import Path

import click

from dsh_handoff.errors import HandoffError


@click.command()
def command() -> None:
    """Serve handoffs and recall to another agent over MCP.

    Speaks on stdin and stdout, and sees only the project in the current directory.
    `dsh-handoff install --agent NAME` registers it.
    """
    if find_spec("mcp") is None:
        raise HandoffError('The MCP server needs an extra. In a checkout: pip install ".[mcp]"')
    from dsh_handoff.redaction import start_loading

    start_loading()
    from dsh_handoff.cli.mcp_server import serve

    serve(Path.cwd())
