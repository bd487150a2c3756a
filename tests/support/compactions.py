"""Making the real DSH compact a session, in each of its three ways."""

from dsh_handoff.sessions.marker import COMPACTION_KIND
from tests.support import Reply, bash
from tests.support.handoffs import messages

PATHS = ["command", "pressure", "overflow"]
OVERFLOW = Reply("This model's maximum context length was exceeded.", status=400)
KEPT_NOTHING = "Some work was done."


def window_row():
    """A patch row for `Host`. DSH compacts this window from 54,464 tokens, and keeps 19,200."""
    window = {"models": [{"id": "deepseek-flash"}], "defaultContextWindow": 128_000, "maxTokens": 8000}
    retries = {"mode": "normal", "maxRetries": 2, "backoff": {"initialDelayMs": 5}}
    return {"id": "llm-deepseek", "config": {**window, "retryPolicy": retries}}


def long_step(tokens, action=None, **usage):
    """A step that takes up so many tokens, in reasoning, which no ledger holds."""
    return Reply(reasoning="hmm " * tokens, calls=[action or bash("true")], **usage)


def steps_to(path, action=None):
    """Steps that DSH compacts before its next request, or for "command" can compact after it."""
    if path == "pressure":
        return [
            long_step(25_000, action),
            long_step(10_000, action),
            long_step(10_000, action, input_tokens=58_000),
        ]
    return [long_step(8000, action), action or bash("true"), OVERFLOW if path == "overflow" else "Paused."]


def compact(session, path, prompt="Carry on.", *steps, action=None):
    """Runs a turn with `steps`, has it compacted, and returns the very next request."""
    before = len(session.events("compaction/summary"))
    session.prompt(prompt, *steps, *steps_to(path, action))
    if path == "command":
        answer = session.command("/compact")
        assert answer["kind"] == "success", answer
        session.prompt("And now?")
    assert len(session.events("compaction/summary")) == before + 1
    assert session.last_turn_completed()
    return session.requests()[-1]


def notes_in(request, session):
    """The notes of the session's log that the request holds."""
    logged = set(messages(session, COMPACTION_KIND))
    return [text for text in request.texts if text in logged]


def only_note(request, session):
    (note,) = notes_in(request, session)
    return note
