import click


@click.command(hidden=True)
def command() -> None:
    """The SessionStart hook of Claude Code and Codex: gives the ledger back after a compaction."""
    import sys
    from pathlib import Path

    from dsh_handoff.cli import output
    from dsh_handoff.redaction import start_loading

    start_loading()
    from dsh_handoff.agents.find import session_by_id, stored_sessions
    from dsh_handoff.agents.logs import open_log
    from dsh_handoff.errors import BadInput
    from dsh_handoff.pipeline.from_log import ledger_after_compaction
    from dsh_handoff.sessions import calls
    from dsh_handoff.sessions.records import decode_or_none
    from dsh_handoff.store.store import Store

    event = decode_or_none(sys.stdin.buffer.read().decode(errors="replace"), dict)
    path, session = calls.string(event, "transcript_path"), calls.string(event, "session_id")
    try:
        if not (path or session):
            raise BadInput("The hook's input names no session.")
        log = open_log(Path(path)) if path else session_by_id(session, stored_sessions())
        context = ledger_after_compaction(Store.default(), log)
    except BadInput as error:
        # To an agent, exit code 2 means that the hook blocks it.
        raise click.ClickException(str(error)) from error
    output.say_json({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}})
