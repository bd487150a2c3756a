"""What Codex's calls and subagents did, and what lies outside its rollout's records."""

import json

import pytest

from dsh_handoff.agents.find import find_session, newest_session, open_log
from dsh_handoff.agents.protocol import Restriction
from dsh_handoff.sessions import events as ev
from tests.sessions.samples import Codex, only, read, text, write


@pytest.fixture
def events(tmp_path):
    return lambda *records, **header: read(tmp_path, [Codex.header(**header), *records])


def script(code, output="Script completed"):
    return [
        Codex.item("custom_tool_call", call_id="s", name="exec", input=code),
        Codex.item("custom_tool_call_output", call_id="s", output=output),
    ]


def ran(command, **item):
    return Codex.event(
        "item_completed", item={"type": "CommandExecution", "id": "c", "command": command, **item}
    )


def turn(**settings):
    return {"type": "turn_context", "payload": settings}


@pytest.mark.parametrize(
    ("root", "cwd", "command"),
    [
        ("/project", "file:///project", "make"),
        ("/project", "file:///project/back%20end", "cd 'back end' && make"),
        ("/project", "/elsewhere", "cd /elsewhere && make"),
        ("C:\\work", "file:///C:/work/api", "cd api && make"),
    ],
)
def test_a_command_has_its_directory_and_its_time(events, root, cwd, command):
    call, result = events(ran("make", cwd=cwd, exit_code=2) | {"timestamp": "1970-01-01T00:01:00Z"}, cwd=root)
    assert (call.command, result.exit_code, result.time) == (command, 2, 60)


def test_the_files_that_a_command_prints_are_its_reads(events):
    call, _ = events(ran("sed -n '1,80p' a.py && nl -ba src/b.py | head -n 5; cat > c.py; rg x d.py"))
    assert call.reads == ("/project/a.py", "/project/src/b.py")


@pytest.mark.parametrize(("policy", "refused"), [("on-request", True), ("never", False)])
@pytest.mark.parametrize(
    "records",
    [
        [ran("touch a", status="declined")],
        Codex.tool("a", "shell", {"command": "touch a"}, "exec command rejected by user"),
        Codex.tool("a", "apply_patch", {"input": "*** Add File: a"}, "patch rejected by user"),
        script(
            'await tools.apply_patch("*** Begin Patch\\n*** Add File: a\\n+x")', "aborted by user after 3s"
        ),
    ],
)
def test_a_declined_call_is_refused_only_where_a_person_was_asked(events, records, policy, refused):
    result = events(turn(approval_policy=policy), *records)[-1]
    assert (result.failed, result.refused) == (True, refused)


def test_a_commands_output_or_a_setting_is_no_refusal(events):
    printed = Codex.tool("a", "shell", {"command": "x"}, "Exit code: 1\nOutput:\nrejected by user")
    blocked = Codex.tool(
        "b", "apply_patch", {"input": "*** Add File: a"}, "rejected by user approval settings"
    )
    assert [result.refused for result in only(events(*printed, *blocked), ev.ToolReturned)] == [False, False]


@pytest.mark.parametrize(
    "code",
    [
        "tools.update_plan({plan: [{step: 'Lex', status: 'completed'}, {status: 'pending', step: `Parse`}]})",
        'const plan = [{"step":"Lex","status":"completed"}, '
        '{"step":"Parse","status":"pending"}]; tools.update_plan({plan})',
    ],
)
def test_a_plan_updated_inside_a_script_becomes_the_todos(events, code):
    todos = (ev.Todo("Lex", "completed"), ev.Todo("Parse", "pending"))
    assert only(events(*script(code)), ev.TodosSet) == [ev.TodosSet(todos)]
    assert not only(events(*script(code, "Script failed")), ev.TodosSet)


def test_a_script_that_only_recalls_is_named_as_recall_is(events):
    recall = "text(await tools.mcp__dsh_handoff__handoff_recall({query: 'x'}))"
    assert events(*script(recall))[0].name == "handoff_recall"
    assert events(*script(f"{recall}; tools.mcp__ci__log()"))[0].name == "exec"


def test_a_subagents_answer_stands_once_and_without_its_header(events):
    status = {"completed": "Found a."}
    notice = (
        f"<subagent_notification>{json.dumps({'agent_id': 't', 'status': status})}</subagent_notification>"
    )
    message = "Message Type: FINAL_ANSWER\nSender: /root/lexer\nPayload:\nFound b."
    found = events(
        Codex.event("collab_agent_spawn_end", new_thread_id="t", new_agent_nickname="Erdos"),
        *Codex.tool("w", "wait_agent", {}, json.dumps({"status": {"t": status}})),
        Codex.item("message", role="user", content=text(notice)),
        Codex.item("agent_message", author="/root/lexer", content=text(message)),
    )
    assert only(found, ev.ToolReturned, ev.SubagentReported) == [
        ev.ToolReturned("w", ""),
        ev.SubagentReported("Erdos", "Found a."),
        ev.SubagentReported("lexer", "Found b."),
    ]


def test_the_branch_and_how_each_turn_ended(events):
    ended = [Codex.event("task_complete"), Codex.event("task_complete", error={"message": "500"})]
    assert events(*ended, Codex.event("turn_aborted"), git={"branch": "fix"}) == [
        ev.BranchSeen("fix"),
        ev.TurnEnded(),
        ev.Interrupted(),
        ev.Interrupted(),
    ]


def test_an_archived_session_is_found_where_it_now_works_and_has_its_last_title(tmp_path, monkeypatch):
    for name in ("HOME", "DSH_HOME", "CODEX_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    long_turn = Codex.item("message", role="assistant", content=text("x" * 200_000))
    records = [Codex.header(), Codex.user("a"), turn(cwd=str(tmp_path / "new")), long_turn]
    path = write(tmp_path / "archived_sessions/rollout-thread-1.jsonl", records)
    titles = [("thread-1", "First"), ("thread-1", "Renamed"), ("thread-2", "Another")]
    write(tmp_path / "session_index.jsonl", [{"id": id, "thread_name": title} for id, title in titles])
    log = find_session("thread-1")
    assert log.path == newest_session(tmp_path / "new").path == path
    assert only(log.events(), ev.Titled) == only(log.sample(), ev.Titled) == [ev.Titled("Renamed")]


def test_the_restriction_is_the_last_one_set(tmp_path):
    def after(*records):
        return (
            open_log(write(tmp_path / "log.jsonl", [Codex.header(), *records]))
            .restriction()
            ._replace(asks="never")
        )

    def chosen(*access):
        files = {"type": "restricted", "entries": [{"access": kind} for kind in access]}
        return Codex.event(
            "thread_settings_applied", thread_settings={"permission_profile": {"file_system": files}}
        )

    read_only = turn(sandbox_policy={"type": "read-only"})
    planning = turn(sandbox_policy={"mode": "workspace-write"}, collaboration_mode={"mode": "plan"})
    assert after(read_only) == after(planning, chosen("read")) == Restriction(read_only=True)
    assert after(read_only, planning) == Restriction(plan_mode=True)
    assert after() == after(read_only, chosen("read", "write")) == Restriction()


def test_no_type_of_record_that_codex_defines_counts_as_lost(events):
    types = ("dynamic_tools_updated", "realtime_item", "security_risk_score", "retained_context")
    items = map(Codex.item, ("compaction_trigger", "configuration_update", "context_compaction"))
    message = {"type": "inter_agent_communication", "payload": {"author": "/root/lexer", "content": "Found."}}
    found = events(*({"type": type, "payload": {}} for type in types), *items, message)
    assert found == [ev.SubagentReported("lexer", "Found.")]
