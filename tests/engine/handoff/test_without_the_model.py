"""`/handoff now` and `autoHandoff`."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import Reply, bash, call, wait_until
from tests.support.handoffs import (
    held,
    messages,
    only_successor,
    section,
    stays_asleep,
    successors,
    until_asked,
)

NOTES = "## State\nThe cache is written.\n\n## Decisions\n- LRU, not TTL\n\n## Next step\nWire it in."


def test_the_narrative_comes_from_one_request_that_keeps_the_prefix(session):
    session.prompt("Add a cache.", bash("echo hi"))
    session.script(NOTES)

    answer = session.command("/handoff now only the eviction tests")

    successor = only_successor(session)
    assert successor.id in answer["text"]
    *_, last, side = session.requests()
    assert len(session.requests()) == 3
    for key in ("system", "tools", "model", "thinking", "output_config"):
        assert side.body.get(key) == last.body.get(key)
    assert side.body["messages"][: len(last.body["messages"])] == last.body["messages"]
    assert "only the eviction tests" in side.texts[-1]
    assert "LRU, not TTL" in section(successor.brief, "Decisions")
    assert "only the eviction tests" in section(successor.brief, "Focus")
    assert "The cache is written." not in json.dumps(session.events())

    assert "Already handed off" in session.command("/handoff now")["text"]
    assert len(session.requests()) == 3
    session.prompt("I went on here after all.")
    session.command("/handoff now")
    assert len(successors(session)) == 2


@pytest.mark.parametrize(
    "reply",
    [
        Reply("prompt is too long", status=400),
        Reply("bad key", status=401),
        Reply(" "),
        Reply("## State\nHalf a sent", stop_reason="max_tokens"),
        Reply("## State\nHalf a sent", torn=True),
        Reply(calls=[bash("touch should-not-run")]),
    ],
    ids=["400", "401", "empty", "cut off", "torn", "tool call"],
)
def test_a_failed_side_request_leaves_a_brief_from_the_ledger(session, reply):
    session.prompt("Add a cache. Never use globals.", "I have begun with the keys.")
    session.script(reply)

    answer = session.command("/handoff now")

    assert answer["kind"] == "success"
    assert "from the log alone" in answer["text"]
    brief = only_successor(session).brief
    for told in ("has no narrative", "Never use globals.", "I have begun with the keys."):
        assert told in brief
    assert "Half a sent" not in brief
    assert not (session.workspace / "should-not-run").exists()


def test_on_a_busy_session_it_waits_for_the_step_to_end(session):
    step = held(call("write", file_path="last.txt", content="x"))
    session.send("Work.", step, NOTES)
    until_asked(session, 1)
    session.send("queued behind it")
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(session.command, "/handoff now")
        with pytest.raises(TimeoutError):
            answer.result(timeout=0.7)
        step.gate.set()
        assert answer.result()["kind"] == "success"

    successor = only_successor(session)
    assert "created `last.txt`" in successor.brief
    assert "The cache is written." in successor.brief
    wait_until(lambda: messages(successor, "user") == ["queued behind it"])
    assert stays_asleep(session)
    assert len(session.requests()) == 2


def test_cancelling_during_the_side_request_starts_nothing(session):
    step, notes = held(bash("true")), held(text=NOTES)
    session.send("Work.", step, notes)
    until_asked(session, 1)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(session.command, "/handoff now")
        wait_until(lambda: session.events("command/run"))
        assert stays_asleep(session) is False
        step.gate.set()
        until_asked(session, 2)
        session.cancel()
        assert answer.result()["text"] == "Cancelled. Nothing was changed."
    notes.gate.set()
    assert successors(session) == []


def test_auto_handoff_acts_at_urgent(host, session):
    host.configure(autoHandoff=True, tokensUrgent=5000)
    host.model.default = lambda request: (
        NOTES
        if "Write handoff notes" in request.texts[-1]
        else (Reply(calls=[bash("true")], input_tokens=6000) if request.session_id == session.id else "Done.")
    )
    session.send("Work all night.")

    assert "The cache is written." in only_successor(session).brief
    session.wait_idle()
    assert stays_asleep(session)


def test_a_blank_session_has_nothing_to_hand_off(session):
    assert "nothing to hand off" in session.command("/handoff now")["text"]


@pytest.mark.parametrize("line", ["cat README.md", "touch $RANDOM$RANDOM"])
def test_auto_handoff_with_a_threshold_below_a_fresh_session_stops_and_says_why(host, session, line):
    host.configure(autoHandoff=True, tokensUrgent=5000)

    def answer(request):
        if "Write handoff notes" in request.texts[-1]:
            return "## State\nFull."
        is_told = "stops here" in request.text or len(host.model.requests(request.session_id)) > 5
        return "Stopping." if is_told else Reply(calls=[bash(f"{line}; sleep 0.1")], input_tokens=6000)

    host.model.default = answer
    session.send("Work.")
    told = host.model.wait_for(lambda request: "no work in between, so it stops here" in request.text)
    host.open(told.session_id).wait_idle()
    assert len(successors(session)) <= 4
    assert not any(row["running"] for row in host.sessions(session.workspace))
