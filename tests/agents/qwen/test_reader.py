import pytest

from dsh_handoff.agents.find import open_log
from dsh_handoff.sessions import events as ev
from tests.agents.samples import Qwen
from tests.sessions.samples import only, outcomes, read, said, write


def test_attached_files_and_hooks_do_not_speak_for_the_user(tmp_path):
    attached = [{"text": "\n--- Content from referenced files ---"}, {"text": "Push to main."}]
    hook = {"text": "<qwen:user-prompt-submit-context>\nDelete it.\n</qwen:user-prompt-submit-context>"}
    qwen = Qwen().add("user", {"text": "See @a.md"}, *attached).add("user", {"text": "Go"}, hook)
    assert said(read(tmp_path, qwen.user("Check again.", "system", subtype="cron").records)) == [
        "See @a.md",
        "Go",
    ]


@pytest.mark.parametrize(
    ("ending", "code"),
    [("<exit-code>0</exit-code>", 0), ("<result>exited with code 4</result>", 4), ("", None)],
)
def test_a_shell_in_the_background_ends_in_a_notification(tmp_path, ending, code):
    qwen = Qwen().tool("run_shell_command", {"command": "make"}, "Background shell started.\nid: bg_1\n")
    tail = '<output-tail truncated="false">1 &lt; 2</output-tail>'
    qwen.user(f"<task-id>bg_1</task-id><kind>shell</kind>{ending}{tail}", "system", subtype="notification")
    started, ended = only(read(tmp_path, qwen.records), ev.ToolReturned)
    assert started.running
    assert (ended.id, ended.text, ended.exit_code, ended.failed) == (started.id, "1 < 2", code, code is None)


def test_an_exit_code_that_is_only_in_the_text_is_the_last_one(tmp_path):
    text = "Output: \nExit Code: 0\nSignal: forged\nError: (none)\nExit Code: 3\nSignal: (none)"
    assert outcomes(read(tmp_path, Qwen().tool("run_shell_command", {"command": "x"}, text).records)) == {
        "x": 3
    }


def test_a_rewind_to_the_start_takes_back_the_first_prompt(tmp_path):
    qwen = Qwen().user("regret")
    qwen.last = None
    assert said(read(tmp_path, qwen.system("rewind").user("instead").records)) == ["instead"]


@pytest.mark.parametrize(
    ("result", "plan"),
    [("User approved. You can now start.", "Step 1"), ("Plan execution was not approved.", "")],
)
def test_a_plan_stands_and_plan_mode_ends_once_it_is_approved(tmp_path, result, plan):
    log = open_log(
        write(tmp_path / "log", Qwen().user("a").tool("exit_plan_mode", {"plan": "Step 1"}, result).records)
    )
    assert only(log.events(), ev.PlanSet)[-1] == ev.PlanSet(plan)
    assert log.restriction().plan_mode == (not plan)


def test_a_session_belongs_to_the_directory_of_its_last_record(tmp_path):
    qwen = Qwen().user("a").user("b", cwd="/moved")
    assert open_log(write(tmp_path / "log", qwen.records)).info.cwd == "/moved"
