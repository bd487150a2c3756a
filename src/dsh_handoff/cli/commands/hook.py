from typing import TYPE_CHECKING

import click

from dsh_handoff.agents import registry

if TYPE_CHECKING:
    from dsh_handoff.agents.protocol import Log


@click.command(hidden=True)
@click.option("--agent", type=click.Choice(registry.GUESTS), help="Without it, a SessionStart hook.")
def command(agent: str | None) -> None:
    """The hook that gives another agent the ledger back after a compaction. Takes and prints JSON."""
    import sys

    from dsh_handoff.agents import session_start
    from dsh_handoff.cli import output
    from dsh_handoff.errors import BadInput
    from dsh_handoff.sessions.records import decode_or_none

    event = decode_or_none(sys.stdin.buffer.read().decode("utf-8-sig", "replace"), dict) or {}
    answer = registry.agent_named(agent).answer_hook if agent else session_start.answer
    try:
        reply = answer(event, _ledger_of)
    except BadInput as error:
        # To an agent, exit code 2 means that the hook blocks it.
        raise click.ClickException(str(error)) from error
    if reply is not None:
        output.say_json(reply)


def _ledger_of(log: "Log") -> str:
    """Imports only now, since an agent may run the hook after every tool call, mostly for nothing."""
    from dsh_handoff.redaction import start_loading

    start_loading()
    from dsh_handoff.pipeline.from_log import ledger_after_compaction
    from dsh_handoff.store.store import Store

    return ledger_after_compaction(Store.default(), log)
