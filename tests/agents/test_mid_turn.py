"""An agent that compacts in the middle of a turn gets the ledger back as early as it allows."""

import re

import pytest

from dsh_handoff.sessions import events as ev
from dsh_handoff.sessions.marker import END_MARKER
from tests.agents.model import Reply
from tests.agents.programs import PROGRAMS
from tests.sessions.samples import only

RULE = "Never touch migrations/"
SUMMARY = "<state_snapshot>A summary without the rule.</state_snapshot>"
ASKS_FOR_A_SUMMARY = re.compile("Please create a detailed summary|You are the component that summarizes")
STEPS = 20


# Qwen Code does not wait for the hook, so how many requests miss the ledger depends on the machine.
@pytest.mark.parametrize(
    ("name", "tokens", "most_missed"),
    [("opencode", 125_000, 0), ("pi", 125_000, 0), ("qwen", 172_000, STEPS), ("copilot", 125_000, 1)],
)
def test_the_ledger_comes_within_the_turn(scratch, name, tokens, most_missed):
    program = PROGRAMS[name]

    def step(number):
        return lambda request: (
            "Done." if END_MARKER in request else program.shell(f"sleep 0.5; echo {number}")
        )

    scratch.handoff("install", "--agent", name)
    scratch.model.aside = lambda request: ASKS_FOR_A_SUMMARY.search(request) and Reply(SUMMARY, tokens)
    script = [program.shell("seq 3000"), Reply(program.shell("echo full"), tokens), *map(step, range(STEPS))]
    scratch.run(*program.headless, RULE, script=script)
    events = scratch.events(name)
    assert len(only(events, ev.Compacted)) == 1
    *missed, last = (request for request in scratch.model.requests if "A summary" in request)
    assert len(missed) <= most_missed
    assert RULE in last.partition("[dsh-handoff ")[2].partition(END_MARKER)[0]
    assert last.count(END_MARKER) == 1
    assert not any(END_MARKER in result.text for result in only(events, ev.ToolReturned))
