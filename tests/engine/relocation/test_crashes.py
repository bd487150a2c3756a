"""A kill or a failure at each step leaves exactly one whole session, which takes a turn."""

import subprocess
import sys

import psutil
import pytest

from tests.engine.relocation.helpers import (
    at_work,
    attempt,
    briefs,
    ended,
    listed_in,
    pwd,
    registry,
    relocation_call,
    workspaces,
)
from tests.support import wait_until
from tests.support.handoffs import held, journal, messages, until_asked
from tests.support.stored_logs import log_of, records
from tests.support.trap import Trap

# Each with whether the session ends up in the target.
MOVE_POINTS = {
    "after save opened": True,
    "after save written": False,
    "after call unload": False,
    "before call writeMoved": False,
    "after call writeMoved": True,
    "after call reload": True,
    "before call relist": True,
    "after call relist": True,
    "after save created": True,
    "after save done": True,
}
# A restart of DSH is slow, and these leave the same on disk as a point beside them.
ALIKE_ON_DISK = ("after call unload", "after call reload", "after call relist", "after save done")
KILLS = [(point, "kill engine") for point in MOVE_POINTS]
KILLS += [(point, "kill dsh") for point in MOVE_POINTS if point not in ALIKE_ON_DISK]


def crash(host, point, effect, start):
    """Returns once the victim is dead."""
    process = psutil.Process(host.pid)
    host.trap.set(point, effect)
    start()
    wait_until(lambda: host.trap.fired, point)
    if effect == "kill dsh":
        wait_until(lambda: not process.is_running() or process.status() == psutil.STATUS_ZOMBIE)


def assert_whole(source, before, place, moved):
    assert source.events()[: len(before)] == before
    assert (pwd(source), listed_in(source), len(briefs(source))) == (place, [place], int(moved))
    assert records(log_of(source))[0]["cwd"] == str(place)
    assert ("was not moved" in source.requests()[-1].text) != moved


@pytest.mark.parametrize(("point", "effect"), KILLS)
def test_a_kill_during_a_move(trapped, target, point, effect):
    source, moved = at_work(trapped), MOVE_POINTS[point]
    old, before = source.workspace, source.events()

    crash(trapped, point, effect, lambda: source.send("Move.", relocation_call(target, mode="move")))
    if effect == "kill dsh":
        trapped.restart()
    else:
        source.command("/handoff")  # Starts the engine with no more waiting.

    assert ended(source) == ("done" if moved else "failed")
    assert_whole(source, before, target if moved else old, moved)


@pytest.mark.parametrize(
    ("point", "effect"),
    [
        ("before write brief.md", "disk full"),
        ("after call unload", "fail"),
        ("before call writeMoved", "fail"),
        ("after call writeMoved", "fail"),
    ],
)
def test_a_failure_rolls_back_and_keeps_the_queue(trapped, target, point, effect):
    source = at_work(trapped)
    old, before = source.workspace, source.events()
    reply = held(relocation_call(target, mode="move"))
    trapped.trap.set(point, effect)
    source.send("Move.", reply)
    until_asked(source, 2)
    source.send("Queued.")
    reply.gate.set()
    wait_until(lambda: trapped.trap.fired)

    assert ended(source) == "failed"
    wait_until(lambda: "was not moved" in source.requests()[-1].text, "the model to be told")
    source.wait_idle()
    assert messages(source, "user").count("Queued.") == 1
    assert_whole(source, before, old, moved=False)
    assert target not in workspaces(trapped)


def test_a_failure_after_the_arrival_is_made_good_at_the_next_start(trapped, target):
    source = at_work(trapped)
    before = source.events()
    crash(trapped, "before call relist", "fail", lambda: source.command(f"/handoff move {target}"))
    assert pwd(source) == target
    psutil.Process(trapped.engine_pid()).kill()
    source.command("/handoff")
    assert ended(source) == "done"
    assert_whole(source, before, target, moved=True)


def test_a_prompt_waits_for_the_repair(trapped, target):
    source = at_work(trapped)
    crash(trapped, "before call writeMoved", "kill engine", lambda: source.command(f"/handoff move {target}"))
    source.prompt("Still there?", "Yes.")
    assert "Still there?" in source.requests()[-1].text


@pytest.mark.parametrize(
    ("command", "point"), [("doctor", "after call writeMoved"), ("uninstall", "before call writeMoved")]
)
def test_repair_with_no_host(trapped, target, command, point):
    source = at_work(trapped)
    place, before = target if MOVE_POINTS[point] else source.workspace, source.events()
    crash(trapped, point, "kill dsh", lambda: source.send("Move.", relocation_call(target, mode="move")))
    trapped.stop()

    environment = trapped.env | {"DSH_HOME": str(trapped.home)}
    run = subprocess.run([sys.executable, "-m", "dsh_handoff", command], env=environment, capture_output=True)

    assert f"{source.id} is whole, in {place}" in run.stdout.decode()
    assert log_of(source)
    trapped.start()
    if command == "doctor":
        assert ended(source) == "done"
    assert source.events()[: len(before)] == before
    assert (pwd(source), listed_in(source)) == (place, [place])
    trapped.stop()
    trapped.install()
    trapped.trap = Trap(trapped)
    trapped.start()


@pytest.mark.parametrize(
    ("point", "effect"),
    [
        ("after save written", "kill engine"),
        ("after call copy", "kill engine"),
        ("after call copy", "kill dsh"),
        ("after save created", "kill engine"),
        ("after call deliver", "kill engine"),
        ("after save done", "kill engine"),
    ],
)
def test_a_retry_after_a_kill_leaves_one_copy(trapped, target, point, effect):
    source = at_work(trapped)
    crash(trapped, point, effect, lambda: source.send("Copy.", relocation_call(target, start_turn=True)))
    if effect == "kill dsh":
        trapped.restart()
    source.wait_idle()

    result = attempt(source, target, start_turn=True)["meta"]

    ended(source)
    copied = trapped.open(result["sessionId"])
    assert [row["sessionId"] for row in trapped.sessions(target)] == [copied.id]
    copied.first_request()
    copied.wait_idle()
    assert (len(briefs(copied)), len(copied.requests()), listed_in(copied)) == (1, 1, [target])


def test_a_copy_that_does_not_take_the_permissions_is_not_left_in_sight(trapped, target):
    source = at_work(trapped)
    trapped.trap.set("before call setPermissions", "fail")
    result = attempt(source, target, history="summary")
    assert "The copy failed" in result["text"]
    assert journal(trapped, source)[-1]["successorId"] in registry(trapped)["global"]["archivedSessionIds"]
    assert target not in workspaces(trapped)


@pytest.mark.parametrize("mode", ["copy", "move"])
def test_an_approval_that_nobody_answers_runs_out(trapped, target, mode):
    source = at_work(trapped)
    source.command("/permission workspace-write")
    result = attempt(source, target, mode=mode)
    assert "no answer in time" in result["text"]
    assert str(target) in source.events("approval/asked")[0]["data"]["reason"]
    assert (target in workspaces(trapped), journal(trapped, source)) == (False, [])
    assert not (target / ".dsh").exists()
