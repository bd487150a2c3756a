"""The source's last step, and the work that it leaves running."""

import json
import time

import pytest

from dsh_handoff.store.store import Store
from tests.support import Reply, bash, call, wait_until
from tests.support.handoffs import (
    hand_off,
    handoff_call,
    held,
    journal,
    messages,
    only_successor,
    section,
    started,
    stays_asleep,
    successors,
    until_asked,
)

FORWARDED = "session-handoff-result"


def until_exists(name):
    return f"while [ ! -e {name} ]; do sleep 0.05; done"


def test_later_calls_of_the_step_finish_and_reach_the_brief(host, session):
    late = call("write", file_path="late.txt", content="x")
    session.send("Go.", Reply(calls=[handoff_call(), bash(f"{until_exists('go')}; exit 7"), late]))
    wait_until(session.tool_results)
    result = json.loads(session.tool_results()[0]["text"])
    assert result["status"] == "pending"
    assert host.open(result["newSessionId"]).requests() == []

    session.send("typed meanwhile", mode="steer")
    (session.workspace / "go").touch()
    successor = started(host, result)

    assert "created `late.txt`" in successor.brief
    assert "exit 7`: exit 7" in successor.brief
    assert successor.first_request().texts[1] == "typed meanwhile"
    assert messages(successor, "user") == ["typed meanwhile"]
    session.wait_idle()
    assert len(session.requests()) == 1


def test_cancelling_before_the_step_ends_calls_the_handoff_off(host, session):
    session.send("Go.", Reply(calls=[handoff_call(), bash(until_exists("never"))]))
    wait_until(lambda: len(session.events("tool/call")) == 2)
    session.cancel()
    wait_until(lambda: journal(host, session)[0]["step"] == "cancelled")

    assert stays_asleep(session)
    assert successors(session) == []
    session.prompt("Carry on here.")
    assert "called off" in session.requests()[-1].text
    assert hand_off(session).result["status"] == "created"


def test_a_running_job_is_named_and_its_output_follows_the_chain(session):
    job = bash(f"{until_exists('go')}; seq 1 6000; echo built-$((6*7)); exit 3", run_in_background=True)
    session.prompt("Build it.", job)
    second = hand_off(session)
    assert "seq 1 6000" in section(second.brief, "Running at the handoff")
    third = hand_off(second)
    assert "seq 1 6000" in section(third.brief, "Running at the handoff")

    (session.workspace / "go").touch()
    (result,) = wait_until(lambda: messages(third, FORWARDED))

    assert "built-42" in result
    assert "exit code: 3" in result
    assert stays_asleep(session)
    assert messages(second, FORWARDED) == []
    assert "\n3000\n" not in result
    third.prompt("And the middle?", call("handoff_recall", query="3000"))
    assert "2999\n3000" in third.tool_results()[-1]["text"]
    brief = hand_off(third).brief
    assert "## Running" not in brief
    assert "still running" not in brief


def test_a_job_that_ends_just_before_the_handoff_is_not_lost(session):
    reply = held(handoff_call())
    session.send("Build.", bash(f"{until_exists('go')}; echo built-$((6*7))", run_in_background=True), reply)
    until_asked(session, 2)
    (session.workspace / "go").touch()
    wait_until(lambda: session.projections()["inbox"]["next-step"])
    reply.gate.set()

    successor = only_successor(session)
    assert "built-42" in wait_until(lambda: messages(successor, FORWARDED))[0]
    assert len(session.requests()) == 2


@pytest.mark.parametrize("mode", ["interrupt", "keep"])
def test_an_unfinished_subagent(host, session, mode):
    host.configure(subagents=mode)
    last_reply = held(text="The audit found three holes.")
    host.model.script_next(
        Reply("Halfway there.", calls=[call("write", file_path="audit.md", content="x")]), last_reply
    )
    session.prompt("Delegate.", call("subagent", description="Audit", prompt="Audit the auth module."))
    child = host.open(host.model.wait_for(lambda request: "Halfway there." in request.text).session_id)

    successor = hand_off(session)
    running = section(successor.brief, "Running at the handoff")
    for told in (child.id, "Audit the auth module.", "Halfway there.", "created audit.md"):
        assert told in running
    assert ("interrupted" in running) == (mode == "interrupt")
    assert "Audit the auth module." not in section(successor.brief, "The user's own words")
    asked = len(session.requests())

    if mode == "keep":
        last_reply.gate.set()
        assert "three holes" in wait_until(lambda: messages(successor, FORWARDED))[0]
    else:
        wait_until(lambda: not child.row["running"])
        last_reply.gate.set()
        assert stays_asleep(successor)
    assert stays_asleep(session)
    assert len(session.requests()) == asked
    session.prompt("Still here?")
    assert "Still here?" in session.requests()[-1].text


def test_cancelling_during_the_call_itself_calls_the_handoff_off(host, session):
    with Store(host.home / "dsh-handoff").lock(session.id):  # Keeps the call waiting.
        session.send("Go.", handoff_call())
        wait_until(lambda: session.events("tool/call"))
        time.sleep(0.3)  # For the call to reach the engine.
        session.cancel()
    wait_until(lambda: [record["step"] for record in journal(host, session)] == ["cancelled"])
    assert successors(session) == []


def test_a_result_does_not_start_a_successor_that_still_waits_for_its_brief(host, session):
    session.prompt("Build.", bash(f"{until_exists('go')}; echo built-$((6*7))", run_in_background=True))
    second = hand_off(session)
    second.send("Go.", Reply(calls=[handoff_call(), bash(until_exists("end"))]))
    result = json.loads(wait_until(second.tool_results)[0]["text"])

    (session.workspace / "go").touch()
    wait_until(lambda: second.projections()["inbox"]["next-step"])
    assert host.open(result["newSessionId"]).requests() == []
    (session.workspace / "end").touch()

    third = started(host, result)
    assert third.brief.startswith("[dsh-handoff")
    assert "built-42" in wait_until(lambda: messages(third, FORWARDED))[0]


def test_a_reminder_that_falls_due_in_the_last_turn_stays_a_reminder(session):
    reply = held(handoff_call())
    session.send("Go.", call("schedule_create", title="T", prompt="Run the deploy", after_seconds=1), reply)
    wait_until(lambda: session.projections()["inbox"]["next-turn"] and session.events("tool/result"))
    reply.gate.set()
    successor = only_successor(session)
    assert "Run the deploy" in wait_until(lambda: messages(successor, "schedule"))[0]
    assert messages(session, "schedule") == []
