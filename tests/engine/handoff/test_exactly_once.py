import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import zstandard

from tests.support import Reply, bash, call, wait_until
from tests.support.handoffs import (
    BRIEF_KIND,
    attempt,
    goal_of,
    hand_off,
    handoff_call,
    held,
    journal,
    messages,
    only_successor,
    schedules,
    started,
    successors,
    until_asked,
)

CRASH_POINTS = [
    "after save opened",
    "after save written",
    "after call create",
    "after save created",
    "before save briefed",
    "after save briefed",
    "after call takeQueued",
    "after call createSchedule",
    "after save done",
]


def test_a_second_call_reuses_and_force_new_does_not(session):
    first = hand_off(session)

    again = attempt(session)["meta"]
    assert (again["status"], again["newSessionId"], "note" in again) == ("reused", first.id, False)

    changed = attempt(session, summary="Quite different.")["meta"]
    assert (changed["status"], changed["newSessionId"]) == ("reused", first.id)
    assert "was not sent" in changed["note"]
    assert "forceNew" in changed["note"]
    saved = changed["note"].partition("saved at ")[2].partition(". ")[0]
    assert "Quite different." in Path(saved).read_text("utf-8")
    assert "nothing was changed" in attempt(session, agentPreset="minimal")["meta"]["note"]
    assert len(first.requests()) == 1

    second = hand_off(session, summary="Quite different.", forceNew=True)
    assert second.id != first.id
    assert "Quite different." in second.brief


def test_two_calls_in_one_step_make_one_successor(session):
    session.prompt("Hand off.", Reply(calls=[handoff_call(), handoff_call()]))
    first, second = (result["meta"] for result in session.tool_results())
    assert (second["status"], second["newSessionId"]) == ("reused", first["newSessionId"])
    assert len(messages(only_successor(session), BRIEF_KIND)) == 1


def test_a_second_call_wakes_a_successor_that_never_answered(host, session):
    host.model.script_next(Reply("no balance", status=402))
    successor = hand_off(session)
    assert successor.events("assistant/message") == []

    assert attempt(session)["meta"]["status"] == "reused"

    wait_until(lambda: successor.events("assistant/message"))
    assert len(messages(successor, BRIEF_KIND)) == 1


def test_after_a_restart_a_successor_is_reused_or_if_unusable_replaced(new_host):
    host = new_host()
    sources = {fate: host.session() for fate in ("kept", "archived", "deleted", "damaged")}
    sources["deleted"].prompt(
        "Remind me.", call("schedule_create", title="T", prompt="Look", every_seconds=9000)
    )
    old = {fate: hand_off(source) for fate, source in sources.items()}
    old["archived"].archive()
    host.stop()
    shutil.rmtree(next(host.home.glob(f"sessions/*/{old['deleted'].id}")))
    log = next(host.home.glob(f"sessions/*/{old['damaged'].id}/*.zstd"))
    data = log.read_bytes()
    log.write_bytes(data[:400] + bytes(200) + data[600:])
    host.start()

    for fate, source in sources.items():
        result = attempt(source)["meta"]
        assert result["status"] == ("reused" if fate == "kept" else "created"), fate
        assert (result["newSessionId"] == old[fate].id) == (fate == "kept")
        assert Path(old[fate].result["handoffPath"]).read_text("utf-8") == old[fate].brief
        assert len(schedules(started(host, result))) == (fate == "deleted")


def test_two_processes_share_one_home(new_host):
    host = new_host()
    twin = host.twin()
    sources = [each.session() for each in (host, twin, host, twin)]
    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(lambda source: hand_off(source, summary=f"Of {source.id}."), sources))
    assert [
        f"Of {source.id}." in successor.brief for source, successor in zip(sources, made, strict=True)
    ] == [True] * 4

    host.stop()
    result = attempt(twin.open(sources[0].id))["meta"]
    assert (result["status"], result["newSessionId"]) == ("reused", made[0].id)


@pytest.mark.parametrize("operation", ["create", "setPermissions", "deliver"])
def test_a_failure_is_an_error_with_the_document_and_a_retry_makes_one_successor(trapped, operation):
    source = trapped.session()
    trapped.trap.set(f"before call {operation}", "fail")

    failed = attempt(source)

    (record,) = journal(trapped, source)
    assert failed["isError"]
    assert record["handoffPath"] in failed["text"]
    assert (record["step"], successors(source)) == ("failed", [])
    successor = hand_off(source, summary="Second try.")
    assert (successor.id, successor.result["status"]) == (record["successorId"], "created")
    assert messages(only_successor(source), BRIEF_KIND) == [successor.brief]
    assert "Second try." in successor.brief


def test_a_failure_after_the_step_is_told_to_the_source(trapped):
    source = trapped.session()
    trapped.trap.set("before call deliver", "fail")
    source.prompt("Go.", Reply(calls=[handoff_call(), bash("true")]))
    assert "The handoff failed" in source.requests()[-1].text
    assert successors(source) == []


def busy_source(host):
    """A read-only session with a schedule, and a queued prompt behind the reply that will hand off."""
    source = host.session()
    source.command("/permission read-only")
    reply = held(handoff_call())
    source.send(
        "Never touch migrations/.",
        call("schedule_create", title="T", prompt="Look", every_seconds=9000),
        reply,
    )
    until_asked(source, 2)
    source.send("delete build/")
    return source, reply


def assert_one_working_successor(host, source):
    # While recovery runs, a prompt typed into the source would count as queued, and move.
    wait_until(lambda: journal(host, source)[-1]["step"] not in ("created", "briefed"), "recovery")
    source.wait_idle()
    result = attempt(source)
    assert not result["isError"], result["text"]
    successor = only_successor(source)
    assert json.loads(result["text"])["newSessionId"] == successor.id
    successor.prompt("Are you there?")
    (brief,) = messages(successor, BRIEF_KIND)
    assert "Never touch migrations/." in brief
    assert successor.last_turn_completed()
    assert successor.projections()["permissions"]["currentValue"] == "read-only"
    assert (messages(source, "user") + messages(successor, "user")).count("delete build/") == 1
    assert (len(schedules(source)), len(schedules(successor))) == (0, 1)
    assert journal(host, source)[-1]["step"] == "done"


@pytest.mark.parametrize("victim", ["engine", "dsh"])
@pytest.mark.parametrize("point", CRASH_POINTS)
def test_a_kill_at_any_step_ends_in_one_working_successor(trapped, point, victim):
    source, reply = busy_source(trapped)
    # DSH writes its log a moment after it takes a prompt; only what it kept can be expected back.
    wait_until(lambda: b"delete build/" in stored_log(trapped, source))
    trapped.trap.set(point, f"kill {victim}")
    reply.gate.set()
    wait_until(lambda: trapped.trap.fired)
    if victim == "dsh":
        trapped.kill()
        trapped.start()
    assert_one_working_successor(trapped, source)


def stored_log(host, session):
    with (
        next(host.home.glob(f"sessions/*/{session.id}/*.zstd")).open("rb") as file,
        suppress(zstandard.ZstdError),
    ):
        return zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True).read()
    return b""


@pytest.mark.parametrize("victim", ["engine", "dsh"])
def test_a_promised_handoff_is_finished_after_a_crash_with_no_retry(trapped, victim):
    source = trapped.session()
    create = call("create_goal", objective="Finish overnight", max_goal_rounds=2)
    trapped.trap.set("before call deliver", f"kill {victim}")
    source.send(
        "Go.", create, Reply(calls=[handoff_call(), call("write", file_path="late.txt", content="x")])
    )
    wait_until(lambda: trapped.trap.fired)
    if victim == "dsh":
        trapped.kill()
        trapped.start()

    successor = only_successor(source)
    assert "created `late.txt`" in successor.brief
    wait_until(lambda: journal(trapped, source)[-1]["step"] == "done")
    assert goal_of(source)["phase"] != "active"
    assert len(messages(successor, BRIEF_KIND)) == 1
