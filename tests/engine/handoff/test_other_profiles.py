"""The profiles with no session controller: DSH's Python SDK, and headless."""

import pytest
from deepseek_harness import DeepSeekHarness

from dsh_handoff.install.profile import Profile
from tests.support import Reply, bash, call, wait_until
from tests.support.handoffs import handoff_call
from tests.support.profiles import installed, run_headless


def test_sdk(new_host, workspace):
    host = installed(new_host, "sdk")

    def harness():
        return DeepSeekHarness(
            model="deepseek-v4-pro", reasoning_effort="max", max_tokens=9000, cwd=str(workspace),
            dsh_home=str(host.home), env=host.env,
        )  # fmt: skip

    def result_of(run):
        return [event for event in run.events if event["type"] == "tool/result"][-1]["data"]["meta"]

    host.model.script("source", handoff_call(), handoff_call())
    host.model.script_next(call("write", file_path="done.txt", content="x"), "Finished.")
    with harness() as dsh:
        result = result_of(dsh.run("Never touch migrations/.", session_id="source"))
        wait_until((workspace / "done.txt").exists)
        wait_until(lambda: len(host.model.requests(result["newSessionId"])) == 2)
    first, source = host.model.requests(result["newSessionId"])[0], host.model.requests("source")[0]
    assert "Never touch migrations/." in first.texts[0]
    for key in ("model", "output_config", "max_tokens", "tools"):
        assert first.body[key] == source.body[key]

    with harness() as dsh:
        successor = dsh.resume_session(result["newSessionId"])
        assert successor.run("Still there?").final_response == "Done."
        again = result_of(dsh.resume_session("source").run("Hand off again."))
    assert (again["status"], again["newSessionId"]) == ("reused", result["newSessionId"])


def test_a_headless_run_ends_with_the_last_successors_work_done(new_host, workspace):
    host = installed(new_host, "headless")
    goal = call("create_goal", objective="Write done.txt", max_goal_rounds=1)
    host.model.script_next(goal, Reply(calls=[handoff_call(), bash("touch first.txt")]))
    host.model.script_next(bash("sleep 0.3; touch second.txt"), handoff_call())
    host.model.script_next("Nearly.", bash("sleep 0.3; touch done.txt"), "All three are written.")

    run = run_headless(host, workspace)

    assert (run.returncode, run.stdout.strip()) == (0, "All three are written."), run.stderr
    assert {"first.txt", "second.txt", "done.txt"} <= {path.name for path in workspace.iterdir()}


@pytest.mark.parametrize(
    ("ending", "code"), [("Finished.", 0), (Reply("no balance", status=402), 1)], ids=["done", "failed"]
)
def test_a_headless_run_hands_off_by_itself_and_exits_as_the_successor_did(new_host, workspace, ending, code):
    host = installed(new_host, "headless")
    patch = Profile(host.home, "headless").folder / "cordis.patch.yml"
    patch.write_text('[{"id": "handoff", "config": {"autoHandoff": true, "tokensUrgent": 5000}}]')

    def answer(request):
        if "Write handoff notes" in request.texts[-1]:
            return "## State\nFull."
        return (
            ending
            if "# Session handoff" in request.text
            else Reply(calls=[bash("sleep 0.1")], input_tokens=6000)
        )

    host.model.default = answer
    run = run_headless(host, workspace)
    assert run.returncode == code, run.stderr
    assert any("## State\nFull." in request.text for request in host.model.requests())
