"""An agent that compacts in the middle of a turn gets the ledger back as early as it allows."""

import pytest

from dsh_handoff.sessions import events as ev
from tests.agents.model import Reply
from tests.agents.programs import PROGRAMS
from tests.sessions.samples import only

RULE = "Never touch migrations/"
SUMMARY = "<state_snapshot>A summary without the rule.</state_snapshot>"


@pytest.mark.parametrize(
    ("name", "tokens", "asks_with_tools", "requests_missed"),
    [
        ("opencode", 125_000, False, 0),
        ("pi", 125_000, False, 0),
        ("qwen", 172_000, True, 1),
        ("copilot", 125_000, True, 1),
    ],
)
def test_the_ledger_comes_within_the_turn(scratch, name, tokens, asks_with_tools, requests_missed):
    program = PROGRAMS[name]

    scratch.handoff("install", "--agent", name)
    overflow = Reply(program.shell("echo full"), input_tokens=tokens)
    script = [program.shell("seq 3000"), overflow, *[Reply(SUMMARY, tokens)] * asks_with_tools]
    script += [program.shell(f"sleep 1.5; echo step {n}") for n in range(3)]
    scratch.run(*program.headless, RULE, script=script)
    assert len(only(scratch.events(name), ev.Compacted)) == 1
    compacted = [request for request in scratch.model.requests if "A summary" in request]
    assert {request.count("[/dsh-handoff]") for request in compacted[requests_missed:]} == {1}
    assert not any("[/dsh-handoff]" in result.text for result in only(scratch.events(name), ev.ToolReturned))
