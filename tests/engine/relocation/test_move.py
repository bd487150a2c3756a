import json

from tests.engine.relocation.helpers import (
    HIDE_THE_PRIVATE_PART,
    at_work,
    attempt,
    briefs,
    copy,
    ended,
    listed_in,
    move,
    pwd,
    registry,
    relocation_call,
    workspaces,
)
from tests.support import RemoteError, bash, call, make_repository, wait_until
from tests.support.handoffs import (
    goal_of,
    hand_off,
    held,
    journal,
    messages,
    schedules,
    section,
    stays_asleep,
    until_asked,
)
from tests.support.host import plugin_row
from tests.support.stored_logs import log_of, long_session, records, store_session


def test_the_same_session_goes_on_in_the_target_when_the_turn_ends(host, source, target):
    (target / "AGENTS.md").write_text("Speak like a lighthouse keeper.")
    old = source.workspace
    (old / "sub").mkdir()
    last = held(text="Off we go.")
    source.send(
        "Move.",
        call("working_directory", cd="sub"),
        relocation_call(target, mode="move", title="Moved"),
        last,
    )
    until_asked(source, 4)
    result = source.tool_results()[-1]["meta"]
    assert (result["queued"], result["sessionId"], source.workspace) == (True, source.id, old)
    before = source.events()
    (log_of(source).parent / "of-another-plugin.json").write_text("{}")
    last.gate.set()

    assert ended(source) == "done"
    assert source.events()[: len(before)] == before
    assert (source.workspace, listed_in(source), host.sessions(old)) == (target, [target], [])
    assert source.projections()["title"] == "Moved"
    assert (log_of(source).parent / "of-another-plugin.json").exists()
    (brief,) = briefs(source)
    assert f"belong to the old workspace, `{old}`" in brief
    assert stays_asleep(source)
    assert len(source.requests()) == 4
    assert pwd(source) == target
    for told in ("Never touch migrations/.", "Off we go.", "Half done.", "lighthouse keeper"):
        assert told in source.requests()[4].text


def test_to_the_same_workspace_it_only_adds_the_brief(source):
    log = log_of(source)
    identity = log.stat().st_ino
    source.command("/permission workspace-write")
    move(source, source.workspace, start_turn=True)
    until_asked(source, 4)
    source.wait_idle()

    (brief,) = briefs(source)
    assert brief in source.requests()[-1].text
    assert "old workspace" not in brief
    assert (log_of(source), log.stat().st_ino) == (log, identity)
    assert attempt(source, source.workspace, mode="move")["meta"]["status"] == "reused"


def test_the_queue_the_goal_and_the_schedules_go_on_in_the_target(source, target):
    goal = call("create_goal", objective="Finish it", max_goal_rounds=1)
    reminder = call("schedule_create", title="T", prompt="Look", every_seconds=9000)
    reply = held(goal, reminder, relocation_call(target, mode="move"))
    source.send("Move.", reply, "Moving.", bash("touch queued"), "One.", bash("touch round"), "Two.")
    until_asked(source, 2)
    source.send("Do the queued thing.")
    reply.gate.set()

    wait_until((target / "round").exists, "the goal's round")
    wait_until(lambda: goal_of(source)["phase"] == "blocked", "the goal to run out of rounds")
    assert (target / "queued").exists()
    assert messages(source, "user").count("Do the queued thing.") == 1
    assert {event["data"]["reason"]["kind"] for event in source.events("turn/end")} == {"completed"}
    assert len(schedules(source)) == 1


def test_by_command_there_and_back_and_then_a_handoff(source, target):
    old = source.workspace
    source.prompt("Write.", call("write", file_path="old.txt", content="x"))
    source.command("/permission workspace-write")
    for place in (target, old, target):
        assert source.command(f"/handoff move {place}")["text"].startswith(f"This session moves to {place}")
        assert (ended(source), source.workspace, listed_in(source)) == ("done", place, [place])
    assert len(briefs(source)) == 3
    assert len(source.events("command/run")) == len(source.events("command/done"))

    successor = hand_off(source)
    assert successor.workspace == target
    assert successor.brief.count("Never touch migrations/.") == 1
    assert f"created `{old / 'old.txt'}`" in section(successor.brief, "Files changed")


def test_the_last_of_two_targets_counts_and_a_retry_adds_nothing(host, source, target):
    other = host.workspace()
    source.prompt("Move.", *(relocation_call(place, mode="move") for place in (other, target, target)))
    assert ended(source) == "done"
    assert [record["step"] for record in journal(host, source)] == ["cancelled", "done"]
    assert attempt(source, target, mode="move")["meta"]["status"] == "reused"
    assert (source.workspace, len(briefs(source))) == (target, 1)
    assert other not in workspaces(host)


def test_cancelling_the_turn_calls_off_the_models_move(source, target):
    last = held(text="Never said.")
    source.send("Move.", relocation_call(target, mode="move"), last)
    until_asked(source, 3)
    source.cancel()
    last.gate.set()
    assert ended(source) == "cancelled"
    assert pwd(source) != target
    assert "was not moved" in source.requests()[-1].text


def test_a_running_job_is_not_killed(source, target):
    job = bash("until [ -e go ]; do sleep 0.05; done; touch finished", run_in_background=True)
    source.prompt("Move.", relocation_call(target, mode="move"), job)
    assert ended(source) == "failed"
    source.host.model.wait_for(
        lambda request: request.session_id == source.id and "still run" in request.text
    )
    source.wait_idle()
    assert "still run" in attempt(source, target, mode="move")["text"]
    (source.workspace / "go").touch()
    wait_until((source.workspace / "finished").exists)


def test_out_of_a_directory_that_was_renamed(source, target):
    renamed = source.workspace.rename(target.with_name("renamed"))
    source.command(f"/handoff move {renamed}")
    assert (ended(source), pwd(source)) == ("done", renamed)


def test_between_directories_that_share_a_folder_of_logs(host, tmp_path):
    source = at_work(host, make_repository(tmp_path / "a" / "b"))
    log, target = log_of(source), make_repository(tmp_path / "a-b")
    move(source, target)
    assert (log_of(source), pwd(source)) == (log, target)


def test_prompts_sent_all_through_a_move_each_run_once(source, target):
    source.command(f"/handoff move {target}")
    sent = []
    while journal(source.host, source)[-1]["step"] != "done" and len(sent) < 60:
        sent.append(f"Prompt {len(sent)}")
        source.send(sent[-1])
    assert ended(source) == "done"
    wait_until(lambda: len(messages(source, "user")) > len(sent), "every prompt")
    source.wait_idle()
    assert messages(source, "user")[1:] == sent


def test_five_megabytes_with_one_event_over_a_megabyte(host, target):
    source = long_session(host, 9000, first_prompt="A long paste: 日本 \u2028 " + "lorem ipsum " * 100_000)
    before = records(log_of(source))
    sizes = [len(json.dumps(record)) for record in before]
    assert sum(sizes) > 5_000_000
    assert max(sizes) > 2**20

    source.command(f"/handoff move {target}")

    assert ended(source) == "done"
    header, *events = records(log_of(source))
    assert header == before[0] | {"cwd": str(target)}
    assert events[: len(before) - 1] == before[1:]


def older_session(beside):
    step = {"turn": 1, "step": 1}

    def said(role, text, source):
        return {
            "id": f"{role}-1",
            "role": role,
            "content": [{"type": "text", "text": text}],
            "source": source,
        }

    system = said("system", "Be brief.", {"kind": "plugin", "plugin": "@deepseek-ai/dsh-system-prompt"})
    events = [
        {"type": "turn/start", "data": {"turn": 1}},
        {"type": "step/start", "data": step},
        {"type": "system/message", "data": step | {"message": system}, "surfaceOp": "append"},
        {
            "type": "user/message",
            "data": said("user", "From long ago.", {"kind": "user"}),
            "surfaceOp": "append",
        },
        {"type": "step/end", "data": step},
        {"type": "turn/end", "data": {"turn": 1, "reason": {"kind": "completed"}}},
    ]
    return store_session(beside, events, version=3)


def test_an_older_format_is_moved_or_refused_with_nothing_written(host, source, target):
    older = older_session(source)
    (log,) = host.home.glob(f"sessions/*/{older.id}/session.v3.*")
    stored = log.read_bytes()
    try:
        older.command(f"/handoff move {target}")
    except RemoteError:
        # The DSH of the runtime wheel cannot upgrade a log.
        assert (log.read_bytes(), journal(host, older)) == (stored, [])
        assert list(host.home.glob(f"sessions/*/{older.id}/session.v*")) == [log]
    else:
        assert (ended(older), pwd(older)) == ("done", target)
        assert "From long ago." in older.requests()[-1].text


def test_all_of_it_opens_after_a_restart_and_without_the_plugin(new_host, target):
    host = new_host()
    source, stayed = at_work(host), at_work(host)
    # As DSH leaves it after upgrading a log. In the new folder, its header would be corrupt.
    (older,) = host.home.glob(f"sessions/*/{older_session(source).id}/session.v3.*")
    older.rename(log_of(source).with_name(older.name))
    move(stayed, stayed.workspace)
    copied, fresh = copy(source, target), copy(source, target, history="summary")
    moved_copy = copy(source, source.workspace)
    for session in (source, moved_copy):
        move(session, target, summary="Moving.")
    places = dict.fromkeys((source, copied, fresh, moved_copy), target) | {stayed: stayed.workspace}

    for change in (lambda: None, host.uninstall):
        host.stop()
        change()
        host.start()
        for session, place in places.items():
            assert (pwd(session), listed_in(session)) == (place, [place])
            assert briefs(session)[-1] in session.requests()[-1].text
            assert log_of(session)
    assert source.command("/handoff") is None


def test_without_the_private_part_it_copies_archives_and_says_so(new_host, tmp_path, target):
    host = new_host(rows=[plugin_row(tmp_path / "hide.mjs", HIDE_THE_PRIVATE_PART)])
    source = at_work(host)
    goal = call("create_goal", objective="Finish it", max_goal_rounds=1)
    reminder = call("schedule_create", title="T", prompt="Look", every_seconds=9000)
    reply = held(goal, reminder, relocation_call(target, mode="move"))
    source.send("Move.", reply, "Moving.")
    until_asked(source, 2)
    source.send("Do the queued thing.")
    reply.gate.set()
    wait_until(lambda: journal(host, source))

    assert ended(source) == "done"
    result = source.tool_results()[-1]["meta"]
    moved = host.open(result["sessionId"])
    assert moved.id != source.id
    assert f"Its id changes to {moved.id}" in result["note"]
    assert "Its id changes" in briefs(moved)[0]
    wait_until(lambda: goal_of(moved)["phase"] == "blocked", "the goal's round")
    assert "Moving." in moved.requests()[0].text
    assert [messages(s, "user").count("Do the queued thing.") for s in (source, moved)] == [0, 1]
    assert (len(schedules(moved)), listed_in(moved), pwd(moved)) == (1, [target], target)
    assert registry(host)["global"]["archivedSessionIds"] == [source.id]
