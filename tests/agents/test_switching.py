"""`create --to`, with the real agents."""

import json
import re

from dsh_handoff.agents.dsh.agent import DshLog
from dsh_handoff.agents.dsh.places import dsh_session_log
from dsh_handoff.agents.registry import GUESTS, TITLES
from dsh_handoff.sessions import events as ev
from dsh_handoff.sessions.marker import marker
from dsh_handoff.store.store import Store
from tests.agents.programs import PROGRAMS
from tests.agents.scratch import HANDOFF
from tests.support import bash, call, wait_until
from tests.support.handoffs import section
from tests.support.needs import need_program

RULE = "Never touch migrations/"
POINTER = re.compile(r"continue the work: (\S+?\.md)")


def work_in_dsh(host, workspace, *commands):
    session = host.session(workspace)
    for command in commands:
        session.command(command)
    session.prompt(RULE, bash("echo seen-in-dsh-$((1+1))"), "The end.")

    def is_stored():
        path = dsh_session_log(host.home / "sessions", session.id)
        return any(ev.AssistantSaid("The end.") in log.events() for log in DshLog.readable([path]))

    wait_until(is_stored, "the log to reach the disk")
    return session


def take_over(scratch, name):
    """The model reads the file that its first prompt names, and the user adds a rule."""
    need_program(name)
    program, before = PROGRAMS[name], len(scratch.model.requests)
    script = [
        lambda request: program.read(scratch.project / POINTER.search(request)[1]),
        program.shell(f"echo seen-in-{name}-$((1+1))"),
        "READY",
        "NOTED",
    ]
    with scratch.terminal(*HANDOFF, "create", "--to", name, script=script) as terminal:
        scratch.wait_for(terminal, name, ev.AssistantSaid("READY"))
        terminal.enter(rule_in(name))
        terminal.wait(lambda: ev.AssistantSaid("NOTED") in scratch.events(name))
    return scratch.model.requests[before : before + 2]


def rule_in(name):
    return f"Always use tabs, said in {name}"


def test_a_chain_through_every_agent_and_back(new_host, new_scratch, workspace):
    host = new_host()
    scratch = new_scratch(host.user_home)
    work_in_dsh(host, workspace)
    rules = [RULE]
    for name in GUESTS:
        first, second = take_over(scratch, name)
        assert marker(json.loads(scratch.handoff("list", "--json"))[0]["id"]) in first
        assert [rule for rule in rules if rule not in second] == []
        rules.append(rule_in(name))

    host.model.script_next(*(call("handoff_recall", query=f"seen-in-{name}-2") for name in TITLES))
    created = json.loads(scratch.handoff("create", "--to", "dsh", "--json"))
    successor = host.open(
        host.model.wait_for(lambda request: marker(created["id"]) in request.text).session_id
    )
    words = section(successor.first_request().text, "The user's own words")
    assert re.findall("|".join([*rules, "taking over"]), words) == rules
    successor.wait_idle()
    assert successor.workspace == workspace
    for name, result in zip(TITLES, successor.tool_results(), strict=True):
        assert f"seen-in-{name}-2" in result["text"]
        assert f"seen-in-{name}-2" in scratch.handoff("search", f"seen-in-{name}-2")
    chain = json.loads(scratch.handoff("show", "--json"))["chain"]
    assert [(member["hop"], member["agent"]) for member in chain] == list(enumerate(TITLES, 1))


def test_dsh_opens_an_offer_when_it_next_starts_and_stays_read_only(new_host, new_scratch, workspace):
    host = new_host()
    work_in_dsh(host, workspace, "/permission read-only")
    host.stop()
    created = json.loads(new_scratch(host.user_home).handoff("create", "--to", "dsh", "--json"))
    host.start()
    request = host.model.wait_for(lambda request: marker(created["id"]) in request.text)
    assert RULE in request.text
    successor = host.open(request.session_id)
    successor.wait_idle()
    wait_until(lambda: Store(host.home / "dsh-handoff").load(created["id"]).step == "done")
    host.restart()
    successor.prompt("Go on", call("write", file_path="a.py", content="x"))
    assert successor.tool_results()[-1]["isError"]
    assert not (workspace / "a.py").exists()
    assert len([row for row in host.sessions(workspace) if not row["blank"]]) == 2
