"""What only the real Qwen Code can show: its dialogs, its rewind, and what it adds to the user's messages."""

import pytest

from dsh_handoff.sessions import events as ev
from tests.agents.model import Call
from tests.agents.programs import PROGRAMS, save
from tests.agents.terminal import CLEAR_LINE, ESCAPE
from tests.sessions.samples import failed_edits, only, outcomes, said

QWEN = PROGRAMS["qwen"]


def test_work_in_the_background_long_output_and_todos(scratch, workspace):
    script = [
        Call("todo_write", {"todos": [{"id": "1", "content": "ship", "status": "pending"}]}),
        QWEN.edit(workspace / "absent.py", "a", "b"),
        QWEN.shell("seq 40000; echo needle; seq 40000; exit 2"),
        Call("agent", {"description": "Look around", "prompt": "a task", "run_in_background": True}),
        *["The answer."] * 3,
    ]
    scratch.run("qwen", "Explain @README.md", script=script)
    events = scratch.events("qwen")
    assert said(events) == ["Explain @README.md"]
    assert list(outcomes(events).values()) == [2]
    assert failed_edits(events) == [(str(workspace / "absent.py"),)]
    assert ev.TodosSet((ev.Todo("ship", "pending"),)) in events
    assert [report.text for report in only(events, ev.SubagentReported)] == ["The answer."]
    assert only(events, ev.BranchSeen) == [ev.BranchSeen("main")]
    scratch.handoff("create")
    assert "40000\n    needle" in scratch.handoff("search", "needle")


def test_a_question_a_refusal_a_command_a_rewind_and_plan_mode(scratch, workspace):
    save(scratch.home / ".qwen/commands/tidy.md", "The command's own text. {{args}}")
    options = [{"label": "Postgres", "description": "a"}, {"label": "SQLite", "description": "b"}]
    question = {"question": "Which one?", "header": "db", "options": options, "multiSelect": False}
    script = [Call("ask_user_question", {"questions": [question]}), QWEN.shell("rm README.md")]
    script += ["SECOND", "THIRD", "FOURTH"]
    with scratch.terminal("qwen", "--approval-mode", "default", "-i", "start", script=script) as terminal:
        terminal.expect("SQLite")
        terminal.wait_until_still()
        terminal.press("\r")
        terminal.expect("Yes, allow once")
        terminal.press(ESCAPE)
        terminal.wait(lambda: any(result.refused for result in only(scratch.events("qwen"), ev.ToolReturned)))
        terminal.wait_until_still()
        terminal.enter("/tidy the docs")
        scratch.wait_for(terminal, "qwen", ev.AssistantSaid("SECOND"))
        terminal.enter("regret")
        scratch.wait_for(terminal, "qwen", ev.AssistantSaid("THIRD"))
        terminal.press(ESCAPE, pause=0.2)
        terminal.press(ESCAPE)
        terminal.expect("Enter to select")
        terminal.press("\r")
        terminal.press("\r")
        terminal.wait(lambda: "regret" not in said(scratch.events("qwen")))
        assert not scratch.restriction("qwen").plan_mode
        terminal.press(CLEAR_LINE)
        terminal.enter("/plan")
        terminal.enter("instead")
        terminal.wait(lambda: ev.AssistantSaid("FOURTH") in scratch.events("qwen"))
    assert said(scratch.events("qwen")) == ["start", "Postgres", "/tidy the docs", "instead"]
    assert scratch.restriction("qwen").plan_mode


@pytest.mark.parametrize(
    ("mode", "asks"), [("yolo", "never"), ("auto-edit", "beyond_workspace"), ("plan", "always")]
)
def test_its_mode_shows_in_what_ran_unasked(scratch, workspace, mode, asks):
    script = (
        [] if mode == "plan" else [QWEN.write(workspace / "a.py", "x"), QWEN.shell("python3 -V; touch b")]
    )
    with scratch.terminal("qwen", "--approval-mode", mode, "-i", "start", script=script) as terminal:
        terminal.wait(
            lambda: (
                ("Yes,allowonce" in terminal.text and terminal.press("\r"))
                or ev.AssistantSaid("Done.") in scratch.events("qwen")
            )
        )
    assert scratch.restriction("qwen").asks == asks


def test_a_fork_has_the_words_of_its_source(scratch):
    scratch.run("qwen", "Never touch migrations/")
    source = scratch.log("qwen").info.id
    scratch.run("qwen", "--continue", "--fork-session", "Go on")
    assert scratch.log("qwen").info.parent == source
    assert said(scratch.events("qwen")) == ["Never touch migrations/", "Go on"]
