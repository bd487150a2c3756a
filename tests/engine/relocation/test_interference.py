"""A move either happens or does not, and says which: beside a second DSH, on a full disk, after a kill."""

import shutil
from contextlib import suppress

import pytest

from tests.engine.relocation.helpers import (
    HIDE_THE_PRIVATE_PART,
    at_work,
    ended,
    listed_in,
    pwd,
    relocation_call,
)
from tests.support import RemoteError, make_repository, wait_until
from tests.support.handoffs import held, journal, messages, until_asked
from tests.support.host import Host, plugin_row
from tests.support.stored_logs import log_of, records
from tests.support.trap import Trap

# Widens the moment between DSH letting a session go and the move locking its log.
SLOW_TO_LOCK = """
import { existsSync, renameSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
export const inject = ['sessionPersistence']
export function apply(ctx) {
  const [armed, waiting] = ['armed', 'waiting'].map((name) => new URL(name, import.meta.url))
  const prototype = Object.getPrototypeOf(ctx.sessionPersistence)
  const open = prototype.open
  prototype.open = async function (id, mode, ...rest) {
    if (mode === 'write' && existsSync(armed)) {
      renameSync(armed, waiting)
      while (existsSync(waiting)) await sleep(10)
    }
    return open.call(this, id, mode, ...rest)
  }
}
"""


@pytest.fixture(scope="module")
def trapped(tmp_path_factory):
    root = tmp_path_factory.mktemp("trapped")
    host = Host(root, rows=[plugin_row(root / "slow.mjs", SLOW_TO_LOCK)])
    host.trap = Trap(host)
    with host:
        yield host


@pytest.fixture(scope="module")
def twin(trapped):
    return trapped.twin()


def test_a_second_dsh_that_takes_the_session_as_it_arrives(trapped, twin, target):
    source = at_work(trapped)
    trapped.trap.set("before call reload", "pause")
    source.command(f"/handoff move {target}")
    wait_until(lambda: trapped.trap.fired)
    twin.open(source.id).prompt("From the other one.")
    trapped.trap.resume()

    assert ended(source) == "done"
    assert "another DSH process opened the session" in str(journal(trapped, source)[-1]["notCarried"])
    assert (listed_in(source), pwd(twin.open(source.id))) == ([target], target)


def test_a_second_dsh_that_takes_the_session_as_it_leaves(trapped, twin, target):
    source = at_work(trapped)
    old = source.workspace
    (trapped.root / "armed").touch()
    source.command(f"/handoff move {target}")
    wait_until((trapped.root / "waiting").exists)
    twin.open(source.id).prompt("From the other one.")
    (trapped.root / "waiting").unlink()

    assert ended(source) == "failed"
    assert "Another DSH process opened the session" in journal(trapped, source)[-1]["failure"][0]
    assert (listed_in(source), pwd(twin.open(source.id))) == ([old], old)


def test_a_second_dsh_that_prompts_all_through_the_move(trapped, twin, target):
    source = at_work(trapped)
    old, taken = source.workspace, []
    trapped.trap.set("before call unload", "pause")
    source.command(f"/handoff move {target}")
    wait_until(lambda: trapped.trap.fired)
    trapped.trap.resume()

    def prompt_until_it_ends():
        with suppress(RemoteError):
            if not taken:
                twin.open(source.id).send("From the other one.")
                taken.append(True)
        return journal(trapped, source)[-1]["step"] in ("done", "failed")

    wait_until(prompt_until_it_ends, "the move to end")
    record = journal(trapped, source)[-1]
    place = target if record["step"] == "done" else old
    assert record["step"] == "done" or "Another DSH process" in record["failure"][0]
    assert (listed_in(source), records(log_of(source))[0]["cwd"]) == ([place], str(place))
    if taken:
        twin.open(source.id).wait_idle()
        assert messages(twin.open(source.id), "user").count("From the other one.") == 1


def test_a_failure_that_a_full_disk_cannot_record_is_not_made_up_for_after_a_restart(trapped, target):
    source = at_work(trapped)
    old, reply = source.workspace, held(text="Moving.")
    source.send("Move.", relocation_call(target, mode="move"), reply)
    wait_until(lambda: journal(trapped, source))
    shutil.rmtree(target)
    trapped.trap.set("before save failed", "disk full")
    reply.gate.set()
    wait_until(lambda: "was not moved" in source.requests()[-1].text)
    assert trapped.trap.fired
    source.wait_idle()

    make_repository(target)
    trapped.restart()
    source.command("/handoff")  # The engine has started, and with it the recovery.

    assert (pwd(source), ended(source), pwd(source), listed_in(source)) == (old, None, old, [old])


def test_a_kill_after_the_copy_that_stands_for_a_move_runs_the_queue_once_in_the_target(
    new_host, tmp_path, target
):
    host = new_host(start=False, rows=[plugin_row(tmp_path / "hide.mjs", HIDE_THE_PRIVATE_PART)])
    trap = Trap(host)
    source = at_work(host.start())
    reply = held(relocation_call(target, mode="move"))
    trap.set("after call copy", "kill engine")
    source.send("Move.", reply, "Moving.")
    until_asked(source, 2)
    source.send("Do the queued thing.")
    reply.gate.set()
    wait_until(lambda: trap.fired)

    assert ended(source) == "done"
    moved = host.open(journal(host, source)[-1]["successorId"])
    moved.first_request()
    moved.wait_idle()
    assert [messages(each, "user").count("Do the queued thing.") for each in (source, moved)] == [0, 1]
    assert pwd(moved) == target
