"""What only the real OpenCode can show: its dialogs, its undo, and its database while it runs."""

import json

from dsh_handoff.sessions import events as ev
from tests.agents.model import Call
from tests.agents.programs import PROGRAMS, save
from tests.agents.terminal import ESCAPE
from tests.sessions.samples import changes, failed_edits, only, outcomes, said

OPENCODE = PROGRAMS["opencode"]


def test_a_question_a_refusal_an_interruption_and_an_undo(scratch, workspace):
    scratch.env["OPENCODE_PERMISSION"] = json.dumps({"bash": {"*": "allow", "rm *": "ask"}})
    (workspace / "sub").mkdir()
    options = [{"label": "Postgres", "description": "a"}, {"label": "SQLite", "description": "b"}]
    script = [
        Call("todowrite", {"todos": [{"content": "ship", "status": "pending", "priority": "high"}]}),
        OPENCODE.read(workspace / "README.md"),
        OPENCODE.edit(workspace / "README.md", "absent", "x"),
        Call("bash", {"command": "seq 400; echo needle; seq 40000; exit 2", "workdir": "sub"}),
        Call("question", {"questions": [{"question": "Which one?", "header": "db", "options": options}]}),
        OPENCODE.shell("rm README.md"),
        OPENCODE.write(workspace / "regret.py", "x"),
        OPENCODE.shell("touch started; sleep 60"),
    ]
    with scratch.terminal(*OPENCODE.interactive, "start", script=script) as terminal:
        terminal.expect("SQLite")
        terminal.press("\r")
        terminal.expect("Reject")
        terminal.press(ESCAPE)
        terminal.wait(
            lambda: any(result.refused for result in only(scratch.events("opencode"), ev.ToolReturned))
        )
        terminal.wait_until_still()
        terminal.enter("regret")
        terminal.wait((workspace / "started").exists)
        terminal.press(ESCAPE)
        terminal.press(ESCAPE)
        scratch.wait_for(terminal, "opencode", ev.Interrupted())
        assert changes(scratch.events("opencode"), workspace) == [("created", "regret.py")]
        terminal.enter("/undo")
        terminal.wait(lambda: "regret" not in said(scratch.events("opencode")))
        events = scratch.events("opencode")
        scratch.handoff("create")
    assert said(events) == ["start", "Postgres"]
    assert changes(events, workspace) == []
    assert not (workspace / "regret.py").exists()
    assert failed_edits(events) == [(str(workspace / "README.md"),)]
    assert only(events, ev.ToolCalled)[1].reads == (str(workspace / "README.md"),)
    assert outcomes(events)["cd sub && seq 400; echo needle; seq 40000; exit 2"] == 2
    assert ev.TodosSet((ev.Todo("ship", "pending"),)) in events
    assert "needle\n    1\n" in scratch.handoff("search", "needle")


def test_commands_count_as_they_were_typed_also_in_a_fork(scratch, workspace):
    save(workspace / ".opencode/commands/tidy.md", "Tidy up what is named: $ARGUMENTS\nStatus: !`echo clean`")
    skill = "---\nname: polish\ndescription: Polishes\n---\nThe skill's own text."
    save(scratch.home / ".config/opencode/skills/polish/SKILL.md", skill)
    scratch.run("opencode", "run", "--command", "tidy", "docs/")
    for command, argument in [("init", "briefly"), ("polish", "README.md"), ("review", "main")]:
        scratch.run("opencode", "run", "--continue", "--command", command, argument)
    scratch.run("opencode", "run", "--continue", "--fork", "Tidy")
    typed = ["/tidy docs/", "/init briefly", "/polish README.md", "/review main", "Tidy"]
    assert said(scratch.events("opencode")) == typed
