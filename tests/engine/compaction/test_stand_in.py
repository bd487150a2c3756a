"""When DSH's own summary fails."""

import pytest

from tests.support import Reply, bash, wait_until
from tests.support.compactions import KEPT_NOTHING, OVERFLOW, compact, only_note, steps_to
from tests.support.handoffs import hand_off, held

RULE = "Never touch migrations/."
CUT_OFF = Reply("Half a summ", stop_reason="max_tokens")


@pytest.mark.parametrize(
    ("failure", "cause"),
    [(Reply("Private words.", status=500), "server failed"), (OVERFLOW, "too long"), (CUT_OFF, "used up")],
    ids=["fails", "overflows", "cut off"],
)
def test_the_ledger_stands_in_and_the_turn_goes_on(host, at_work, path, failure, cause):
    host.model.compaction = failure
    request = compact(at_work, path, "Now add eviction.")
    note = only_note(request, at_work)
    assert all(kept in note for kept in (RULE, "Now add eviction.", "cache.py", "stands in"))
    assert "No summary could be written" in request.text and cause in request.text
    assert "Half a summ" not in request.text and "Private words." not in request.text


def test_a_reply_with_no_text_is_a_failure_too(host, at_work):
    host.model.compaction = bash("true")
    assert "stands in" in only_note(compact(at_work, "overflow"), at_work)


def test_a_passing_failure_costs_no_summary(host, at_work):
    replies = iter([Reply("Later.", status=429), KEPT_NOTHING])
    host.model.compaction = lambda _: next(replies)
    request = compact(at_work, "overflow")
    assert KEPT_NOTHING in request.text and "stands in" not in request.text


def test_the_last_real_summary_is_kept_and_ours_is_not_taken_for_one(host, at_work):
    host.model.compaction = "The flaky test was a clock problem."
    compact(at_work, "overflow")
    host.model.compaction = CUT_OFF
    assert "a clock problem" in only_note(compact(at_work, "overflow"), at_work)
    assert "No summary could be written" not in hand_off(at_work).brief


def test_history_is_not_given_up_for_a_key_that_the_turn_needs_too(host, at_work):
    host.model.compaction = Reply("Bad key.", status=401)
    at_work.prompt("Read on.", *steps_to("command"))
    assert at_work.command("/compact")["kind"] == "error"
    assert not at_work.events("compaction/summary")


def test_a_cancelled_summary_stays_cancelled(host, at_work):
    host.model.compaction = slow = held(text=KEPT_NOTHING)
    at_work.send("Read on.", *steps_to("overflow"))
    wait_until(lambda: at_work.requests("compaction"))
    at_work.cancel()
    at_work.wait_idle()
    slow.gate.set()
    assert not at_work.events("compaction/summary")


def test_with_the_setting_off_the_failure_stands(host, at_work):
    host.configure(restoreAfterCompaction=False)
    host.model.compaction = CUT_OFF
    at_work.prompt("Read on.", *steps_to("overflow"))
    assert not at_work.last_turn_completed() and not at_work.events("compaction/summary")
