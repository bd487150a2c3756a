"""What only the real Copilot CLI can show: its dialogs, its rewind, and what it keeps beside its log."""

import subprocess

from dsh_handoff.sessions import events as ev
from tests.agents.model import Call
from tests.agents.programs import PROGRAMS
from tests.agents.scratch import HANDOFF
from tests.agents.terminal import CLEAR_LINE
from tests.sessions.samples import failed_edits, only, outcomes, said
from tests.support import wait_until

COPILOT = PROGRAMS["copilot"]


def test_work_in_the_background_long_output_and_todos(scratch, workspace):
    todos = "INSERT INTO todos (id, title, status) VALUES ('a', 'plan', 'done'), ('b', 'ship', 'pending')"
    background = {"description": "Wait", "mode": "async", "shellId": "late"}
    child = {"description": "Look around", "prompt": "a task", "agent_type": "explore", "name": "helper"}

    def hand_off_while_it_runs(_):
        """Copilot CLI deletes long output when it ends."""
        wait_until(lambda: 2 in outcomes(scratch.events("copilot")).values(), "the log to reach the disk")
        subprocess.run([*HANDOFF, "create"], cwd=workspace, env=scratch.env, check=True)
        return Call("task", child | {"mode": "background"})

    script = [
        Call("sql", {"description": "Plan", "query": todos}),
        COPILOT.edit(workspace / "README.md", "absent", "b"),
        Call("bash", {"command": "sleep 0.5; exit 4", **background}),
        Call("read_bash", {"shellId": "late", "delay": 30}),
        COPILOT.shell("echo '<shellId: 1 completed with exit code 9>'"),
        COPILOT.shell("seq 40000; echo needle; seq 40000; exit 2"),
        hand_off_while_it_runs,
        *["The answer."] * 3,
    ]
    scratch.run("copilot", "--name", "Tidy: the docs", "-p", "start", script=script)
    events = scratch.events("copilot")
    assert said(events) == ["start"]
    assert list(outcomes(events).values()) == [4, 0, 2]
    assert failed_edits(events) == [(str(workspace / "README.md"),)]
    assert ev.TodosSet((ev.Todo("plan", "completed"), ev.Todo("ship", "pending"))) in events
    assert only(events, ev.SubagentReported) == [ev.SubagentReported("Look around", "The answer.")]
    assert ev.Titled("Tidy: the docs") in events
    assert only(events, ev.BranchSeen) == [ev.BranchSeen("main")]
    assert "40000\n    needle" in scratch.handoff("search", "needle")


def test_a_question_a_refusal_a_rewind_and_a_move(scratch, workspace):
    (workspace / "sub").mkdir()
    del scratch.env["COPILOT_ALLOW_ALL"]
    form = {"properties": {"database": {"type": "string", "enum": ["Postgres", "SQLite"]}}}
    script = [
        Call("ask_user", {"message": "Which one?", "requestedSchema": form}),
        COPILOT.shell("rm README.md"),
    ]
    with scratch.terminal(
        *COPILOT.interactive, "start", script=[*script, "FIRST", "SECOND", "THIRD"]
    ) as terminal:
        terminal.expect("SQLite")
        terminal.press("\r")
        terminal.expect("No, and tell")
        terminal.press("3")
        terminal.enter("keep the file")
        scratch.wait_for(terminal, "copilot", ev.AssistantSaid("FIRST"))
        terminal.enter("regret")
        scratch.wait_for(terminal, "copilot", ev.AssistantSaid("SECOND"))
        terminal.enter("/rewind")
        terminal.wait(lambda: terminal.press("\r") or "regret" not in said(scratch.events("copilot")))
        terminal.press(CLEAR_LINE)
        terminal.enter(f"/cd {workspace / 'sub'}")
        terminal.expect("Changed working directory")
        terminal.wait_until_still()
        terminal.enter("instead")
        terminal.wait(lambda: ev.AssistantSaid("THIRD") in scratch.events("copilot"))
    events = scratch.events("copilot")
    assert said(events) == ["start", "Postgres", "keep the file", "instead"]
    assert [result.refused for result in only(events, ev.ToolReturned)] == [False, True]
    assert scratch.log("copilot").info.cwd == str(workspace / "sub")


def test_a_fork_has_the_words_of_its_source(scratch):
    with scratch.terminal(
        *COPILOT.interactive, "Never touch migrations/", script=["FIRST", "SECOND"]
    ) as terminal:
        scratch.wait_for(terminal, "copilot", ev.AssistantSaid("FIRST"))
        source = scratch.log("copilot").info.id
        terminal.enter("/fork")
        terminal.expect("Forked from")
        terminal.wait_until_still()
        terminal.enter("Go on")
        terminal.wait(lambda: ev.AssistantSaid("SECOND") in scratch.events("copilot"))
    assert scratch.log("copilot").info.id != source
    assert said(scratch.events("copilot")) == ["Never touch migrations/", "Go on"]
    assert scratch.restriction("copilot").asks == "never"
