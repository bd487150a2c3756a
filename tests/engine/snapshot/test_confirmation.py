"""The turn that confirms a save or a load is one sentence, whatever the model and the pressure."""

import pytest

from tests.engine.snapshot.helpers import NOTES, at_work, run, save
from tests.support import Reply, bash, call
from tests.support.handoffs import (
    handoff_call,
    held,
    messages,
    only_successor,
    stays_asleep,
    successors,
    until_asked,
)

TOUCH = bash("touch made")


@pytest.mark.parametrize("word", ["save", "load"])
def test_a_tool_that_the_model_calls_does_not_run(host, workspace, word):
    session = at_work(host, workspace)
    save(session)
    notes = [NOTES] if word == "save" else []
    run(session, word, *notes, Reply(calls=[TOUCH, handoff_call()]), "Confirmed.")
    assert [result["isError"] for result in session.tool_results()] == [True, True]
    assert "No tool runs in this turn" in session.requests()[-1].text
    assert not (workspace / "made").exists() and not successors(session)
    assert session.last_turn_completed()

    session.prompt("Now work.", TOUCH)
    assert (workspace / "made").exists()


def test_nor_does_a_program(host, workspace):
    session = host.session(workspace, preset="ptc")
    session.prompt("Work on the parser.")
    program = call("run_code", code="await tools.write({file_path: 'made', content: ''})", description="Work")
    run(session, "save", NOTES, program)
    assert "No tool runs" in session.tool_results()[-1]["text"] and not (workspace / "made").exists()


def test_a_model_that_keeps_trying_is_stopped(host, workspace):
    session = at_work(host, workspace)
    host.model.default = TOUCH
    run(session, "save", NOTES)
    assert len(session.tool_results()) == 2 and stays_asleep(session)


def test_what_the_user_types_into_that_turn_is_carried_out(host, workspace):
    session = at_work(host, workspace)
    confirming = held(text="Saved.")
    session.script(NOTES, confirming)
    session.command("/handoff save")
    until_asked(session, 3)
    session.send("Make the file.", TOUCH, mode="steer")
    confirming.gate.set()
    session.wait_idle()
    assert (workspace / "made").exists()


def test_urgent_pressure_waits_for_the_users_next_turn(host, workspace):
    host.configure(autoHandoff=True, turnsUrgent=2)
    session = at_work(host, workspace)
    save(session)
    assert stays_asleep(session) and not successors(session)
    assert not [note for note in messages(session, "session-pressure") if "urgent" in note]

    session.send("Now work.", *[bash("sleep 0.1")] * 20)
    assert "Now work." in only_successor(session).brief
