import pytest

from dsh_handoff.config import parse_config
from dsh_handoff.pipeline.pressure import CompactionPolicy, Gauge, Route, compaction_point
from dsh_handoff.sessions import events as ev


@pytest.mark.parametrize(
    ("measure", "reached"), [("turns", 2), ("steps", 3), ("context", 0.25), ("tokens", 250)]
)
@pytest.mark.parametrize(
    ("suffix", "level"), [("Watch", "watch"), ("Soft", "recommended"), ("Urgent", "urgent")]
)
def test_lowering_one_threshold_alone_sets_the_level(measure, reached, suffix, level):
    gauge = Gauge()
    for event in [ev.WindowSet(1000), *[ev.TurnStarted()] * 2, *[ev.ModelAnswered(40, 200, 10)] * 3]:
        gauge.add(event)
    just_above = reached + (0.01 if measure == "context" else 1)
    assert gauge.reading(parse_config({measure + suffix: just_above})).level == "low"
    reading = gauge.reading(parse_config({measure + suffix: reached}))
    assert reading.level == level
    assert [each.name for each in reading.measures if each.level == level] == [measure]


def worn(turns, steps, context):
    gauge = Gauge()
    for event in [
        ev.WindowSet(10**6),
        *[ev.TurnStarted()] * turns,
        *[ev.ModelAnswered(context, 0, 0)] * steps,
    ]:
        gauge.add(event)
    return gauge


@pytest.mark.parametrize(
    ("turns", "steps", "context", "settings", "level"),
    [
        (21, 21, 900, {}, "watch"),
        (40, 2000, 63_999, {}, "watch"),
        (21, 21, 64_000, {}, "recommended"),
        (5, 900, 64_000, {}, "urgent"),
        (22, 677, 240_000, {}, "recommended"),
        (21, 21, 900, {"turnsSoft": 21}, "recommended"),
        (40, 40, 900, {"turnsSoft": 21}, "recommended"),
        (40, 40, 900, {"turnsUrgent": 35}, "urgent"),
        (40, 40, 900, {"stepsSoft": 100}, "watch"),
    ],
)
def test_default_counts_ask_for_no_handoff_from_a_small_context(turns, steps, context, settings, level):
    assert worn(turns, steps, context).reading(parse_config(settings)).level == level


def test_a_compaction_that_leaves_little_takes_the_advice_back():
    gauge = worn(25, 100, 200_000)
    gauge.add(ev.Compacted("Short.", 190_000))
    reading = gauge.reading(parse_config({}))
    assert reading.level == "watch"
    assert [measure.name for measure in reading.measures if measure.held_back] == ["turns"]


def test_the_compaction_point_follows_the_models_own_policy():
    own = CompactionPolicy("p", "small", threshold_ratio=0.5)
    policy = CompactionPolicy(threshold_ratio=0.8, headroom_tokens=65_536, model_policies=(own,))
    assert compaction_point(10**6, Route("p", "large", 256_000), policy) == 678_464
    assert compaction_point(10**6, Route("p", "small", 256_000), policy) == 500_000
    assert compaction_point(128_000, Route("p", "large", 256_000), policy) == 128_000
    assert compaction_point(10**6, Route("p", "large"), None) == 10**6
