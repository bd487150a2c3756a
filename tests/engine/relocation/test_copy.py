import json
import re
import uuid
from pathlib import Path

import pytest

from tests.engine.relocation.helpers import (
    at_work,
    attempt,
    briefs,
    copy,
    ended,
    listed_in,
    pwd,
    relocation_call,
    workspaces,
)
from tests.support import Reply, bash, call, git, wait_until
from tests.support.handoffs import (
    goal_of,
    hand_off,
    held,
    journal,
    messages,
    section,
    stays_asleep,
    until_asked,
    written_by_us,
)
from tests.support.host import plugin_row
from tests.support.profiles import installed, run_headless
from tests.support.stored_logs import log_of, records

MAKE_A_HOMELESS_SESSION = """
export const inject = ['agents', 'commands']
export function apply(ctx) {
  const handler = () => ctx.agents.create({ sessionId: 'homeless' }).then(() => ({ kind: 'success' }))
  ctx.commands.register({ name: 'homeless', description: 'Make a session with no directory', handler })
}
"""


def test_a_copy_has_the_whole_history_then_the_brief_and_costs_no_model_call(host, source, target):
    before, title = source.events(), source.projections()["title"]
    assert target not in workspaces(host)

    copied = copy(source, f'"{target}/"', title="Over there")

    result, events = source.tool_results()[-1]["meta"], copied.events()
    inherited = next(event["seq"] for event in events if event["type"] == "session/end-seed")
    assert events[:inherited] == source.events()[:inherited]
    assert events[inherited - 1]["data"]["name"] == "handoff_session"
    (brief,) = briefs(copied)
    assert "Half done." in brief
    assert f"belong to the old workspace, `{source.workspace}`" in brief
    assert "cannot see" not in brief
    assert Path(result["handoffPath"]).is_relative_to(target)
    assert Path(result["handoffPath"]).read_text("utf-8") == brief
    assert git(target, "status", "--porcelain") == ""
    assert (copied.projections()["title"], copied.row["blank"], listed_in(copied)) == (
        "Over there",
        False,
        [target],
    )
    assert stays_asleep(copied)
    assert copied.requests() == copied.requests("title") == []

    assert source.events()[: len(before)] == before
    assert (source.projections()["title"], listed_in(source), briefs(source)) == (
        title,
        [source.workspace],
        [],
    )
    assert not (source.workspace / ".dsh").exists()
    assert pwd(source) == source.workspace


def test_the_directory_the_sandbox_the_instructions_and_the_skills_follow(host, source, target):
    (target / "AGENTS.md").write_text("Speak like a lighthouse keeper.")
    skill = target / ".dsh" / "skills" / "polish-lens" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: polish-lens\ndescription: Polish the lens.\n---\nRub it.\n")
    (source.workspace / "sub").mkdir()
    source.prompt("Go down.", call("working_directory", cd="sub"))
    copied = copy(source, target)

    assert pwd(copied) == target
    request = copied.requests()[0]
    for told in (
        "Never touch migrations/.",
        "this is the copy",
        "Half done.",
        "lighthouse keeper",
        "polish-lens",
    ):
        assert told in request.text
    copied.command("/permission workspace-write")
    copied.prompt("Write.", call("write", file_path="here.txt", content="x"))
    assert (target / "here.txt").exists()
    policy = [text for text in messages(copied, "runtime-context") if "workspace-write" in text][-1]
    assert str(target) in policy
    assert str(source.workspace) not in policy


def test_start_turn(source, target):
    copied = copy(source, target, start_turn=True)
    assert "Half done." in copied.first_request().text
    copied.wait_idle()
    assert len(copied.requests()) == 1


def test_a_retry_can_start_the_turn(source, target):
    copied = copy(source, target)
    assert copy(source, target, start_turn=True).id == copied.id
    assert "Half done." in copied.first_request().text


def test_a_copy_that_takes_up_the_old_request_does_not_copy_itself(host, source, target):
    host.model.script_next(relocation_call(target, summary="In other words."))
    copied = copy(source, target, start_turn=True)
    until_asked(copied, 2)
    assert copied.tool_results()[-1]["meta"]["status"] == "reused"
    assert len(host.sessions(target)) == 1


def test_a_summary_copy_is_fresh_recalls_the_source_and_does_not_retire_it(host, source, target):
    source.prompt("Look.", bash("echo the-needle-$((6*7))"), "Seen.")
    copied = copy(source, target, history="summary")

    assert (copied.row["blank"], listed_in(copied), copied.requests()) == (False, [target], [])
    copied.prompt("What was it?", call("handoff_recall", query="the-needle-42"))
    first = copied.requests()[0]
    assert first.system == source.requests()[0].system
    assert "Never touch migrations/." in section(first.texts[0], "The user's own words")
    assert "the-needle-42" not in first.text
    assert "the-needle-42" in copied.tool_results()[-1]["text"]
    assert "Never touch migrations/." in hand_off(copied).brief
    assert hand_off(source).result["status"] == "created"


def test_a_later_handoff_from_a_copy_says_everything_once_and_in_its_place(source, target):
    source.prompt("Write.", call("write", file_path="old.txt", content="x"))
    (target / "was-dirty.txt").touch()
    copied = copy(source, target)
    copied.prompt("Again.", bash("echo x > new.txt"))

    brief = hand_off(copied).brief

    assert brief.count("Never touch migrations/.") == 1
    changes = section(brief, "Files changed")
    assert f"created `{source.workspace / 'old.txt'}`" in changes
    assert "created `new.txt`" in changes
    assert "was-dirty" not in changes


@pytest.mark.parametrize("history", ["full", "summary"])
def test_settings_are_kept_and_a_read_only_source_writes_to_no_workspace(host, workspace, target, history):
    source = at_work(host, workspace, preset="minimal")
    source.command("/permission read-only")
    if history == "full":
        assert source.command(f"/handoff copy {target}")["kind"] == "success"
    else:
        attempt(source, workspace, history=history)

    copied = host.open(journal(host, source)[-1]["successorId"])
    for key in ("permissions", "agentPreset"):
        assert copied.projections()[key] == source.projections()[key]
    assert not (target / ".dsh").exists()
    assert not (workspace / ".dsh").exists()


def test_an_image_still_opens(host, source, target):
    source.send_with_picture("See.")
    source.wait_idle()
    attachment = re.search(r'"attachmentId": "([^"]+)"', json.dumps(source.events("user/message")))[1]

    def opened_in(session):
        return host.client.call(
            "session/attachment", request={"sessionId": session.id, "attachmentId": attachment}
        )

    assert opened_in(copy(source, target)) == opened_in(source)


def test_the_queue_and_the_goal_run_only_in_the_source(source, target):
    reply = held(
        call("create_goal", objective="Finish it", max_goal_rounds=1),
        relocation_call(target),
        bash("touch late"),
    )
    source.send("Copy.", reply)
    until_asked(source, 2)
    source.send("delete build/")
    reply.gate.set()
    wait_until(lambda: (goal := goal_of(source)) and goal["phase"] == "blocked", "the goal's only round")

    copied = source.host.open(source.tool_results()[-2]["meta"]["sessionId"])
    assert stays_asleep(copied)
    assert pwd(copied) == target
    assert stays_asleep(copied)
    assert "Not run in this copy" in copied.requests()[0].text
    assert (messages(source, "user").count("delete build/"), len(messages(source, "goal"))) == (1, 1)
    assert ("delete build/" in messages(copied, "user"), messages(copied, "goal")) == (False, [])
    assert (source.workspace / "late").exists()
    assert not (target / "late").exists()


def test_inherited_pressure_starts_no_handoff_before_the_user_types(host, source, target):
    source.command("/handoff off")
    host.configure(autoHandoff=True, turnsUrgent=1)
    host.model.script_next(bash("sleep 0.3"), bash("sleep 0.3"), "Waiting.")
    copied = copy(source, target, start_turn=True)
    until_asked(copied, 3)
    copied.wait_idle()
    assert journal(host, copied) == []

    copied.send("Go on.", bash("sleep 0.3"), bash("sleep 0.3"))
    wait_until(lambda: any(record["step"] == "done" for record in journal(host, copied)), "the handoff")


def test_each_cited_path_opens_or_is_marked_missing(source, target):
    (source.workspace / "docs").mkdir()
    (source.workspace / "docs" / "the plan.md").touch()
    source.prompt("Print.", bash("seq 1 9000 | sed 's/$/ kept/'"), bash("seq 1 9000 | sed 's/$/ lost/'"))
    kept, lost = (re.search(r"stored at: (\S+\.txt)", result["text"])[1] for result in source.tool_results())
    Path(lost).unlink()
    source.prompt("Write.", call("write", file_path="made.py", content="x"))

    source.command("/plan")
    source.send("Plan.", call("exit_plan_mode", plan="# Plan\nFollow `docs/the plan.md`, then src/never.py."))
    wait_until(lambda: source.events("tool/call")[-1]["data"]["name"] == "exit_plan_mode")
    source.cancel()
    source.wait_idle()

    copied = copy(source, target, summary="See made.py:3, e.g. with os.path, and/or Node.js.")

    found, _, missing = briefs(copied)[0].partition("\n## ")[0].partition("and missing:")
    assert re.findall(r"^- `(.*)`$", found, re.MULTILINE) == [
        str(source.workspace / name) for name in ("docs/the plan.md", "made.py")
    ]
    assert re.findall(r"^- `(.*)`$", missing, re.MULTILINE) == ["src/never.py", lost]
    assert str(source.workspace / "made.py") in section(briefs(copied)[0], "Files changed")
    copied.prompt("Read.", call("read", file_path=kept, limit=2))
    assert "1 kept" in copied.tool_results()[-1]["text"]


def test_a_retried_call_makes_no_second_copy_but_a_new_request_does(host, source, target):
    source.prompt("Copy.", relocation_call(target), relocation_call(target, summary="Other words."))
    attempt(source, f"{target}/")
    first, *retries = (result["meta"] for result in source.tool_results())
    assert [(r["status"], r["sessionId"]) for r in retries] == [("reused", first["sessionId"])] * 2
    assert len(host.sessions(target)) == 1

    later = copy(source, host.client.add_workspace(target), summary="Much has happened since.")
    assert later.id != first["sessionId"]
    later.archive()
    assert copy(source, target, summary="Much has happened since.").id not in (later.id, first["sessionId"])


def test_from_inside_run_code(host, workspace, target):
    source = at_work(host, workspace, preset="ptc")
    code = f"return await tools.handoff_session({json.dumps({'target': str(target), 'summary': 'Half.'})})"
    source.prompt("Copy.", call("run_code", code=code, description="Copy"))
    copied = host.open(journal(host, source)[-1]["successorId"])
    copied.prompt("Here?")
    assert "this is the copy" in copied.requests()[0].text


def test_the_command_needs_no_approval_and_no_tool_call(host, source, target):
    source.command("/permission workspace-write")
    source.script("## State\nThe parser is half written.")

    answer = source.command(f"/handoff copy “{target}”")

    (row,) = host.sessions(target)
    copied = host.open(row["sessionId"])
    assert answer["text"].startswith(f"Copied to {target} as {copied.id}")
    assert "The parser is half written." in briefs(copied)[0]
    assert source.events("tool/call") == source.events("approval/asked") == []
    assert len(copied.events("command/run")) == len(copied.events("command/done"))
    asked = len(source.requests())
    assert source.command(f"/handoff copy {target}")["text"].startswith("Already in")
    assert len(source.requests()) == asked


def test_the_command_in_a_running_turn_with_a_model_that_fails(host, source, target):
    source.send("Work.", bash("sleep 0.5"), Reply("Too long.", status=400), "Worked on.")
    until_asked(source, 2)
    assert "no narrative" in source.command(f"/handoff copy {target}")["text"]
    source.wait_idle()
    assert source.last_turn_completed()
    assert pwd(host.open(host.sessions(target)[0]["sessionId"])) == target


def test_a_secret_stays_in_the_history_and_reaches_no_file_of_ours(host, source, target):
    token = "ghp_" + uuid.uuid4().hex + "Ab3Z"
    source.prompt(f"Use {token}.")
    copied = copy(source, target, summary=f"It uses {token}.", title=f"With {token}")
    assert token in json.dumps(records(log_of(copied)))
    assert token not in briefs(copied)[0] + copied.projections()["title"]
    assert not [path for path in written_by_us(host, target) if token.encode() in path.read_bytes()]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"target": "nowhere"}, "Workspaces:\n- "),
        ({"summary": " "}, "summary"),
        ({"mode": "teleport"}, "mode"),
        ({"startTurn": True}, "startTurn"),
        ({"mode": "move", "history": "summary"}, "whole history"),
    ],
)
def test_a_wrong_call_changes_nothing(host, source, target, arguments, named):
    before = workspaces(host)
    result = attempt(source, **{"target": target, **arguments})
    assert result["isError"]
    assert named in result["text"]
    assert (workspaces(host), journal(host, source), host.sessions(target)) == (before, [], [])


def test_a_subagent_and_a_blank_session_are_refused(host, session, target):
    assert "nothing to copy" in session.command(f"/handoff copy {target}")["text"]
    host.model.script_next(relocation_call(target))
    session.prompt("Delegate.", call("subagent", description="Helper", prompt="Try to copy."))
    host.model.wait_for(lambda request: "A subagent cannot be copied or moved" in request.text)
    wait_until(lambda: messages(session, "subagent-settled"))
    session.wait_idle()
    assert target not in workspaces(host)


def test_a_session_with_no_working_directory_is_refused(new_host, tmp_path, target):
    host = new_host(rows=[plugin_row(tmp_path / "homeless.mjs", MAKE_A_HOMELESS_SESSION)])
    host.session().command("/homeless")
    for mode in ("copy", "move"):
        assert "no working directory" in host.open("homeless").command(f"/handoff {mode} {target}")["text"]


def test_a_headless_run_copies_waits_for_the_copy_and_cannot_move(new_host, workspace, target):
    host = installed(new_host, "headless")
    host.model.script_next(relocation_call(target, mode="move"), relocation_call(target, start_turn=True))
    host.model.script_next(bash("sleep 0.3; touch done.txt"), "Written.")

    run = run_headless(host, workspace)

    assert run.returncode == 0, run.stderr
    assert (target / "done.txt").exists()
    assert "no workspaces to move between" in host.model.requests()[1].text


@pytest.mark.parametrize("since", ["a command", "messages", "a move of the copy", "the workspace's removal"])
def test_copying_again_makes_a_new_copy_if_the_earlier_is_behind_or_gone(host, source, target, since):
    first = copy(source, target)
    work = [bash("touch more.py")] * (since == "a command")
    if since == "messages":
        source.prompt("The port is 9090.")
    elif since == "a move of the copy":
        first.command(f"/handoff move {host.workspace()}")
        assert ended(first) == "done"
    elif since == "the workspace's removal":
        host.client.call("workspace/delete", request={"workspaceId": host.client.add_workspace(target)})

    source.prompt("Copy it again.", *work, relocation_call(target))

    result = source.tool_results()[-1]["meta"]
    assert (result["status"], listed_in(host.open(result["sessionId"]))) == ("created", [target])
    assert result["sessionId"] != first.id


def test_the_command_takes_a_path_from_the_sessions_directory_and_copies_anew_after_more_work(
    host, source, target
):
    for count in (1, 2):
        source.script("## State\nThe same.")
        assert source.command(f"/handoff copy ../{target.name}")["kind"] == "success"
        assert len(host.sessions(target)) == count
        source.prompt("The port is 9090.")
