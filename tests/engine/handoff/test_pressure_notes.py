import re

import pytest

from tests.support import Reply, call, wait_until
from tests.support.handoffs import messages, only_successor, section, successors

LOOK = call("get_goal")


def levels(session):
    return [re.search(r'level="(\w+)"', note)[1] for note in messages(session, "session-pressure")]


def settle(session):
    """A note that missed its step on a busy machine comes with a later one."""
    session.prompt("And?", LOOK, LOOK, LOOK)


def test_a_note_comes_at_the_start_and_then_only_with_news(host, session):
    host.configure(turnsSoft=3)
    session.prompt("One.", *[LOOK] * 5)
    session.prompt("Two.")
    assert levels(session) == ["low"]
    settle(session)
    assert levels(session) == ["low", "recommended"]
    assert session.command("/compact")["kind"] == "success"
    settle(session)
    assert levels(session) == ["low", "recommended", "recommended"]


def test_urgent_is_repeated_every_fifty_steps(host, session):
    host.configure(stepsUrgent=2)
    session.prompt(
        "Work.", *[call("todo_write", todos=[{"content": f"t{n}", "status": "pending"}]) for n in range(70)]
    )
    notes = messages(session, "session-pressure")
    assert levels(session) == ["low", "urgent", "urgent"]
    first, second = (int(re.search(r'steps="(\d+)"', note)[1]) for note in notes[1:])
    assert 49 <= second - first < 60


@pytest.mark.parametrize(("tokens", "level"), [(270_000, "low"), (272_000, "watch"), (600_000, "urgent")])
def test_context_is_measured_against_the_point_where_dsh_compacts(host, session, tokens, level):
    host.configure(tokensWatch=10**7, tokensSoft=10**7, tokensUrgent=10**7)
    session.prompt("Go.", Reply("Done.", input_tokens=tokens // 4, cache_read_tokens=tokens * 3 // 4))
    status = session.command("/handoff")["text"]
    assert f"Pressure: {level}." in status
    assert f"context {tokens / 678_464:.0%}" in status
    assert "cache hit rate 75%" in status


def test_off_quiets_one_session_and_on_brings_it_back(host, session):
    host.configure(turnsUrgent=2, autoHandoff=True)
    session.prompt("One.")
    assert session.command("/handoff off")["kind"] == "success"
    settle(session)
    assert (levels(session), successors(session)) == (["low"], [])

    session.command("/handoff on")
    session.send("Now work.", *[LOOK] * 20)
    assert "Now work." in section(only_successor(session).brief, "The user's own words")


def test_an_unknown_word_only_shows_usage(session):
    session.prompt("Hello.")
    for line in ("/handoff nwo", "/handoff off please"):
        answer = session.command(line)
        assert answer["kind"] == "error"
        assert "/handoff now [focus]" in answer["text"]
    assert "are off" not in session.command("/handoff")["text"]
    assert (len(session.requests()), successors(session)) == (1, [])


def test_a_chain_that_does_no_work_stops_and_says_why(host, session):
    host.model.default = lambda request: (
        "Stopped."
        if "no work in between" in request.text
        else call("session_handoff", summary="Nothing new.", nextPrompt="Go on.")
    )
    session.send("Start.")
    host.model.wait_for(lambda request: "no work in between" in request.text)
    wait_until(lambda: not any(row["running"] for row in host.sessions(session.workspace)))
    assert len(successors(session)) == 3
