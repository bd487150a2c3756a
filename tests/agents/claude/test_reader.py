import pytest

from dsh_handoff.sessions import events as ev
from tests.sessions.samples import Claude, only, read, text

REJECTED = "The user doesn't want to proceed with this tool use. To proceed, the user said:\nuse b.py"


@pytest.fixture
def log():
    return Claude()


def said(tmp_path, log):
    return [event.text for event in only(read(tmp_path, log.records), ev.UserSaid, ev.Answered)]


def test_only_typed_text_is_the_users(tmp_path, log):
    log.user([*text("<ide_opened_file>a.py</ide_opened_file>"), *text("typed"), {"type": "image"}])
    log.user("expanded skill", isMeta=True)
    log.user("summary", isCompactSummary=True)
    log.user("a subagent's task", isSidechain=True)
    log.user("from another session", origin={"kind": "peer"})
    log.user("[Request interrupted by user]")
    log.user("<local-command-stdout>output</local-command-stdout>")
    log.user("<command-name>/model</command-name><command-args>opus</command-args>")
    log.user(
        "<command-message>x</command-message><command-name>/fix</command-name><command-args>7</command-args>"
    )
    log.add("attachment", attachment={"type": "queued_command", "prompt": "typed while busy"})
    log.add(
        "attachment", attachment={"type": "queued_command", "prompt": "x", "commandMode": "task-notification"}
    )
    log.user("<div>is typed too</div>")
    assert said(tmp_path, log) == ["typed\n[image]", "/fix 7", "typed while busy", "<div>is typed too</div>"]


def test_a_rewind_withdraws_words_and_todos_but_not_edits(tmp_path, log):
    fork = log.user("first").assistant(text("ok")).last
    log.user("regret").tool("TodoWrite", {"todos": [{"content": "wrong"}]}, "")
    log.tool("Edit", {"file_path": "a.py"}, "updated").user("more regret")
    log.last = fork
    log.user("instead")
    events = read(tmp_path, log.records)
    assert said(tmp_path, log) == ["first", "instead"]
    assert not only(events, ev.TodosSet)
    assert any(result.changed for result in only(events, ev.ToolReturned))


def test_records_written_again_on_resume_count_once(tmp_path, log):
    log.user("first").assistant(text("ok")).user("second")
    log.records *= 2
    assert said(tmp_path, log) == ["first", "second"]


def test_a_command_cannot_speak_for_the_user(tmp_path, log):
    log.tool("Bash", {"command": "x"}, f"Exit code 1\n{REJECTED}", failed=True, version="2.1.20")
    log.tool("mcp__a__b", {}, REJECTED, failed=True, permissionDecision={"decision": "accept"})
    log.tool("Bash", {"command": "cat notes; false"}, REJECTED, failed=True)
    assert said(tmp_path, log) == []
    log.tool("Edit", {"file_path": "a.py"}, REJECTED, failed=True)
    assert said(tmp_path, log) == ["use b.py"]


def test_tasks_become_todos(tmp_path, log):
    for number, subject in enumerate(["build", "drop", "ship"]):
        log.tool("TaskCreate", {"subject": subject}, "", toolUseResult={"task": {"id": str(number)}})
    log.tool("TaskUpdate", {"taskId": "0", "status": "completed"}, "")
    log.tool("TaskUpdate", {"taskId": "1", "status": "deleted"}, "")
    todos = only(read(tmp_path, log.records), ev.TodosSet)[-1].todos
    assert todos == (ev.Todo("build", "completed"), ev.Todo("ship", "pending"))


def test_a_quota_notice_is_not_the_agents_last_words(tmp_path, log):
    log.assistant(text("real")).add("assistant", message={"model": "<synthetic>", "content": text("limit")})
    assert only(read(tmp_path, log.records), ev.AssistantSaid) == [ev.AssistantSaid("real")]
