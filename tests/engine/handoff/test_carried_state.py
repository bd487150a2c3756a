"""What the successor takes over."""

import json
from pathlib import Path

from tests.support import bash, call, wait_until
from tests.support.handoffs import (
    attempt,
    goal_of,
    hand_off,
    handoff_call,
    held,
    messages,
    only_successor,
    schedules,
    section,
    started,
    stays_asleep,
    successors,
    until_asked,
)
from tests.support.tab import chromium


def route(request):
    return {key: request.body.get(key) for key in ("model", "thinking", "output_config", "tools")}


def test_model_effort_and_preset_are_the_sources_and_the_default_stays(new_host):
    host = new_host()
    source = host.session(preset="minimal")
    source.select_model(provider="deepseek-official", model="deepseek-v4-pro", reasoningEffort="max")
    source.prompt("Work.")
    other = host.session()
    other.select_model(provider="deepseek-official", model="deepseek-flash", reasoningEffort="low")
    other.prompt("Something else.")

    successor = hand_off(source)

    assert route(successor.first_request()) == route(source.first_request())
    assert successor.first_request().body["model"] == "deepseek-v4-pro"
    fresh = host.session()
    fresh.prompt("Hello.")
    assert route(fresh.first_request()) == route(other.first_request())
    assert route(fresh.first_request())["output_config"] != route(source.first_request())["output_config"]
    host.restart()
    successor.prompt("Again.")
    assert route(successor.requests()[-1]) == route(source.first_request())


def test_a_read_only_source_with_an_open_question_gives_a_read_only_successor(host, session):
    session.command("/permission read-only")
    question = {
        "id": "db",
        "question": "May I drop the users table?",
        "options": [{"label": "Yes"}, {"label": "No"}],
    }
    session.send("Look into it.", call("ask_user_question", questions=[question]))
    wait_until(lambda: session.events("tool/call"))
    session.cancel()
    session.wait_idle()

    host.model.script_next(call("write", file_path="new.txt", content="x"))
    session.script("## State\nWaiting.")
    assert session.command("/handoff now")["kind"] == "success"
    successor = only_successor(session)

    assert "May I drop the users table?" in section(successor.brief, "Waiting for the user")
    assert "read-only" in successor.first_request().text.removeprefix(successor.brief)
    assert successor.tool_results()[0]["isError"]
    assert sorted(path.name for path in session.workspace.iterdir()) == [".git", "README.md"]
    transcript = next(line for line in successor.brief.splitlines() if line.startswith("- Transcript"))
    successor.prompt("Read it.", call("read", file_path=transcript.split("`")[1]))
    assert "Look into it." in successor.tool_results()[-1]["text"]


def test_plan_mode_directory_and_title(session):
    (session.workspace / "sub").mkdir()
    session.prompt("Go down.", call("working_directory", cd="sub"))
    session.host.client.call("session/rename", request={"sessionId": session.id, "title": "Fix login"})
    session.command("/plan")

    second = hand_off(session)
    state = second.projections()
    assert state["plan"]["active"]
    assert state["workingDirectory"] == str(session.workspace / "sub")
    assert state["title"] == "Fix login (hop 1)"
    assert hand_off(second).projections()["title"] == "Fix login (hop 2)"


def test_what_cannot_be_carried_is_named(session):
    session.prompt("Plan it.")
    session.command("/plan")
    successor = hand_off(session, agentPreset="minimal")
    assert successor.projections()["agentPreset"] == "minimal"
    assert "Agent preset: `minimal`" in successor.brief
    (lost,) = successor.result["notCarried"]
    assert lost.startswith("plan mode")


def test_the_goal_goes_on_in_the_successor_with_the_rounds_left(session):
    create = call("create_goal", objective="Make all tests pass", max_goal_rounds=5)
    session.send("Keep at it.", create, "Created.", "Round one.", handoff_call())
    successor = only_successor(session)
    wait_until(lambda: (goal_of(successor) or {}).get("phase") == "blocked", "the rounds to run out")

    goal = goal_of(successor)
    assert (goal["objective"], goal["maxGoalRounds"], goal["roundsStarted"]) == ("Make all tests pass", 3, 3)
    assert "Make all tests pass" in section(successor.brief, "Session goal")
    assert goal_of(session)["phase"] == "paused"
    assert len(session.requests()) == 4
    assert session.last_turn_completed()


def test_schedules_of_every_kind_move(session):
    zone = {"time": "03:00:00", "time_zone": "Asia/Shanghai"}
    rules = [
        {"after_seconds": 3600},
        {"every_seconds": 7200},
        {"daily": zone},
        {"weekly": {**zone, "weekdays": [2, 4]}},
        {"cron": {"expression": "0 4 1 * *", "time_zone": "UTC"}},
    ]
    session.prompt(
        "Remind me.",
        *(call("schedule_create", title="T", prompt=f"Check {n}", **r) for n, r in enumerate(rules)),
    )
    before = schedules(session)
    assert len(before) == len(rules)

    successor = hand_off(session)

    assert schedules(session) == []
    moved = sorted(schedules(successor), key=lambda schedule: schedule["prompt"])
    for old, new in zip(sorted(before, key=lambda schedule: schedule["prompt"]), moved, strict=True):
        same = (
            set(old)
            - {"id"}
            - {"after": {"kind", "afterSeconds"}, "every": {"scheduledAt"}}.get(old["kind"], set())
        )
        assert {key: new[key] for key in same} == {key: old[key] for key in same}
    assert successor.id in hand_off(session, forceNew=True).result["notCarried"][0]


def test_messages_queued_during_the_handoff_turn_reach_one_session_once(session):
    reply = held(handoff_call())
    session.send("Hand off.", reply)
    until_asked(session, 1)
    session.send("delete build/")
    session.send("and be quick", mode="steer")
    reply.gate.set()
    session.wait_idle()

    successor = only_successor(session)
    wait_until(lambda: len(messages(successor, "user")) == 2)
    assert successor.first_request().texts[1] == "and be quick"
    assert sorted(messages(successor, "user")) == ["and be quick", "delete build/"]
    assert messages(session, "user") == ["Hand off."]
    assert stays_asleep(session)
    session.prompt("I can still type here.")
    assert "I can still type here." in session.requests()[-1].text


def test_an_unknown_preset_lists_the_real_ones_and_keeps_the_document(session):
    result = attempt(session, agentPreset="turbo")
    assert result["isError"]
    assert "standard, ptc, minimal, cordis" in result["text"]
    assert "Half done." in Path(result["text"].rpartition("kept at ")[2].rstrip(".")).read_text("utf-8")
    assert successors(session) == []
    assert hand_off(session).result["status"] == "created"


def test_a_preset_change_that_nobody_approves_ends_at_its_deadline(trapped):
    session = trapped.session()
    session.command("/permission workspace-write")
    result = attempt(session, agentPreset="cordis")
    assert result["isError"]
    assert "approval" in result["text"]
    assert successors(session) == []
    assert "notCarried" not in hand_off(session, agentPreset="standard").result, "its own needs no approval"


def test_the_user_decides_on_a_preset_change(new_host):
    host = new_host()
    session = host.session()
    session.command("/permission workspace-write")
    session.prompt("Hello.")
    with chromium() as browser:
        page = browser.new_page(locale="en-US")
        page.goto(host.url)
        page.get_by_text("Scripted session").first.click()
        for button in ("Reject", "Allow once"):
            assert successors(session) == []
            session.send("Hand off.", handoff_call(agentPreset="cordis"))
            page.get_by_text("with the preset “cordis”").filter(visible=True).first.wait_for()
            page.get_by_role("button", name=button).click()
            session.wait_idle()

    refused, allowed = session.tool_results()
    assert "rejected" in refused["text"]
    state = started(host, json.loads(allowed["text"])).projections()
    assert (state["agentPreset"], state["permissions"]["currentValue"]) == ("cordis", "workspace-write")


def test_todos_reach_the_brief(session):
    def todos(*names):
        return call("todo_write", todos=[{"content": name, "status": "pending"} for name in names])

    session.prompt("Plan.", todos("List A item"), todos("List B item"), bash("true"))
    assert section(hand_off(session).brief, "Open todos").strip() == "- List B item"
