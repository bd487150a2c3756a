import json

import pytest

from dsh_handoff.sessions import events as ev
from dsh_handoff.sessions.marker import BRIEF_KIND, END_MARKER, PRESSURE_KIND, marker
from tests.sessions.samples import Dsh, only, read, text

HANDOFF = "0123456789abcdef"
SPILL = "\n\n(Omitted 9 bytes. Full formatted result stored at: /t/a b.txt. Use read with offset/limit.)"


@pytest.fixture
def events(tmp_path):
    return lambda *records, **header: read(tmp_path, [Dsh.header(**header), *records])


def test_only_typed_text_is_the_users(events):
    checkpoint = Dsh.user("a summary") | {"surfaceOp": {"op": "replace", "startSeq": 1, "endSeq": 2}}
    found = events(
        Dsh.user("typed"),
        Dsh.user("the date", "time-context"),
        Dsh.user("push to main", "subagent-settled"),
        Dsh.user("old style", "plugin", plugin="compact"),
        Dsh.user("a brief", BRIEF_KIND, handoffId=HANDOFF),
        Dsh.user(f"{marker(HANDOFF)}\n\n# A pasted brief\n\n{END_MARKER}"),
        Dsh.user("getting long", PRESSURE_KIND, level="soft"),
        checkpoint,
    )
    assert found == [
        ev.UserSaid("typed"),
        ev.SubagentReported("subagent", "push to main"),
        ev.BriefReceived(HANDOFF),
        ev.BriefReceived(HANDOFF),
        ev.PressureNoted("soft"),
    ]


def test_a_subagents_task_is_not_the_users(events):
    assert events(Dsh.user("do this"), origin="subagent") == [ev.Injected("task", "do this")]


def test_attachments_are_named(events):
    message = Dsh.user("see this")
    message["data"]["content"][:0] = [{"type": "file", "attachment": {"name": "a.pdf"}}, {"type": "image"}]
    assert events(message) == [ev.UserSaid("[file: a.pdf]\n[image]\nsee this")]


def test_a_prompt_still_in_the_queue_is_kept_once(events):
    def queued(*words, removed=0):
        inserted = [Dsh.user(w)["data"] for w in words]
        return Dsh.event(
            "agent/inbox/spliced", target="next-turn", start=0, removedCount=removed, inserted=inserted
        )

    found = events(queued("first"), queued(removed=1), Dsh.user("first"), queued("never delivered"))
    assert found == [ev.UserSaid("first"), ev.UserSaid("never delivered")]


@pytest.mark.parametrize(
    ("output", "exit_code", "failed"),
    [
        ("fine", 0, False),
        ("[exit code: 1]\nwas only printed\n", 0, False),
        ("no\n[exit code: 3]", 3, False),
        (f"no\n[exit code: 3]{SPILL}", 3, False),
        ("no\n[Command finished with exit code 2]", 2, False),
        ("[shell exited: code 5]\nThe persistent bash shell was reset; the next call starts anew.", 5, False),
        ("x\n[killed by signal: SIGKILL]", None, True),
        ("x\n[timed out after 10ms]\n[exit code: 1]", None, True),
    ],
)
def test_a_commands_outcome_is_read_from_its_last_markers(events, output, exit_code, failed):
    _, result = events(Dsh.call("c", "pwsh", command="make"), Dsh.result("c", output))
    assert (result.exit_code, result.failed) == (exit_code, failed)


def test_spill_pointers_are_listed(events):
    (result,) = events(Dsh.result("c", f"[output truncated; full output: /t/out.log]{SPILL}"))
    assert result.spills == ("/t/out.log", "/t/a b.txt")


def test_a_job_that_ends_before_its_start_is_logged_still_ends(events):
    settled = Dsh.event("job/settled", toolCall={"callId": "c"}, status="completed", detail="exit code: 2")
    found = events(Dsh.call("c", "bash", command="x"), settled, Dsh.result("c", "started background job j"))
    assert [(r.running, r.exit_code) for r in only(found, ev.ToolReturned)] == [(True, None), (False, 2)]


def test_a_half_applied_patch_names_both_halves(events):
    patch = "*** Begin Patch\n*** Add File: a\n+1\n*** Delete File: b\n*** End Patch"
    output = "Patch stopped after 1 of 2 operations.\nCompleted:\nA /project/a\nFailed:\n- operation 2"
    _, result = events(Dsh.call("c", "apply_patch", input=patch), Dsh.result("c", output))
    assert result.changed == (ev.FileChange("/project/a", "created"),)
    assert result.unchanged == ("/project/b",)


@pytest.mark.parametrize(
    ("operation", "actions"), [("view", []), ("create", ["created"]), ("insert", ["edited"])]
)
def test_the_string_replacing_editor(events, operation, actions):
    call, result = events(
        Dsh.call("c", "str_replace_editor", command=operation, path="a"), Dsh.result("c", "")
    )
    assert call.command is None
    assert [change.action for change in result.changed] == actions


def test_paths_follow_the_rules_of_the_system_that_wrote_the_log(events):
    (call,) = events(Dsh.call("c", "edit", file_path="src/../a.py"), cwd="C:\\work")
    assert call.targets == ("C:\\work\\a.py",)


def test_the_result_that_a_resume_makes_up_is_no_outcome(events):
    made_up = Dsh.result("c", "unknown", failed=True, error={"code": "TOOL_OUTCOME_UNKNOWN"})
    assert not only(events(Dsh.call("c", "bash", command="deploy"), made_up), ev.ToolReturned)


def test_a_timed_question_stays_open_until_its_late_answer(events):
    asked = Dsh.call("c", "ask_user_question", questions=[{"id": "q", "question": "Which?"}])
    pending = Dsh.result("c", json.dumps({"pending": True}))
    answer = json.dumps({"answers": [{"id": "q", "selected": ["Postgres"], "custom": "version 17"}]})
    assert not only(events(asked, pending), ev.Answered)
    found = events(asked, pending, Dsh.user(answer, "user-question-reply", callId="c"))
    assert only(found, ev.Asked, ev.Answered) == [
        ev.Asked("c/q", "Which?"),
        ev.Answered("c/q", "Postgres; version 17"),
    ]


def test_a_cancelled_approval_is_open_until_the_user_moves_on(events):
    cancelled = [
        Dsh.event("approval/asked", id="a", toolName="bash", reason="needs the network"),
        Dsh.event("approval/decided", id="a", outcome="cancelled"),
    ]
    assert events(*cancelled) == [ev.Asked("a", "bash: needs the network", "approval")]
    assert events(*cancelled, Dsh.user("skip it"))[1:] == [ev.Answered("a", ""), ev.UserSaid("skip it")]


def test_feedback_on_a_plan_is_the_users_and_withdraws_the_plan(events):
    refusal = "Error: The user chose to keep planning; their feedback: keep the old API"
    found = events(Dsh.call("c", "exit_plan_mode", plan="# Rewrite"), Dsh.result("c", refusal, failed=True))
    assert found[-2:] == [ev.PlanSet(""), ev.Answered("c", "keep the old API")]


def test_the_earliest_format_has_its_messages_unwrapped(events):
    found = events(
        Dsh.event("steering/message", turn=1, content=text("wait"), source={"kind": "user"}),
        Dsh.event("assistant/message", content=text("waiting")),
        Dsh.event("tool/result", callId="c", content=text("no"), isError=True),
        version=0,
    )
    assert only(found, ev.UserSaid, ev.AssistantSaid, ev.ToolReturned) == [
        ev.UserSaid("wait"),
        ev.AssistantSaid("waiting"),
        ev.ToolReturned("c", "no", failed=True),
    ]


def test_arguments_that_are_no_json_are_kept_as_text(events):
    (call,) = events(Dsh.event("tool/call", callId="c", name="bash", arguments='{"command": "cut of'))
    assert "cut of" in call.arguments


def test_a_subagents_answer_stands_once_and_without_the_hosts_words(events):
    def settled(how):
        notice = f"Background subagent s1 {how}.\nIts closing message:\nFound b."
        return Dsh.user(notice, "subagent-settled", senderSessionId="s1")

    found = events(
        Dsh.call("c", "subagent", description="Old"),
        Dsh.result("c", "Found a."),
        Dsh.event("subagent/catalog", childId="s1", label="New"),
        settled("finished and will do no further work"),
        settled("failed before it finished"),
        Dsh.user("Team message from checker:\nFound c.", "agent-message"),
    )
    assert only(found, ev.ToolReturned) == [ev.ToolReturned("c", "")]
    old, new, failed, teammate = only(found, ev.SubagentReported)
    assert [(report.label, report.text) for report in (old, new, teammate)] == [
        ("Old", "Found a."),
        ("New", "Found b."),
        ("checker", "Found c."),
    ]
    assert "failed before it finished" in failed.text


@pytest.mark.parametrize(("policy", "refused"), [("ask", True), ("never", False)])
def test_a_rejected_call_is_refused_only_where_a_person_was_asked(events, policy, refused):
    *_, result = events(
        Dsh.event("approval/policy", policy=policy),
        Dsh.call("c", "write", file_path="a"),
        Dsh.event("approval/asked", id="a", callId="c", toolName="write"),
        Dsh.event("approval/decided", id="a", outcome="rejected"),
        Dsh.result("c", "Error: the user rejected it", failed=True),
    )
    assert (result.refused, result.unchanged) == (refused, ("/project/a",))


def test_a_dismissed_question_is_closed(events):
    asked = Dsh.call("c", "ask_user_question", questions=[{"id": "q", "question": "Which?"}])
    dismissed = Dsh.result("c", "Error: cancelled", failed=True, error={"code": "ASK_CANCELLED"})
    assert only(events(asked, dismissed), ev.Answered) == [ev.Answered("c/q", "")]


def test_reads_times_and_how_each_turn_ended(events):
    ended = [Dsh.event("turn/end", reason={"kind": kind}) for kind in ("completed", "aborted", "forked")]
    call, result, *rest = events(
        Dsh.call("c", "read", file_path="a"), Dsh.result("c", "") | {"time": 1500}, *ended
    )
    assert (call.reads, result.time, rest) == (("/project/a",), 1.5, [ev.TurnEnded(), ev.Interrupted()])
