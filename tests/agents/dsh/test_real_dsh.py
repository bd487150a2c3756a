"""The reader against logs that DSH writes during the test."""

import re

import pytest

from dsh_handoff.agents.dsh.places import dsh_session_log
from dsh_handoff.agents.find import open_log
from dsh_handoff.sessions import events as ev
from tests.sessions.samples import Dsh, changes, failed_edits, lines, only, outcomes, read, with_subagents
from tests.support import Host, Reply, bash, call, wait_until
from tests.support.tab import chromium


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    with Host(tmp_path_factory.mktemp("host"), plugin=False) as running:
        yield running


def stored(session, until=lambda events: ev.AssistantSaid("The end.") in events):
    def caught_up():
        path = dsh_session_log(session.host.home / "sessions", session.id)
        events = with_subagents(open_log(path)) if path else []
        return until(events) and events

    events = wait_until(caught_up, "the log to reach the disk")
    assert not only(events, ev.Unreadable)
    return events


def test_a_working_session(session, workspace):
    (workspace / "sub").mkdir()
    session.prompt(
        "Never touch migrations/",
        call("write", file_path="a.py", content="one"),
        call("edit", file_path="a.py", old_string="one", new_string="two"),
        call("edit", file_path="c.py", old_string="x", new_string="y"),
        call("todo_write", todos=[{"content": "ship", "status": "in_progress"}]),
        bash("echo '[exit code: 9]'"),
        bash("seq 100000; exit 3"),
        bash("kill -9 $$"),
        call("working_directory", cd="sub"),
        call("write", file_path="b.py", content="b"),
        Reply("The end.", input_tokens=700, cache_read_tokens=50),
    )
    events = stored(session)
    assert only(events, ev.UserSaid) == [ev.UserSaid("Never touch migrations/")]
    assert changes(events, workspace) == [("created", "a.py"), ("edited", "a.py"), ("created", "sub/b.py")]
    assert failed_edits(events) == [(str(workspace / "c.py"),)]
    assert outcomes(events) == {"echo '[exit code: 9]'": 0, "seq 100000; exit 3": 3, "kill -9 $$": None}
    assert any(result.spills for result in only(events, ev.ToolReturned))
    assert ev.TodosSet((ev.Todo("ship", "in_progress"),)) in events
    assert only(events, ev.ModelAnswered)[-1] == ev.ModelAnswered(700, 50, 20)
    assert only(events, ev.WindowSet) and only(events, ev.Titled)


def test_history_under_another_header_keeps_its_own_directory(session, workspace, tmp_path):
    session.prompt("Go", call("write", file_path="a.py", content="x"), "The end.")
    stored(session)
    _, *records = open_log(dsh_session_log(session.host.home / "sessions", session.id)).records()
    moved = read(tmp_path, lines([Dsh.header(cwd="/elsewhere")]) + b"\n".join(records))
    assert only(moved, ev.ToolCalled)[0].targets == (str(workspace / "a.py"),)


def test_a_background_command_ends_with_its_exit_code(session):
    session.prompt("Build", bash("sleep 0.3; echo 3 failed; exit 4", run_in_background=True))
    events = stored(session, lambda events: 4 in outcomes(events).values())
    assert [result.running for result in only(events, ev.ToolReturned)] == [True, False]
    assert only(events, ev.UserSaid) == [ev.UserSaid("Build")]
    started = only(events, ev.ToolReturned)[0]
    session.prompt("Read it", call("job_output", job_id=started.text.split()[-1]), "The end.")
    assert only(stored(session), ev.CommandPrinted) == [ev.CommandPrinted(started.id, "3 failed", True, True)]


def test_calls_inside_run_code(host, workspace):
    session = host.session(workspace, "ptc")
    code = "await tools.write({file_path: 'a.py', content: '1'}); await tools.bash(%s)"
    code %= "{command: 'exit 2', description: 'Fail'}"
    session.prompt("Go", call("run_code", code=code, description="Write and fail"), "The end.")
    events = stored(session)
    assert changes(events, workspace) == [("created", "a.py")]
    assert outcomes(events) == {"exit 2": 2}


def test_the_persistent_shell_of_the_minimal_preset(host, workspace):
    session = host.session(workspace, "minimal")
    session.prompt("Go", call("bash", command="(exit 7)"), call("bash", command="true"), "The end.")
    assert outcomes(stored(session)) == {"(exit 7)": 7, "true": 0}


def test_a_subagents_edits_count_and_its_task_is_not_the_users(host, session, workspace):
    host.model.script_next(call("write", file_path="child.py", content="c"), "Written.")
    session.prompt("Delegate", call("subagent", description="Child", prompt="Write child.py"))
    events = stored(session, lambda events: changes(events, workspace))
    assert changes(events, workspace) == [("created", "child.py")]
    assert ["prompt: Write child.py" in c.arguments for c in only(events, ev.ToolCalled)] == [True]
    assert only(events, ev.UserSaid) == [ev.UserSaid("Delegate")]
    events = stored(session, lambda events: only(events, ev.SubagentReported))
    assert only(events, ev.SubagentReported) == [ev.SubagentReported("Child", "Written.")]


def test_a_cancelled_question_stays_open(session):
    session.send("Set it up", call("ask_user_question", questions=[{"id": "db", "question": "Which one?"}]))
    wait_until(lambda: session.events("tool/call"), "the question")
    session.cancel()
    events = stored(session, lambda events: ev.Interrupted() in events)
    assert [asked.text for asked in only(events, ev.Asked)] == ["Which one?"]
    assert not only(events, ev.Answered)


def test_plan_goal_and_compaction(host, session):
    session.prompt("Start " + "here " * 2000, "Started. " * 2000)
    session.command("/plan keep the API")
    session.wait_idle()
    session.command("/compact")
    session.command("/plan off")
    session.command("/goal ship it")
    session.command("/goal clear")
    events = stored(session, lambda events: ev.GoalSet(None, "cleared") in events)
    assert [said.text for said in only(events, ev.UserSaid)][1:] == ["keep the API", "/goal ship it"]
    assert ev.GoalSet("ship it") in events
    (compacted,) = only(events, ev.Compacted)
    assert host.model.compaction in compacted.summary


def test_what_the_user_turns_down_in_the_browser(new_host):
    host = new_host(plugin=False)
    session = host.session()
    session.command("/permission read-only")
    session.prompt("Hello.")
    escalated = bash("touch a", sandbox_permissions="workspace-write", justification="It has to write.")
    question = call("ask_user_question", questions=[{"id": "db", "question": "Which one?"}])
    with chromium() as browser:
        page = browser.new_page(locale="en-US")
        page.goto(host.url)
        page.get_by_text("Scripted session").first.click()
        session.send("Go", escalated, question, "The end.")
        page.get_by_role("button", name="Reject").click()
        page.get_by_role("button", name=re.compile("Dismiss|Cancel|Close")).filter(visible=True).last.click()
        session.wait_idle()
    events = stored(session, lambda events: len(only(events, ev.ToolReturned)) == 2)
    assert [result.refused for result in only(events, ev.ToolReturned)] == [True, False]
    asked, answered = ([event.id for event in only(events, kind)] for kind in (ev.Asked, ev.Answered))
    assert len(asked) == 2
    assert answered == asked
