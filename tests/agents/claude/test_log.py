"""The files around a Claude Code session: where it works, what it continues, and what it spilled."""

import pytest

import dsh_handoff
from dsh_handoff.agents import session_start
from dsh_handoff.agents.find import newest_session, open_log
from dsh_handoff.agents.protocol import Restriction
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import events as ev
from tests.sessions.samples import Claude, changes, only, text, with_subagents, write

SECOND = "22222222-2222-4222-8222-222222222222"


@pytest.fixture(autouse=True)
def projects(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    return tmp_path / "claude/projects"


@pytest.fixture
def store(projects):
    return lambda log, folder="-project": write(projects / folder / f"{log.id}.jsonl", log.records)


def after_clearing(earlier_path):
    plan = "# Split the parser"
    opening = (
        f"Implement the following plan:\n\n{plan}\n\nIf needed, read the full transcript at: {earlier_path}"
    )
    fields = {"origin": {"kind": "auto-continuation"}, "turnPosition": {"promptIndex": 1}}
    log = Claude(SECOND)
    log.user(f"{opening}\n\nUser feedback on this plan: use tabs", planContent=plan, **fields)
    log.records[0]["uuid"] = "first-of-the-new-file"
    return log


def test_a_plan_approved_by_clearing_the_context_continues_the_earlier_log(tmp_path, store):
    earlier = Claude().user("Never touch migrations/", turnPosition={"promptIndex": 1})
    earlier.assistant([{"type": "tool_use", "id": "p", "name": "ExitPlanMode", "input": {}}])
    path = store(after_clearing(store(earlier)))
    found = list(open_log(path).events())
    assert only(found, ev.UserSaid, ev.Answered, ev.Unreadable) == [
        ev.UserSaid("Never touch migrations/"),
        ev.Answered("p", "use tabs"),
    ]
    brief = dsh_handoff.create(path, directory=tmp_path).brief
    assert "Split the parser" in brief
    assert "Never touch migrations/" in brief


@pytest.mark.parametrize(
    "named", ["/elsewhere/11111111-1111-4111-8111-111111111111.jsonl", f"/{SECOND}.jsonl"]
)
def test_an_earlier_log_that_is_missing_is_reported_and_the_plan_stays(tmp_path, store, named):
    created = dsh_handoff.create(store(after_clearing(named)), directory=tmp_path)
    assert "missing" in created.losses[0].cause
    assert "Split the parser" in created.brief
    successor = store(Claude().user(created.brief))
    for brief in (created.brief, dsh_handoff.create(successor, directory=tmp_path).brief):
        assert "This work began in a log that is missing" in brief


@pytest.mark.parametrize("by", ["relocated", "worktree-state"])
def test_a_session_that_moved_is_found_where_it_now_works(tmp_path, store, by):
    old, new = tmp_path / "old", tmp_path / "new"
    log = Claude(cwd=old).user("Look around.")
    moved = (
        {"relocatedCwd": str(new)} if by == "relocated" else {"worktreeSession": {"worktreePath": str(new)}}
    )
    log.records.append({"type": by, **moved})
    path = store(log.assistant(text("x" * 200_000)), "-new")
    assert newest_session(new).path == path
    with pytest.raises(BadInput):
        newest_session(old)


def test_a_session_that_left_its_worktree_is_back(store):
    log = Claude().user("Look around.")
    log.records += [{"type": "worktree-state", "worktreeSession": s} for s in ({"worktreePath": "/wt"}, None)]
    assert open_log(store(log)).info.cwd == "/project"


def test_the_edits_of_a_workflows_agent_count(store):
    path = store(Claude().user("Use a workflow."))
    child = Claude().user("a task").tool("Write", {"file_path": "lexer.py"}, "File created successfully")
    records = [record | {"isSidechain": True, "agentId": "a1"} for record in child.records]
    write(path.with_suffix("") / "subagents/workflows/wf_1/agent-a1.jsonl", records)
    assert changes(with_subagents(open_log(path)), "/project") == [("created", "lexer.py")]


@pytest.mark.parametrize("places", [{"progress"}, {"file"}, {"progress", "file"}])
def test_words_typed_on_refusing_a_subagents_call_are_kept_once(store, places):
    refusal = "Permission for this tool use was denied. The user said:\nleave the cache"
    child = Claude().user("a task").tool("Bash", {"command": "ls"}, "a")
    child.tool("Bash", {"command": "rm -r cache"}, refusal, failed=True, version="2.1.20")
    log = Claude().user("Tidy up.")
    for record in child.records if "progress" in places else ():
        log.add("progress", data={"type": "agent_progress", "message": record}, version="2.1.20")
    path = store(log.tool("Task", {}, "Tidied.", toolUseResult={"agentId": "a1"}).user("Thanks."))
    if "file" in places:
        records = [record | {"isSidechain": True, "agentId": "a1"} for record in child.records]
        write(path.with_suffix("") / "subagents/agent-a1.jsonl", records)
    found = list(open_log(path).events())
    words = [event.text for event in only(found, ev.UserSaid, ev.Asked, ev.Answered)]
    assert words == ["Tidy up.", "Allow Bash: rm -r cache?", "leave the cache", "Thanks."]
    assert [call.command for call in only(found, ev.ToolCalled) if call.command] == ["rm -r cache"]
    assert sum(result.refused for result in only(found, ev.ToolReturned)) == 1


@pytest.mark.parametrize(
    "pointer",
    [
        "<persisted-output>\nOutput too large (66.3KB). Full output saved to: {}\n\nPreview:\nstep 0",
        "Error: result (90,000 characters) exceeds maximum allowed tokens. Output has been saved to {}.\nGo",
    ],
)
def test_any_tools_long_output_is_searchable_if_it_is_the_sessions_own(tmp_path, projects, store, pointer):
    log = Claude().user("Why did it fail?")
    own = write(projects / "-project" / log.id / "tool-results/a.txt", b"step 0\nneedle of ours")
    foreign = write(tmp_path / "tool-results/a.txt", b"needle of theirs")
    log.tool("mcp__ci__log", {}, pointer.format(own)).tool("Grep", {}, pointer.format(foreign))
    dsh_handoff.create(store(log), directory=tmp_path)
    (hit,) = dsh_handoff.search("needle", directory=tmp_path)
    assert "needle of ours" in hit.excerpt


@pytest.mark.parametrize("prefix", ["mcp__dsh-handoff__", "dsh-handoff_", "dsh-handoff-", ""])
def test_what_recall_returned_is_not_searched_again(tmp_path, store, prefix):
    log = Claude().user("Go on.").tool("Bash", {"command": "cat a"}, "needle, first hand")
    log.tool(f"{prefix}handoff_recall", {"query": "needle"}, "needle, recalled")
    log.tool(f"{prefix}handoff_load", {}, "needle, loaded")
    dsh_handoff.create(store(log), directory=tmp_path)
    (hit,) = dsh_handoff.search("needle", directory=tmp_path)
    assert "first hand" in hit.excerpt


def test_a_subagent_that_compacts_is_not_given_its_parents_task(store):
    event = {"transcript_path": str(store(Claude().user("Drop the table.")))}
    assert "ledger" in str(session_start.answer(event, lambda _: "ledger"))
    assert session_start.answer(event | {"agent_id": "a1"}, lambda _: "ledger") is None


def test_plan_mode_is_what_the_log_last_said(store):
    log = Claude().user("Look.", permissionMode="default").add("attachment", attachment={"type": "plan_mode"})
    assert open_log(store(log)).restriction() == Restriction(plan_mode=True, asks="beyond_workspace")
    log.records.append({"type": "permission-mode", "permissionMode": "acceptEdits"})
    assert open_log(store(log)).restriction() == Restriction(asks="beyond_workspace")
