"""`create --to`, with the real DSH, Claude Code and Codex."""

import json
import re

from dsh_handoff.agents.dsh.agent import DshLog
from dsh_handoff.agents.dsh.places import dsh_session_log
from dsh_handoff.sessions import events as ev
from dsh_handoff.sessions.marker import marker
from tests.agents.model import Call
from tests.agents.scratch import HANDOFF
from tests.support import bash, call, wait_until
from tests.support.handoffs import section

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


def take_over(scratch, agent, shell, words):
    """The model reads the file that its first prompt names. Returns that request and the next."""
    before = len(scratch.model.requests)
    script = [
        lambda request: shell(f"cat {POINTER.search(request)[1]}; echo seen-in-{agent}-$((1+1))"),
        "READY",
    ]
    with scratch.terminal(*HANDOFF, "create", "--to", agent, script=[*script, "NOTED"]) as terminal:
        terminal.expect("READY")
        terminal.enter(words)
        terminal.wait(lambda: ev.AssistantSaid("NOTED") in scratch.events(agent))
    return scratch.model.requests[before : before + 2]


def test_a_chain_through_all_three_agents_and_back(new_host, new_scratch, workspace):
    host = new_host()
    scratch = new_scratch(host.user_home)
    work_in_dsh(host, workspace)

    first, second = take_over(
        scratch, "claude", lambda line: Call("Bash", {"command": line}), "Always use tabs"
    )
    assert marker(json.loads(scratch.handoff("list", "--json"))[0]["id"]) in first
    assert RULE in second

    def in_codex(line):
        return Call("exec", f"text(await tools.exec_command({json.dumps({'cmd': line})}))")

    first, second = take_over(scratch, "codex", in_codex, "Do not push")
    assert POINTER.search(first)
    assert RULE in second
    assert "Always use tabs" in second

    host.model.script_next(
        *(call("handoff_recall", query=f"seen-in-{a}-2") for a in ("dsh", "claude", "codex"))
    )
    created = json.loads(scratch.handoff("create", "--to", "dsh", "--json"))
    successor = host.open(
        host.model.wait_for(lambda request: marker(created["id"]) in request.text).session_id
    )
    words = section(successor.first_request().text, "The user's own words")
    assert re.findall(f"{RULE}|Always use tabs|Do not push|taking over", words) == [
        RULE,
        "Always use tabs",
        "Do not push",
    ]
    successor.wait_idle()
    assert successor.workspace == workspace
    for agent, result in zip(("dsh", "claude", "codex"), successor.tool_results(), strict=True):
        assert f"seen-in-{agent}-2" in result["text"]
        assert f"seen-in-{agent}-2" in scratch.handoff("search", f"seen-in-{agent}-2")
    chain = json.loads(scratch.handoff("show", "--json"))["chain"]
    assert [(member["agent"], member["hop"]) for member in chain] == [("dsh", 1), ("claude", 2), ("codex", 3)]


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
    host.restart()
    successor.prompt("Go on", call("write", file_path="a.py", content="x"))
    assert successor.tool_results()[-1]["isError"]
    assert not (workspace / "a.py").exists()
    assert len([row for row in host.sessions(workspace) if not row["blank"]]) == 2


def test_a_read_only_session_has_no_freer_successor_in_any_agent(new_host, new_scratch, workspace):
    """Both agents are set up to write without asking, and DSH does so by default."""
    host = new_host()
    scratch = new_scratch(host.user_home)
    work_in_dsh(host, workspace, "/permission read-only")

    touch = Call("exec", 'text(await tools.exec_command({cmd: "touch a.py"}))')
    with scratch.terminal(*HANDOFF, "create", "--to", "codex", script=[touch, "TRIED"]) as terminal:
        terminal.expect("TRIED")
        terminal.wait(lambda: ev.TurnEnded() in scratch.events("codex"))
    assert scratch.log("codex").restriction().read_only

    with scratch.terminal(*HANDOFF, "create", "--to", "claude", script=["PLANNING"]) as terminal:
        terminal.expect("PLANNING")
        terminal.wait(lambda: ev.TurnEnded() in scratch.events("claude"))
    assert "Plan mode is active" in scratch.model.requests[-1]

    def in_dsh(agent):
        source = scratch.log(agent).info.id
        created = json.loads(scratch.handoff("create", source, "--to", "dsh", "--json"))
        successor = host.open(
            host.model.wait_for(lambda request: marker(created["id"]) in request.text).session_id
        )
        successor.wait_idle()
        return successor

    assert in_dsh("claude").events("plan/mode")[-1]["data"]["active"]
    successor = in_dsh("codex")
    successor.prompt("Go on", call("write", file_path="a.py", content="x"))
    assert successor.tool_results()[-1]["isError"]
    assert not (workspace / "a.py").exists()
