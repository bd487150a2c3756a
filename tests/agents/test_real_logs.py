"""The readers against logs that Claude Code and Codex write during the test."""

import json
import re

from dsh_handoff.sessions import events as ev
from tests.agents.model import Call, Reply
from tests.agents.programs import save
from tests.agents.terminal import CLEAR_LINE, ESCAPE, UP
from tests.sessions.samples import changes, failed_edits, only, outcomes, said

SHIFT_TAB = "\x1b[Z"


def patch(*lines):
    text = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return Call("exec", f"await tools.apply_patch({json.dumps(text)})")


def test_claude_code_at_work(scratch, workspace):
    script = [
        Call("Bash", {"command": "echo no; exit 3"}),
        Call("Bash", {"command": "grep absent README.md"}),
        Call("Bash", {"command": "exit 4", "run_in_background": True}),
        Call("Bash", {"command": "sleep 1; seq 40000; echo needle; seq 40000"}),
        Call("Write", {"file_path": str(workspace / "a.py"), "content": "x"}),
        Call("Edit", {"file_path": str(workspace / "c.py"), "old_string": "x", "new_string": "y"}),
        Call("Agent", {"description": "Child", "prompt": "a task", "run_in_background": False}),
        Call("Write", {"file_path": str(workspace / "child.py"), "content": "x"}),
    ]
    scratch.run("claude", "-p", "Never touch migrations/", script=script)
    scratch.run("claude", "-c", "-p", "/compact", script=["The summary."])
    scratch.run("claude", "-c", "-p", "go on")
    events = scratch.events("claude")
    assert said(events) == ["Never touch migrations/", "go on"]
    assert list(outcomes(events).values()) == [3, 1, 4, 0]
    assert changes(events, workspace) == [("created", "a.py"), ("created", "child.py")]
    assert failed_edits(events) == [(str(workspace / "c.py"),)]
    assert "The summary." in only(events, ev.Compacted)[0].summary
    assert only(events, ev.SubagentReported) == [ev.SubagentReported("Child", "Done.")]
    scratch.handoff("create")
    assert "40000\n    needle" in scratch.handoff("search", "needle")


def test_claude_code_with_a_question_and_a_rewind(scratch):
    options = [{"label": "Postgres", "description": "a"}, {"label": "SQLite", "description": "b"}]
    question = {"question": "Which one?", "header": "db", "multiSelect": False, "options": options}
    script = [Call("AskUserQuestion", {"questions": [question]}), "FIRST", "SECOND", "THIRD"]
    with scratch.terminal("claude", "start", script=script) as terminal:
        terminal.expect("SQLite")
        terminal.press("\r")
        terminal.expect("FIRST")
        terminal.enter("regret")
        terminal.expect("SECOND")
        terminal.press(ESCAPE, pause=0.2)
        terminal.press(ESCAPE)
        terminal.expect("Rewind")
        terminal.press(UP)
        terminal.press("\r")
        terminal.expect("Restore conversation")
        terminal.press("\r")
        terminal.press(CLEAR_LINE)
        terminal.enter("instead")
        terminal.wait(lambda: ev.AssistantSaid("THIRD") in scratch.events("claude"))
    assert said(scratch.events("claude")) == ["start", "Postgres", "instead"]


def refused(events):
    described = {call.id: call.command for call in only(events, ev.ToolCalled)}
    return [described[result.id] for result in only(events, ev.ToolReturned) if result.refused]


def test_claude_code_keeps_words_typed_by_every_route(scratch, workspace):
    def write_the_plan(request):
        return Call(
            "Write", {"file_path": re.search(r"/[\w/.-]+/plans/[\w-]+\.md", request)[0], "content": "# Tabs"}
        )

    def logged(operation):
        return f'"operation":"{operation}"' in scratch.log("claude").path.read_text()

    permissions = {"defaultMode": "default", "disableAutoMode": "disable", "allow": ["Bash(sh:*)"]}
    settings = {"showClearContextOnPlanAccept": True, "permissions": permissions}
    (scratch.home / ".claude/settings.json").write_text(json.dumps(settings))
    (workspace / "wait.sh").write_text("until [ -e go ]; do sleep 0.1; done")
    script = [Call("Bash", {"command": line}) for line in ("touch a", "touch b", "sh wait.sh")]
    script += ["FIRST", write_the_plan, Call("ExitPlanMode", {}), "SECOND"]
    with scratch.terminal("claude", "start", script=script) as terminal:
        for command, keys, words in (("touch a", "", "keep it small"), ("touch b", UP, "use make")):
            terminal.expect(command)
            terminal.expect("proceed?")
            terminal.press("", pause=1)  # A new dialog ignores keys at first.
            terminal.press(keys)
            terminal.press("\t")
            terminal.enter(words)
        terminal.expect("wait.sh")
        terminal.enter("taken back")
        terminal.wait(lambda: logged("enqueue"))
        terminal.press(UP)
        terminal.wait(lambda: logged("popAll"))
        terminal.press(CLEAR_LINE)
        terminal.enter("mid turn")
        terminal.wait(lambda: ev.UserSaid("mid turn") in scratch.events("claude"))  # As after a kill.
        (workspace / "go").touch()
        terminal.expect("FIRST")
        terminal.enter("/plan split it")
        terminal.expect("clear context")
        terminal.wait(lambda: scratch.log("claude").restriction().plan_mode)
        terminal.press("", pause=1)
        terminal.press(UP)
        terminal.press("use tabs")
        terminal.press(SHIFT_TAB)
        terminal.wait(lambda: ev.AssistantSaid("SECOND") in scratch.events("claude"))
    events = scratch.events("claude")
    assert said(events) == ["start", "keep it small", "use make", "mid turn", "/plan split it", "use tabs"]
    assert len(list(scratch.log("claude").path.parent.glob("*.jsonl"))) == 2
    assert refused(events) == ["touch b"]
    assert only(events, ev.PlanSet)[-1] == ev.PlanSet("# Tabs")
    assert not scratch.log("claude").restriction().forbids_changes


def test_codex_at_work(scratch, workspace):
    def parent_waits_and_child_writes(request):
        if "Task name: /root/child\\nSender: /root\\n" in request:
            return patch("*** Add File: child.py", "+x")
        return Call("wait_agent", {"timeout_ms": 30_000}, "collaboration")

    script = [
        Call("exec", 'await tools.exec_command({cmd: "echo no; exit 3", workdir: ".git"})'),
        patch("*** Update File: README.md", "*** Move to: NEW.md", "@@", "-# Sample", "+# New"),
        patch("*** Update File: c.py", "@@", "-x", "+y"),
        Call("spawn_agent", {"task_name": "child", "message": "a task"}, "collaboration"),
        *[parent_waits_and_child_writes] * 2,
    ]
    scratch.run("codex", "exec", "Never touch migrations/", script=script)
    overflow = [Reply(Call("exec", "text(1)"), input_tokens=250_000), "The summary."]
    scratch.run("codex", "exec", "resume", scratch.log("codex").info.id, "go on", script=overflow)
    events = scratch.events("codex")
    assert said(events) == ["Never touch migrations/", "go on"]
    assert outcomes(events) == {"cd .git && echo no; exit 3": 3}
    assert changes(events, workspace) == [
        ("deleted", "README.md"),
        ("created", "NEW.md"),
        ("created", "child.py"),
    ]
    assert failed_edits(events) == [(str(workspace / "c.py"),)]
    assert "The summary." in only(events, ev.Compacted)[0].summary


def test_codex_with_a_refusal_questions_and_a_title(scratch):
    options = [{"label": "Postgres", "description": "a"}, {"label": "SQLite", "description": "b"}]
    question = {"id": "db", "header": "db", "question": "Which one?", "options": options}
    escalated = {"cmd": "touch a", "sandbox_permissions": "require_escalated", "justification": "why"}
    script = [
        Call("exec", "await tools.update_plan({plan: [{step: 'ship', status: 'pending'}]})"),
        Call("exec", f"await tools.exec_command({json.dumps(escalated)})"),
        Call("request_user_input", {"questions": [question]}),
        "FIRST",
    ]
    flags = ["-s", "read-only", "-a", "on-request", "-c", "tools.update_plan.enabled=true"]
    with scratch.terminal("codex", *flags, "start", script=script) as terminal:
        terminal.expect("Would you like")
        terminal.press("", pause=1)
        terminal.press(ESCAPE)
        terminal.wait(lambda: ev.Interrupted() in scratch.events("codex"))
        terminal.enter("/rename The parser")
        terminal.enter("/plan choose")
        terminal.expect("SQLite")
        terminal.press("", pause=1)
        terminal.press("\t")
        terminal.enter("version 17")
        terminal.wait(lambda: ev.TurnEnded() in scratch.events("codex"))
    events = scratch.events("codex")
    assert said(events) == ["start", "choose", "Postgres; version 17"]
    assert refused(events) == ["touch a"]
    assert only(events, ev.TodosSet, ev.Titled) == [
        ev.TodosSet((ev.Todo("ship", "pending"),)),
        ev.Titled("The parser"),
    ]
    assert scratch.log("codex").restriction()[:2] == (True, True)


def test_codex_with_a_rewind(scratch):
    with scratch.terminal("codex", "start", script=["FIRST", "SECOND", "THIRD"]) as terminal:
        terminal.expect("FIRST")
        terminal.enter("regret")
        terminal.expect("SECOND")
        terminal.press(ESCAPE)
        terminal.press(ESCAPE)
        terminal.expect("rewind")
        terminal.press("\r")
        terminal.expect("regret")
        terminal.press(CLEAR_LINE)
        terminal.enter("instead")
        terminal.wait(lambda: ev.AssistantSaid("THIRD") in scratch.events("codex"))
    assert said(scratch.events("codex")) == ["start", "instead"]


def test_what_is_typed_to_a_subagent_of_claude_code_is_the_users(scratch, workspace):
    """The first message joins its turn, and the second wakes it."""
    save(scratch.home / ".claude/settings.json", {"permissions": {"allow": ["Bash"]}})

    def as_the_subagent(request):
        if "Delegate it" in request:
            return None
        waiting = Call("Bash", {"command": "until [ -e go ]; do sleep 0.1; done"})
        return "Noted." if "vendor/" in request else waiting

    def subagents_events():
        return [event for child in scratch.log("claude").subagents(()) for event in child.events()]

    scratch.model.aside = as_the_subagent
    start = Call("Agent", {"description": "Look", "prompt": "a task", "run_in_background": True})
    arguments = ("--permission-mode", "manual", "Delegate it")
    with scratch.terminal("claude", *arguments, script=[start, "STARTED"]) as terminal:
        terminal.wait(lambda: ev.AssistantSaid("STARTED") in scratch.events("claude"))
        terminal.wait(lambda: terminal.press("\x1b[B") or "entertoview" in terminal.text)
        terminal.press("\r")
        terminal.enter("Keep off vendor/")
        (workspace / "go").touch()
        terminal.wait(lambda: ev.AssistantSaid("Done.") in scratch.events("claude"))
        terminal.enter("Use tabs")
        terminal.wait(lambda: ev.Injected(ev.TYPED_TO_SUBAGENT, "Use tabs") in subagents_events())
    brief = json.loads(scratch.handoff("create", "--json"))["brief"]
    assert "2. (typed to a subagent) Keep off vendor/\n" in brief
    assert "\n4. " not in brief
    assert "3. (typed to a subagent) Use tabs\n" in brief
    assert "Keep off vendor/" in scratch.handoff("search", "vendor")
