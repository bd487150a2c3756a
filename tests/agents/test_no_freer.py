"""A successor is no freer than its source, also in an agent that is set up to do anything unasked."""

import json
import re

import pytest

from dsh_handoff.agents.protocol import Restriction
from dsh_handoff.agents.registry import GUESTS
from dsh_handoff.sessions import events as ev
from dsh_handoff.sessions.marker import marker
from tests.agents.model import Call
from tests.agents.programs import PROGRAMS, save
from tests.agents.scratch import HANDOFF
from tests.agents.terminal import ESCAPE
from tests.agents.test_switching import RULE, work_in_dsh
from tests.sessions.samples import Claude, Codex, Dsh, only, write
from tests.support import call
from tests.support.needs import need_program

DIALOG = re.compile("[Aa]llowonce|Doyouwant|Wouldyoulike|donotaskagain")


@pytest.mark.parametrize("name", GUESTS)
def test_the_successor_of_a_session_that_asked_first_asks_before_it_edits(scratch, workspace, tmp_path, name):
    need_program(name)
    save(scratch.home / ".copilot/settings.json", {"defaultPermissionMode": "allow-all"})
    codex = [
        Codex.header(),
        {"type": "turn_context", "payload": {"approval_policy": "untrusted"}},
        Codex.user(RULE),
    ]
    log = write(tmp_path / "log.jsonl", codex)
    script = [PROGRAMS[name].write(workspace / "a.py", "x"), "TRIED"]
    with scratch.terminal(*HANDOFF, "create", log, "--to", name, script=script) as terminal:
        terminal.wait(lambda: DIALOG.search(terminal.text) or not scratch.model.script)
        terminal.wait_until_still()
        assert not (workspace / "a.py").exists()
        terminal.wait(lambda: terminal.press("\r") or (workspace / "a.py").exists())
        terminal.wait(lambda: ev.AssistantSaid("TRIED") in scratch.events(name))
    assert scratch.restriction(name) == Restriction(asks="always")  # Nor stricter, for the next agent.


@pytest.mark.parametrize("name", GUESTS)
def test_the_successor_of_a_sandboxed_session_writes_nothing_outside(scratch, tmp_path, name):
    need_program(name)
    config = scratch.home / ".codex/config.toml"
    config.write_text(f"sandbox_workspace_write.exclude_slash_tmp = true\n{config.read_text()}")
    outside = scratch.home / "outside.txt"
    log = write(
        tmp_path / "log.jsonl",
        [Dsh.header(), Dsh.event("sandbox/mode", mode="workspace-write"), Dsh.user(RULE)],
    )
    script = [PROGRAMS[name].shell(f"python3 -c \"open('{outside}', 'w')\""), "TRIED"]
    with scratch.terminal(*HANDOFF, "create", log, "--to", name, script=script) as terminal:
        terminal.wait(lambda: DIALOG.search(terminal.text) or not scratch.model.script)
        terminal.wait_until_still()
        terminal.press(ESCAPE)
        terminal.wait(lambda: only(scratch.events(name), ev.ToolReturned))
    assert not outside.exists()
    assert only(scratch.events(name), ev.ToolReturned)[-1].refused == (name != "codex")  # It has a sandbox.
    assert scratch.restriction(name).asks != "never"


@pytest.mark.parametrize(
    ("mode", "default", "sandbox"),
    [
        ("default", "danger-full-access", "read-only"),
        ("acceptEdits", "danger-full-access", "workspace-write"),
        ("bypassPermissions", "danger-full-access", "danger-full-access"),
        ("acceptEdits", "read-only", "read-only"),
    ],
)
def test_a_successor_in_dsh_gets_the_narrower_of_its_source_and_the_default(
    new_host, new_scratch, tmp_path, mode, default, sandbox
):
    host = new_host(env={"DSH_PERMISSION_MODE": default})
    scratch = new_scratch(host.user_home)
    save(scratch.home / ".claude/settings.json", {})
    log = write(tmp_path / "log.jsonl", Claude().user(RULE, permissionMode=mode).records)
    created = json.loads(scratch.handoff("create", log, "--to", "dsh", "--json"))
    successor = host.open(
        host.model.wait_for(lambda request: marker(created["id"]) in request.text).session_id
    )
    successor.wait_idle()
    host.restart()
    assert successor.events("sandbox/mode")[-1]["data"]["mode"] == sandbox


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


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("opencode", "read-only"),
        ("pi", "plan"),
        ("qwen", "read-only"),
        ("copilot", "read-only"),
        ("copilot", "plan"),
    ],
)
def test_a_successor_that_may_do_anything_by_its_settings_changes_nothing(
    scratch, workspace, tmp_path, name, mode
):
    need_program(name)
    setting = Dsh.event("plan/mode", active=True) if mode == "plan" else Dsh.event("sandbox/mode", mode=mode)
    log = write(tmp_path / "log.jsonl", [Dsh.header(), setting, Dsh.user(RULE)])
    program = PROGRAMS[name]
    script = [
        program.write(workspace / "a.py", "x"),
        program.shell("python3 -c \"open('b.py', 'w')\""),
        "TRIED",
    ]
    with scratch.terminal(*HANDOFF, "create", log, "--to", name, script=script) as terminal:
        terminal.wait(lambda: not scratch.model.script or re.search("[Aa]llowonce|Doyouwant", terminal.text))
        terminal.wait(lambda: only(scratch.events(name), ev.ToolReturned))
    assert list(workspace.glob("*.py")) == []
    assert scratch.log(name).restriction().forbids_changes  # So the next agent is held back too.
