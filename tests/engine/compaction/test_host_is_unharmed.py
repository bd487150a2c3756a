"""The note across restarts and uninstall, with a slow or dead engine, and beside another compactor."""

from contextlib import contextmanager, suppress

import psutil
import pytest

from dsh_handoff.sessions.marker import COMPACTION_KIND
from tests.support import wait_until
from tests.support.compactions import (
    KEPT_NOTHING,
    compact,
    long_step,
    notes_in,
    only_note,
    steps_to,
    window_row,
)
from tests.support.handoffs import messages
from tests.support.host import plugin_row

RULE = "Never touch migrations/."
# It asks no model, and logs nothing but the checkpoint, which is all that DSH requires of an engine.
OTHER_ENGINE = """
export const inject = ['commands']
export function apply(ctx) {
  ctx.commands.register({ name: 'forget', description: 'Compact', handler: ({ agent: { session } }) => {
    const [, ...seqs] = session.surface.nodes
    const lifecycle = { compactionId: crypto.randomUUID(), turn: null }
    const source = { kind: 'compact-checkpoint', compactionId: lifecycle.compactionId }
    session.append('user/message',
      { id: crypto.randomUUID(), role: 'user', content: [{ type: 'text', text: 'Forgotten.' }], source },
      { surfaceOp: { op: 'replace', startSeq: seqs[0], endSeq: seqs.at(-1) }, sourceEventSeqs: seqs })
    return { kind: 'success', text: 'Done.' }
  } })
}
"""


@contextmanager
def frozen_engine(host):
    engine = psutil.Process(host.engine_pid())
    engine.suspend()
    try:
        yield engine
    finally:
        with suppress(psutil.NoSuchProcess):
            engine.resume()


def test_it_survives_a_restart_and_uninstall_and_one_that_is_owed_comes_after_a_restart(new_host):
    host = new_host(rows=[window_row()])
    host.model.compaction = KEPT_NOTHING
    sessions = {path: host.session() for path in ("command", "pressure", "overflow")}
    for path, session in sessions.items():
        compact(session, path, RULE)
    retired = host.session()
    retired.prompt(RULE, *steps_to("pressure"))
    retired.prompt("More.", long_step(10_000, input_tokens=55_000))
    assert "A newer one follows" in retired.requests()[-1].text
    owing = host.session()
    owing.prompt(RULE, *steps_to("command"))
    with frozen_engine(host):
        owing.command("/compact")
        assert not messages(owing, COMPACTION_KIND)
        host.stop()

    def go_on():
        for session in (*sessions.values(), retired, owing):
            logged = len(messages(session, COMPACTION_KIND))
            session.prompt("Go on.")
            assert RULE in only_note(session.requests()[-1], session)
            assert len(messages(session, COMPACTION_KIND)) == max(logged, 1)

    host.start().engine_pid()
    go_on()
    host.stop()
    host.uninstall()
    host.start()
    go_on()


def test_a_dead_engine_costs_no_turn_and_the_note_comes_later(host, at_work, path):
    def summarise(_):
        psutil.Process(host.engine_pid()).kill()
        return KEPT_NOTHING

    host.model.compaction = summarise
    compact(at_work, path)
    at_work.command("/handoff")  # Waits until the engine is back.
    at_work.prompt("Go on.")
    assert RULE in only_note(at_work.requests()[-1], at_work)


def test_a_slow_engine_costs_one_wait_and_its_late_note_is_not_out_of_date(host, at_work):
    at_work.prompt("Read on.", *steps_to("command"))
    with frozen_engine(host):
        at_work.command("/compact")
        at_work.prompt("First, rename it.")
        at_work.prompt("Then document it.")
        first, second = at_work.requests()[-2:]
        assert "First, rename it." in first.text and not notes_in(second, at_work)
        assert second.arrived - first.arrived < 4 and at_work.last_turn_completed()
    wait_until(lambda: messages(at_work, COMPACTION_KIND), "the note")
    at_work.prompt("Go on.")
    note = only_note(at_work.requests()[-1], at_work)
    assert RULE in note and "Current request: the user's last message above" in note


@pytest.mark.parametrize("path", ["pressure", "overflow"])
def test_a_slow_engine_costs_no_turn_in_the_middle_of_one(host, at_work, path):
    with frozen_engine(host):
        assert RULE not in compact(at_work, path).text
    at_work.command("/handoff")
    at_work.prompt("Go on.")
    assert RULE in only_note(at_work.requests()[-1], at_work)


def test_cancelling_during_the_wait_keeps_the_prompt(host, at_work):
    at_work.prompt("Read on.", *steps_to("command"))
    with frozen_engine(host):
        at_work.command("/compact")
        steps, requests = len(at_work.events("step/start")), len(at_work.requests())
        at_work.send("Never use globals.")
        wait_until(lambda: len(at_work.events("step/start")) > steps)
        at_work.cancel()
        at_work.wait_idle()
    assert len(at_work.requests()) == requests
    assert messages(at_work, "user").count("Never use globals.") == 1


def test_it_stays_beside_another_compaction_engine(new_host, tmp_path):
    session = new_host(rows=[plugin_row(tmp_path / "forgetful.mjs", OTHER_ENGINE)]).session()
    session.prompt(RULE)
    assert session.command("/forget")["kind"] == "success"
    session.prompt("Go on.")
    request = session.requests()[-1]
    assert "Forgotten." in request.text and RULE in only_note(request, session)
