"""When a failed request is tried again. The figures are those of DSH's default policy."""

import pytest
from msgspec.structs import replace

from dsh_handoff.engine.model_replies import Reply, RetryPolicy, failure_with_remedy

POLICY = RetryPolicy("normal", 5, ("RATE_LIMIT",), 500, 10_000, 0.1)
LIMITED = Reply("error", failure="RATE_LIMIT")


def test_the_wait_doubles_until_the_retries_are_used_up():
    *waits, last = (POLICY.delay_ms(LIMITED, retries) for retries in range(6))
    assert waits == pytest.approx([500, 1000, 2000, 4000, 8000], rel=0.101)
    assert last is None


def test_the_providers_own_wait_is_kept_unless_it_is_too_long():
    assert POLICY.delay_ms(replace(LIMITED, retry_after_ms=3000), 0) == 3000
    assert POLICY.delay_ms(replace(LIMITED, retry_after_ms=60_000), 0) is None


def test_always_takes_any_error_that_can_pass_but_not_for_ever():
    always = replace(POLICY, mode="always")
    assert POLICY.delay_ms(Reply("error", failure="AUTH"), 0) is None
    assert always.delay_ms(Reply("error", failure="AUTH"), 9) == 10_000
    assert always.delay_ms(Reply("error", failure="AUTH"), 10) is None
    assert always.delay_ms(Reply("error", failure="CONTEXT_WINDOW_EXCEEDED"), 0) is None
    assert always.delay_ms(Reply("aborted"), 0) is None


def test_an_unknown_failure_keeps_its_code_in_both_languages():
    told = failure_with_remedy(Reply("error", failure="ODD"))
    assert told == (
        "The request to the model failed (ODD). Try again.",
        "向模型发出的请求失败（ODD）。请重试。",
    )
