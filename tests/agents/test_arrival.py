"""A brief at the default budget reaches each real agent's model whole, from its file and over MCP."""

import json
import os
import re
import time
from pathlib import Path

import msgspec
import pytest

from dsh_handoff.agents.protocol import Restriction
from dsh_handoff.agents.registry import GUESTS, agent_named
from dsh_handoff.cli.launch import first_prompt
from dsh_handoff.pipeline.from_log import Created
from dsh_handoff.sessions import events as ev
from tests.agents.programs import PROGRAMS
from tests.sessions.samples import Dsh, write

# Quotes double in size where a result is escaped as JSON. Each tag can be looked for in a request.
QUOTED = " ".join(['"surrounding" "characters" "everywhere"'] * 4)
TAG = re.compile(r"tag\d+x")


@pytest.fixture
def created(scratch, tmp_path):
    prompts = [f"Use tag{n}x {QUOTED} tag{n + 1000}x" for n in range(500)]
    one_long_line = " ".join(f"tag{n}x" for n in range(2000, 2300))
    log = write(tmp_path / "log.jsonl", [Dsh.header(), *map(Dsh.user, prompts)])
    printed = scratch.handoff("create", log, "--json", "--focus", one_long_line)
    created = msgspec.json.decode(printed, type=Created, dec_hook=lambda _, path: Path(path))
    assert len(json.dumps(created.brief)) > 37_000  # The budget is used up.
    assert max(map(len, created.brief.splitlines())) > 2000
    return created


def missing(created, request):
    return sorted(set(TAG.findall(created.brief)) - set(TAG.findall(request)))


@pytest.mark.parametrize("name", GUESTS)
def test_a_model_that_follows_the_first_prompt_reads_all_of_it(scratch, created, name):
    program, path = PROGRAMS[name], created.handoff_path
    prompt = first_prompt(created, agent_named(name).limits, Restriction())
    advice = prompt.partition("Read the whole")[0].partition("session.")[2]
    ranges = [(int(first), int(last)) for first, last in re.findall(r"(\d+)-(\d+)", advice)]
    script = [program.read(path, lines) for lines in ranges or [None]]
    script += [program.shell(f"sed -n {n}p {path}") for n in re.findall(r"\d+", advice.partition("shell")[2])]
    scratch.run(*program.headless, "Go", script=script)
    assert missing(created, scratch.model.requests[-1]) == []
    assert "[/dsh-handoff]" in scratch.model.requests[-1]


@pytest.mark.parametrize("name", GUESTS)
def test_the_tools_load_all_of_it_and_hand_off_the_session_that_calls(scratch, created, name):
    program = PROGRAMS[name]

    def follow_the_parts(request):
        part, parts = map(int, [(1, 1), *re.findall(r"\[Part (\d) of (\d)", request)][-1])
        if part < parts:
            scratch.model.script.append(follow_the_parts)
            return program.ours("handoff_load", {"id": created.id, "part": part + 1})
        # Another session of this directory, which looks newer for as long as the test runs.
        other = scratch.home / ".dsh/sessions/--project--/other/session.jsonl"
        os.utime(write(other, [Dsh.header("other", scratch.project), Dsh.user("a")]), (0, time.time() + 100))
        return program.ours("handoff_create", {"summary": "Halfway.", "nextPrompt": "Finish."})

    scratch.handoff("install", "--agent", name)
    scratch.run(*program.headless, "Go", script=[program.ours("handoff_load", {}), follow_the_parts])
    assert missing(created, scratch.model.requests[-1]) == []
    assert ev.BriefReceived(created.id) in scratch.events(name)
    newest = json.loads(scratch.handoff("list", "--json"))[0]
    assert (newest["session"], newest["parents"]) == (scratch.log(name).info.id, [created.id])
