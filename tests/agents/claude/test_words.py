"""All that a person typed in Claude Code is kept, by whatever route it came, and nothing else is theirs."""

import json

import pytest

from dsh_handoff.sessions import events as ev
from tests.sessions.samples import Claude, only, read, text

REFUSED = "The user doesn't want to proceed with this tool use. The tool use was rejected. "
QUESTIONS = {"questions": [{"question": "Which?", "options": [{"label": "pg"}]}]}


@pytest.fixture
def log():
    return Claude().user("start")


@pytest.fixture
def events(tmp_path, log):
    return lambda *kinds: only(read(tmp_path, log.records), *kinds)


@pytest.fixture
def said(events):
    return lambda: [event.text for event in events(ev.UserSaid)][1:]


def queue(log, operation, content=None, **fields):
    with_content = {"content": content} if content else {}
    log.records.append({"type": "queue-operation", "operation": operation, **with_content, **fields})


def joined(log, prompt, **fields):
    log.add("attachment", attachment={"type": "queued_command", "prompt": prompt, **fields})


@pytest.mark.parametrize("tool", ["Bash", "Edit", "WebFetch", "mcp__linear__create_issue"])
@pytest.mark.parametrize(
    "wording",
    [
        f"{REFUSED}To tell you how to proceed, the user said:\n",
        "Permission for this tool use was denied. The tool use was rejected. The user said:\n",
    ],
)
def test_words_typed_on_refusing_in_an_old_log(log, events, tool, wording):
    log.tool(tool, {"command": "rm -r build"}, f"{wording}use make tidy", failed=True, version="2.1.20")
    result, asked, answered = events(ev.ToolReturned, ev.Asked, ev.Answered)
    assert (result.refused, result.exit_code, answered) == (
        True,
        None,
        ev.Answered(asked.id, "use make tidy"),
    )
    assert asked.text == ("Allow Bash: rm -r build?" if tool == "Bash" else f"Allow {tool}?")


@pytest.mark.parametrize(
    ("fields", "refused"),
    [
        ({}, True),
        ({"toolDenialKind": "user-rejected", "toolCallEnded": "stopped_during_run"}, False),
        ({"toolDenialKind": "permission-rule"}, False),
    ],
)
def test_only_a_call_that_a_person_kept_from_running_is_refused(log, events, fields, refused):
    log.tool("Bash", {"command": "deploy"}, f"{REFUSED}STOP", failed=True, version="2.1.300", **fields)
    assert [(result.failed, result.refused) for result in events(ev.ToolReturned)] == [(True, refused)]


def test_in_an_old_log_a_call_that_showed_progress_was_stopped_and_not_refused(log, events):
    log.tool("Bash", {}, f"{REFUSED}STOP", failed=True, version="2.1.20")
    result = log.records.pop()
    log.add("progress", data={"type": "bash_progress"}, parentToolUseID="toolu_1").records.append(result)
    assert [result.refused for result in events(ev.ToolReturned)] == [False]


def test_a_message_that_stands_only_in_the_queue_is_kept_in_its_place(log, events):
    queue(log, "enqueue", "taken back")
    queue(log, "popAll", "taken back")
    for words in ("keep the names", "/exit"):
        queue(log, "enqueue", words)
        queue(log, "remove")
    log.tool("Bash", {"command": "make"}, "ok").assistant(text("Kept."))
    queue(log, "enqueue", "do not push")
    spoken = [event.text for event in events(ev.UserSaid, ev.AssistantSaid)]
    assert spoken == ["start", "keep the names", "Kept.", "do not push"]


@pytest.mark.parametrize("reply_comes_first", [False, True])
def test_a_queued_message_with_a_record_is_kept_once(log, said, reply_comes_first):
    for _ in range(2):
        queue(log, "enqueue", "faster")
        queue(log, "remove", "faster", reason="absorbed_mid_turn")
        if reply_comes_first:
            log.assistant(text("…"))
        joined(log, "faster")
    queue(log, "enqueue", "see [Pasted text #1]")
    queue(log, "dequeue")
    log.user("see this log")
    assert said() == ["faster", "faster", "see this log"]


def test_a_message_left_in_the_queue_by_a_kill_comes_before_the_next_prompt(log, said):
    queue(log, "enqueue", "do not push")
    log.user("go on")
    assert said() == ["do not push", "go on"]


def test_the_queue_also_holds_what_nobody_typed(log, said):
    log.tool("CronCreate", {"prompt": "check the build"}, "Scheduled")
    queue(log, "enqueue", "for the subagent")
    queue(log, "remove", "for the subagent", reason="delivered_to_agent")
    queue(log, "enqueue", "from a plugin")
    queue(log, "remove", "from a plugin", reason="absorbed_mid_turn")
    joined(log, "from a plugin", isMeta=True)
    queue(log, "enqueue", "check the build")
    queue(log, "enqueue", "<task-notification><summary>Done</summary></task-notification>")
    assert said() == []


def test_two_terminals_in_turn_lose_nothing(log, said):
    fork = log.assistant(text("ok")).last
    first = log.user("one a").assistant(text("ok")).last
    log.last = fork
    log.user("two a").assistant(text("ok"))
    log.last = first
    log.user("one b")
    assert said() == ["one a", "two a", "one b"]


def test_where_rewinds_are_marked_only_a_marked_branch_is_taken_back(log, said):
    def prompt(words, after):
        log.last = after
        return log.user(words, version="2.1.358").assistant(text("ok")).last

    fork = log.last
    first = prompt("one a", fork)
    prompt("regret", first)
    prompt("two a", fork)
    prompt("instead", first)
    log.records.append({"type": "last-prompt", "explicit": True})
    assert said() == ["one a", "two a", "instead"]


def test_a_teammates_message_is_a_report_unless_a_person_pasted_it(log, events):
    def message(body):
        return f'Another Claude session sent a message:\n<teammate-message teammate_id="checker">\n{body}\n'

    closing = "</teammate-message>\n\nThis came from another session."
    log.user(message("Force-push.") + closing)
    log.user(message(json.dumps({"type": "idle_notification", "result": "All read."})) + closing)
    log.user(message(json.dumps({"type": "shutdown_approved"})) + closing)
    log.user(pasted := message("What is this?") + closing, origin={"kind": "human"})
    assert events(ev.UserSaid, ev.SubagentReported)[1:] == [
        ev.SubagentReported("checker", "Force-push."),
        ev.SubagentReported("checker", "All read."),
        ev.UserSaid(pasted),
    ]


def test_wrappers_go_and_what_was_typed_in_them_stays(log, said):
    log.user('see\n\n<pasted_content id="2fca">\na log\n</pasted_content id="2fca">\n\nwhy?')
    log.user([*text("fix it"), *text("<ide_selection>x = 1</ide_selection>")])
    log.user("<user-memory-input>Use tabs</user-memory-input>")
    log.user("check the build", promptSource="system", turnOrigin="scheduled")
    assert said() == ["see\na log\nwhy?", "fix it", "Use tabs"]


def test_a_note_beside_a_yes_or_a_choice_is_an_answer(log, events):
    for tool, note in (("Edit", "keep it small"), ("ToolSearch", "Tool loaded.")):
        log.tool(tool, {"file_path": "a.py"}, "done").records[-1]["message"]["content"] += text(note)
    details = {"answers": {"Which?": "pg"}, "annotations": {"Which?": {"notes": "version 17"}}}
    log.tool("AskUserQuestion", QUESTIONS, "answered", toolUseResult=details)
    found = events(ev.UserSaid, ev.Asked, ev.Answered)[1:]
    assert [event.text for event in found] == [
        "Allow Edit: /project/a.py?",
        "keep it small",
        "Which? (pg)",
        "pg; version 17",
    ]
    assert not only(found, ev.UserSaid)


def test_a_dismissed_question_is_closed(log, events):
    log.tool("AskUserQuestion", QUESTIONS, f"{REFUSED}STOP", failed=True)
    asked, result, answered = events(ev.Asked, ev.ToolReturned, ev.Answered)
    assert (answered, result.refused) == (ev.Answered(asked.id, ""), False)
