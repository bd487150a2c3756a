"""What Claude Code's calls and subagents did, and how its turns ended."""

import pytest

from dsh_handoff.sessions import events as ev
from tests.sessions.samples import Claude, only, read, text


@pytest.fixture
def log():
    return Claude().user("start")


@pytest.fixture
def events(tmp_path, log):
    return lambda *kinds: only(read(tmp_path, log.records), *kinds)


def notification(task, status="completed", **elements):
    inner = "".join(f"<{name}>{value}</{name}>\n" for name, value in elements.items())
    return f"<task-notification><task-id>{task}</task-id><status>{status}</status>{inner}</task-notification>"


def test_a_result_logged_before_its_call_still_counts(log, events):
    log.tool("Edit", {"file_path": "a.py"}, "updated")
    log.records[-2:] = reversed(log.records[-2:])
    call, result = events(ev.ToolCalled, ev.ToolReturned)
    assert (call.id, result.changed) == (result.id, (ev.FileChange("/project/a.py", "edited"),))


def test_a_result_without_any_call_is_kept(log, events):
    del log.tool("Bash", {}, "an orphan").records[-2]
    assert [result.text for result in events(ev.ToolReturned)] == ["an orphan"]


def test_a_call_has_its_directory_and_a_result_its_time(log, events):
    log.tool("Bash", {"command": "make test"}, "", timestamp="1970-01-01T00:01:00.500Z")
    log.cwd = "/project/backend"
    log.tool("Bash", {"command": "make test"}, "", timestamp="soon").tool("Read", {"file_path": "a.py"}, "")
    assert [call.command or call.reads for call in events(ev.ToolCalled)] == [
        "make test",
        "cd backend && make test",
        ("/project/backend/a.py",),
    ]
    assert [result.time for result in events(ev.ToolReturned)] == [60.5, 0, 0]


def test_a_subagents_answer_stands_once_and_without_the_hosts_words(log, events):
    log.tool("Task", {"description": "Old"}, text("Found a.\nagentId: a1 (for resuming)\n<usage>9</usage>"))
    details = {"agentId": "a2", "status": "completed", "content": text("Found b.")}
    log.tool("Agent", {"description": "New"}, text("A preamble.\nFound b."), toolUseResult=details)
    launched = {"agentId": "a3", "status": "async_launched"}
    log.tool("Agent", {"description": "Later"}, "Async agent launched. Do not…", toolUseResult=launched)
    task = {"task_id": "a3", "task_type": "local_agent", "status": "completed", "result": "Found <c>."}
    log.tool("TaskOutput", {}, "Found <c>.", toolUseResult={"task": task})
    log.user(notification("a3", summary="Agent finished", result="Found &lt;c&gt;."))
    log.user(notification("a3", "failed", summary="Agent failed", result="Half."))
    assert events(ev.SubagentReported) == [
        ev.SubagentReported("Old", "Found a."),
        ev.SubagentReported("New", "Found b."),
        ev.SubagentReported("Later", "Found <c>."),
        ev.SubagentReported("Later", "Agent failed\nHalf."),
    ]
    assert not any("Found" in event.text for event in events(ev.ToolReturned, ev.Injected))


@pytest.mark.parametrize("is_read", [False, True])
def test_a_background_command_ends_once(log, events, is_read):
    log.tool("Bash", {"command": "pytest"}, "started", toolUseResult={"backgroundTaskId": "b1"})
    if is_read:
        task = {"task_id": "b1", "exitCode": 1, "output": "3 failed"}
        log.tool("TaskOutput", {}, "3 failed", toolUseResult={"task": task})
    log.user(notification("b1", "failed", summary="It failed with exit code 1"))
    started, ended = (result for result in events(ev.ToolReturned) if result.id == "toolu_1")
    assert (started.running, ended.exit_code) == (True, 1)
    assert events(ev.CommandPrinted) == [ev.CommandPrinted("toolu_1", "3 failed", is_last=True)] * is_read


def test_branches_and_pull_requests_come_once_each(log, events):
    for branch in ("main", "main", "HEAD", "fix"):
        log.user("go", gitBranch=branch)
        log.records.append({"type": "pr-link", "prUrl": "https://example.com/pull/6"})
    assert events(ev.BranchSeen, ev.PullRequestLinked) == [
        ev.BranchSeen("main"),
        ev.PullRequestLinked("https://example.com/pull/6"),
        ev.BranchSeen("fix"),
    ]


def test_a_turn_ends_once_or_is_interrupted(log, events):
    log.add("assistant", message={"content": text("Done."), "stop_reason": "end_turn"})
    log.add("system", subtype="stop_hook_summary").add("system", subtype="turn_duration")
    log.user("more").assistant(text("Done.")).add("system", subtype="turn_duration")
    log.user("more").assistant(text("I will")).user("[Request interrupted by user]")
    log.add("system", subtype="turn_duration").user("more")
    log.add("assistant", message={"model": "<synthetic>", "content": text("529")}, isApiErrorMessage=True)
    assert events(ev.TurnEnded, ev.Interrupted) == [ev.TurnEnded()] * 2 + [ev.Interrupted()] * 2
