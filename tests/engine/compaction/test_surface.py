"""How much room a note gets."""

import pytest

from dsh_handoff.engine.compaction.surface import Surface
from dsh_handoff.pipeline.pressure import CompactionPolicy, Route

POLICY = CompactionPolicy(threshold_ratio=0.8, headroom_tokens=65_536)


@pytest.mark.parametrize(
    ("window", "given", "room"),
    [
        (1_000_000, {"tokens": 130_000}, 8000),
        (0, {}, 8000),
        (32_000, {"tokens": 10_000}, 3000),  # An eighth of the window less the reply's 8,000.
        (128_000, {"tokens": 50_464}, 2000),  # Half of what is left before DSH compacts, at 54,464.
        (128_000, {"tokens": 40_464, "entering_tokens": 10_000}, 2000),
        (1_000_000, {"is_retry": True, "freed_tokens": 6000}, 3000),
        (1_000_000, {"is_retry": True, "freed_tokens": 100}, 1500),
    ],
)
def test_room(window, given, room):
    surface = Surface(session_id="s", window=window, route=Route("p", "m", 8000), policy=POLICY, **given)
    assert surface.room(8000) == room
