import pytest

from dsh_handoff.agents.find import open_log
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import events as ev
from tests.agents.samples import Copilot
from tests.sessions.samples import SHARED_LOGS, needs_shared_logs, only, outcomes, read, said


def test_only_the_user_speaks_for_the_user(tmp_path):
    copilot = Copilot().user("Mine", transformedContent="<current_datetime/> Mine")
    copilot.user("A task", agent="child").user("A skill", source="skill-pdf")
    assert said(read(tmp_path, copilot.user("Go on", isAutopilotContinuation=True).records)) == ["Mine"]


def test_a_shell_that_ends_unread_still_has_its_exit_code(tmp_path):
    copilot = Copilot().tool("bash", {"command": "make"}, "<command started in background with shellId: 7>")
    copilot.add("system.notification", content="Ended", kind={"shellId": "7", "exitCode": 2})
    assert outcomes(read(tmp_path, copilot.records)) == {"make": 2}


def test_a_compaction_that_failed_is_none(tmp_path):
    copilot = Copilot().add("session.compaction_complete", success=False, error="Too long")
    assert read(tmp_path, copilot.records) == [ev.BranchSeen("main")]


def test_a_newer_format_is_refused_by_name(tmp_path):
    with pytest.raises(BadInput, match=r"Copilot CLI in format version 2.*Upgrade"):
        read(tmp_path, Copilot(version=2).user("a").records)


@needs_shared_logs
def test_a_real_session_of_an_older_version():
    events = list(open_log(SHARED_LOGS / "real/copilot-c3f091b3.jsonl.zst").events())
    assert len(said(events)) == 7  # Four messages, and three answers to questions.
    assert sorted(result.exit_code for result in only(events, ev.ToolReturned) if result.exit_code) == [1]
    assert None not in outcomes(events).values()
    assert len(only(events, ev.Interrupted)) == 1


def test_a_plan_stands_only_once_it_is_approved(tmp_path):
    copilot = Copilot().tool("exit_plan_mode", {"summary": "Step 1"}, "Plan not approved.")
    verdict = {"responseKind": "exit_plan_mode", "approved": False, "summary": "Step 1", "feedback": "Not so"}
    copilot.add("human_response.recorded", toolCallId="call-1", actor="human_response", response=verdict)
    events = read(tmp_path, copilot.records)
    assert (only(events, ev.PlanSet)[-1], said(events)) == (ev.PlanSet(""), ["Not so"])
