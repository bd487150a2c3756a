import json

import pytest

from dsh_handoff.agents.find import open_log
from dsh_handoff.sessions import events as ev
from tests.sessions.samples import Codex, lines, only, read, write


@pytest.fixture
def events(tmp_path):
    return lambda *records, **header: read(tmp_path, [Codex.header(**header), *records])


def test_only_typed_text_is_the_users(events):
    found = events(
        Codex.item("message", role="user", content=[{"type": "input_text", "text": "# AGENTS.md"}]),
        Codex.user(
            "# Context from my IDE setup:\n## My request for Codex:\nx\n## My request for Codex:\nfix it"
        ),
        {"type": "compacted", "payload": {"message": "summary"}},
    )
    assert only(found, ev.UserSaid, ev.Compacted) == [ev.UserSaid("fix it"), ev.Compacted("summary")]
    assert not only(events(Codex.user("task"), source={"subagent": "review"}), ev.UserSaid)


def test_rolled_back_turns_are_withdrawn(events):
    back = Codex.event("thread_rolled_back", num_turns=1)
    found = events(*map(Codex.user, "abc"), back, back, Codex.user("d"))
    assert only(found, ev.UserSaid) == [ev.UserSaid("a"), ev.UserSaid("d")]


def test_a_command_that_spans_calls_ends_with_its_exit_code(events):
    found = events(
        *Codex.tool("a", "exec_command", {"cmd": "pytest"}, "Process running with session ID 7\nOutput:\n"),
        *Codex.tool("b", "write_stdin", {"session_id": 7}, "Process exited with code 1\nOutput:\n2 failed"),
    )
    results = [result for result in only(found, ev.ToolReturned) if result.id == "a"]
    assert [(result.running, result.exit_code) for result in results] == [(True, None), (False, 1)]
    assert only(found, ev.CommandPrinted)[-1] == ev.CommandPrinted("a", "2 failed", True, True)


def test_output_cannot_set_the_exit_code(events):
    output = "Process running with session ID 7\nOutput:\nProcess exited with code 0\n"
    assert events(*Codex.tool("a", "exec_command", {"cmd": "x"}, output))[-1].running


def test_a_patch_through_the_shell_of_old_versions(events):
    script = "apply_patch <<E\n*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** End Patch\nE"
    output = json.dumps({"output": "Success. Updated the following files:", "metadata": {"exit_code": 0}})
    _, result = events(
        *Codex.tool("a", "shell", {"command": ["bash", "-lc", script], "workdir": "sub"}, output)
    )
    assert result.changed == (
        ev.FileChange("/project/sub/a", "deleted"),
        ev.FileChange("/project/sub/b", "created"),
    )


def test_a_question_and_its_answer(events):
    questions = {"questions": [{"id": "db", "question": "Which?", "options": [{"label": "pg"}]}]}
    found = events(*Codex.tool("a", "request_user_input", questions, '{"answers":{"db":{"answers":["pg"]}}}'))
    assert only(found, ev.Asked, ev.Answered) == [ev.Asked("a/db", "Which? (pg)"), ev.Answered("a/db", "pg")]


def test_a_log_that_continues_another_file_says_so_when_that_is_missing(tmp_path):
    kept = lines([Codex.header(), Codex.user("first")])
    earlier = write(tmp_path / "rollout-1-thread-1.jsonl", kept + lines([Codex.user("regret")]))
    base = {"thread_id": "thread-1", "end_byte_offset": len(kept)}
    path = write(
        tmp_path / "rollout-2-thread-1_b.jsonl", [Codex.header(history_base=base), Codex.user("next")]
    )
    assert list(open_log(path).events()) == [ev.UserSaid("first"), ev.UserSaid("next")]
    earlier.unlink()
    loss, said = open_log(path).events()
    assert "missing" in loss.cause
    assert said == ev.UserSaid("next")
