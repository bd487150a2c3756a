"""The table of steps."""

from typing import get_args

import pytest

from dsh_handoff.sessions.events import SessionInfo
from dsh_handoff.store.journal import NEXT_STEPS, Handoff, Kind, Settings


def opened(kind, successor="new"):
    source = SessionInfo("dsh", "old", "/a")
    return Handoff(
        id="0" * 16,
        kind=kind,
        created_at=0,
        source=source,
        successor_id=successor,
        settings=Settings(cwd="/a"),
    )


def usual_way(handoff):
    yield handoff
    while not handoff.has_ended:
        yield (handoff := handoff.at(NEXT_STEPS[handoff.kind, handoff.step][0]))


@pytest.mark.parametrize("kind", get_args(Kind))
def test_every_kind_reaches_done_and_no_step_is_a_dead_end(kind):
    assert list(usual_way(opened(kind)))[-1].step == "done"
    reached = {step for (of, _), steps in NEXT_STEPS.items() if of == kind for step in steps}
    assert {step for step in reached if (kind, step) not in NEXT_STEPS} <= {"done", "failed", "cancelled"}


def test_a_handoff_whose_successor_has_the_brief_cannot_fail():
    with pytest.raises(ValueError, match="briefed to failed"):
        opened("handoff").at("written").at("created").at("briefed").at("failed")


@pytest.mark.parametrize(
    ("kind", "successor", "steps"),
    [
        ("handoff", "new", ["briefed", "done"]),
        ("move", "new", ["created", "done"]),
        ("move", "old", []),
        ("copy", "new", []),
        ("document", None, []),
    ],
)
def test_when_a_successor_has_taken_over(kind, successor, steps):
    assert [record.step for record in usual_way(opened(kind, successor)) if record.has_taken_over] == steps
