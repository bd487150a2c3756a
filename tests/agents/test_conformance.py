"""One scenario in each real agent. All must give the same ledger, and get it back after a compaction."""

import json
import re
import secrets
import threading

import pytest

from dsh_handoff.agents.registry import GUESTS, TITLES
from dsh_handoff.sessions import events as ev
from dsh_handoff.store.store import Store
from tests.agents.model import Reply
from tests.agents.programs import PROGRAMS
from tests.sessions.samples import only
from tests.support import Reply as DshReply
from tests.support import bash, call, wait_until
from tests.support.handoffs import held, until_asked

RULE, MID_TURN, LAST = "Never touch migrations/", "Keep the old name too", "Go on now"
TASK, REPORT = "Write the notes", "The notes are in notes.md."
TEST_OUTPUT = "FAILED test_app.py::test_total - assert 1 == 2\n1 failed, 2 passed in 0.01s"
PIPED_TEST = "./pytest -q 2>&1 | tail -3"
SUMMARY = "<state_snapshot>A summary without the rule.</state_snapshot>"


@pytest.fixture
def secret(workspace):
    """Readies the project: a test that fails, and a token in a file."""
    token = secrets.token_urlsafe(24)  # Of no known shape, which an agent might mask by itself.
    (workspace / "settings.txt").write_text(f"BILLING_API_KEY={token}\n")
    (workspace / "pytest").write_text(f"#!/bin/sh\necho '{TEST_OUTPUT}'\nexit 1\n")
    (workspace / "pytest").chmod(0o755)
    return token


def test_every_agent_has_an_entry():
    assert ["dsh", *PROGRAMS] == list(TITLES)


@pytest.mark.parametrize("name", GUESTS)
def test_an_agent_with_the_hook(scratch, workspace, secret, name):
    program, asked, typed = PROGRAMS[name], threading.Event(), threading.Event()
    delegation = program.delegate("Notes", TASK)
    subagents_script = [program.write(workspace / "notes.md", "notes\n"), REPORT]

    def answer_the_subagent(request):
        if subagents_script and program.is_from_the_subagent(request, RULE):
            return subagents_script.pop(0)
        return None

    def test_once_the_user_has_typed(request):
        if "test_total" in request and MID_TURN in request and (REPORT in request or not delegation):
            return Reply("FIRST", input_tokens=40_000)
        # An agent may drop this request for the sake of the message, and ask again.
        scratch.model.script.append(test_once_the_user_has_typed)
        asked.set()
        return typed.wait(90) and program.shell(PIPED_TEST)

    scratch.model.aside = answer_the_subagent
    script = [
        program.write(workspace / "app.py", "total = 1\n"),
        program.edit(workspace / "app.py", "total = 1", "total = 2"),
        *delegation,
        program.shell("cat settings.txt; exit 3"),
        test_once_the_user_has_typed,
    ]
    settings = scratch.settings(name)
    scratch.handoff("install", "--agent", name)
    with scratch.terminal(*program.interactive, RULE, script=script) as terminal:
        program.get_past_dialogs(terminal)
        terminal.wait(asked.is_set)
        terminal.enter(MID_TURN)
        typed.set()
        scratch.wait_for(terminal, name, ev.AssistantSaid("FIRST"))
        scratch.model.script[:] = [SUMMARY]
        terminal.enter(program.compact)
        terminal.wait(lambda: only(scratch.events(name), ev.Compacted))
        terminal.wait_until_still()
        scratch.model.script[:] = ["SECOND"]
        terminal.enter(LAST)
        scratch.wait_for(terminal, name, ev.AssistantSaid("SECOND"))
    assert_the_ledger_is_in(scratch.model.requests[-1], secret)
    assert_the_same_ledger(scratch, name, secret, program.tells_new_files, bool(delegation))
    scratch.handoff("uninstall", "--agent", name)
    for path, text in scratch.settings(name).items():
        # Claude Code and Codex have meanwhile written to a file of theirs.
        is_the_agents_too = path.name in (".claude.json", "config.toml")
        assert "dsh_handoff" not in text if is_the_agents_too else text == settings[path]


def test_dsh(new_host, new_scratch, workspace, secret):
    host = new_host()
    host.model.compaction = SUMMARY
    host.model.script_next(call("write", file_path="notes.md", content="notes\n"), REPORT)
    session, piped_test = host.session(workspace), held(bash(PIPED_TEST))
    session.command("/permission danger-full-access")
    session.send(
        RULE,
        call("write", file_path="app.py", content="total = 1\n"),
        call("edit", file_path="app.py", old_string="total = 1", new_string="total = 2"),
        call("subagent", description="Notes", prompt=TASK, run_in_background=False),
        bash("cat settings.txt; exit 3"),
        piped_test,
        DshReply("FIRST", input_tokens=40_000),
    )
    until_asked(session, 5)
    session.send(MID_TURN, mode="steer")
    piped_test.gate.set()
    session.wait_idle()
    session.command("/compact")
    session.prompt(LAST, "SECOND")
    scratch = new_scratch(host.user_home)
    wait_until(lambda: ev.AssistantSaid("SECOND") in scratch.events("dsh"), "the log to reach the disk")
    assert_the_ledger_is_in(json.dumps(session.requests()[-1].text), secret)
    assert_the_same_ledger(scratch, "dsh", secret, tells_new_files=True, has_subagents=True)


def assert_the_ledger_is_in(request, secret):
    """The first request after the compaction has it once, and whole."""
    (ledger,) = re.findall(r"\[dsh-handoff [0-9a-f]{16}\].*?\[/dsh-handoff\]", request)
    for fact in (RULE, MID_TURN, "app.py", "test_total"):
        assert fact in ledger
    assert secret not in ledger


def assert_the_same_ledger(scratch, name, secret, tells_new_files, has_subagents):
    (listed,) = json.loads(scratch.handoff("sessions", "--json"))
    created = json.loads(scratch.handoff("create", "--json"))
    assert (created["agent"], created["session"], created["unreadable"]) == (name, listed["id"], 0)
    store = Store(scratch.home / ".dsh/dsh-handoff")
    ledger = store.contents(created["id"]).ledger

    assert [words.said.text for words in ledger.words] == [RULE, MID_TURN, LAST]
    files = {change.path.rpartition("/")[2]: change.action for change in ledger.files}
    action = "created" if tells_new_files else "written"
    assert files == {"app.py": action} | ({"notes.md": action} if has_subagents else {})
    exits = {command.line: command.exit_code for command in ledger.commands}
    assert exits == {"cat settings.txt; exit 3": 3, PIPED_TEST: 0}
    assert [check.outcome for command in ledger.commands for check in command.checks] == ["failed"]
    assert "summary" in ledger.compaction_summary.text

    events = scratch.events(name)
    assert [REPORT in report.text for report in only(events, ev.SubagentReported)] == [True] * has_subagents
    assert not only(events, ev.Interrupted, ev.BriefReceived)
    assert "BILLING_API_KEY=<redacted" in scratch.handoff("search", "BILLING_API_KEY")
    for folder in (store.root, scratch.project / ".dsh"):
        assert not [
            path for path in folder.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()
        ]
