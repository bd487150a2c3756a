"""What a brief says of work whose result is not in its call: background commands, and subagents' commits."""

import pytest

from dsh_handoff.agents.find import open_log
from dsh_handoff.config import Config
from dsh_handoff.pipeline.from_log import create
from tests.sessions.samples import Claude, Codex, Dsh, read, write
from tests.support.handoffs import section

LINE = "pytest -q 2>&1 | tee out.txt"
NAME, SUMMARY = "FAILED tests/test_p.py::test_a - ValueError\n", "3 failed, 2 passed in 0.1s\n"
FAILED = "- `pytest -q`: failed (3 failed, 2 passed: `tests/test_p.py::test_a`)"
FILE = "/tmp/claude/-project/tasks/b1.output"
ENDED = (
    "<task-notification><task-id>b1</task-id><status>completed</status>"
    '<summary>Background command "Test" completed (exit code 0)</summary></task-notification>'
)


def claude(line=LINE):
    return Claude().user("go").tool("Bash", {"command": line}, "", toolUseResult={"backgroundTaskId": "b1"})


def task_output(log, output, exit_code):
    task = {"task_id": "b1", "output": output, "exitCode": exit_code}
    return log.tool("TaskOutput", {}, output, toolUseResult={"task": task})


def bash_output(log, output, exit_code):
    details = {"shellId": "b1", "stdout": output, "exitCode": exit_code}
    return log.tool("BashOutput", {}, output, toolUseResult=details)


def codex(*outputs):
    running = "Process running with session ID 7\nOutput:\n"
    records = [Codex.header(), *Codex.tool("c", "exec_command", {"cmd": LINE}, running)]
    for number, output in enumerate(outputs):
        records += Codex.tool(f"p{number}", "write_stdin", {"session_id": 7}, running + output)
    ended = "Process exited with code 0\nOutput:\n"
    return records + Codex.tool("last", "write_stdin", {"session_id": 7}, ended)


def dsh(line, *outputs):
    records = [Dsh.header(), Dsh.call("c", "bash", command=line), Dsh.result("c", "started background job j")]
    for number, output in enumerate(outputs):
        if output.endswith("0]"):
            settled = {"toolCall": {"callId": "c"}, "status": "completed", "detail": "exit code: 0"}
            records.append(Dsh.event("job/settled", **settled))
        records += [Dsh.call(f"p{number}", "job_output", job_id="j"), Dsh.result(f"p{number}", output)]
    return records


@pytest.mark.parametrize(
    "records",
    [
        task_output(task_output(claude(), NAME + SUMMARY, None), NAME + SUMMARY, 0).user(ENDED).records,
        task_output(claude().user(ENDED), NAME + SUMMARY, 0).records,
        bash_output(bash_output(claude(), NAME, None), SUMMARY, 0).records,
        claude().user(ENDED).tool("Read", {"file_path": FILE}, f"1\t{NAME}     2→{SUMMARY}").records,
        claude()
        .tool("Bash", {"command": f"sleep 30; tail -5 {FILE}"}, NAME + SUMMARY)
        .user(ENDED)
        .tool("Bash", {"command": f"head -1 {FILE}"}, "collecting")
        .records,
        codex(NAME, SUMMARY),
        dsh(LINE, f"{NAME}[status: running]", f"{SUMMARY}[status: completed, exit code: 0]"),
    ],
)
def test_a_background_check_is_judged_by_what_other_calls_showed_of_it(tmp_path, brief_of, records):
    assert FAILED in brief_of(read(tmp_path, records))


def test_the_start_of_its_output_is_no_pass(tmp_path, brief_of):
    log = task_output(claude("go test ./... | cat"), "ok  \tshop/a\t0.1s", None).user(ENDED)
    assert "`go test ./...`: outcome unknown" in brief_of(read(tmp_path, log.records))
    task_output(log, "ok  \tshop/a\t0.1s\nok  \tshop/b\t0.1s", 0)
    assert "`go test ./...`: passed (2 packages ok)" in brief_of(read(tmp_path, log.records))


def test_its_file_shows_a_pass_only_when_it_is_read_to_the_end(tmp_path, brief_of):
    log = claude("go test ./... | cat").user(ENDED).tool("Read", {"file_path": FILE}, "1\tok  \ta\t0.1s")
    assert "outcome unknown" in brief_of(read(tmp_path, log.records))
    log.tool("Read", {"file_path": FILE}, "1\tok  \ta\t0.1s\n2\t\n3\t[exited with code 0]\n4\t")
    assert "`go test ./...`: passed" in brief_of(read(tmp_path, log.records))


def test_a_stopped_command_no_longer_runs(tmp_path, brief_of):
    log = claude().tool("TaskStop", {"task_id": "b1"}, "Successfully stopped task: b1")
    assert "still running" not in brief_of(read(tmp_path, log.records))


def test_subagents_commits_stand_among_the_sessions_own(tmp_path, store):
    def ran(log, second, line, output):
        return log.tool("Bash", {"command": line}, output, timestamp=f"2026-01-01T00:00:0{second}Z")

    parent = Claude().user("go", gitBranch="main")
    ran(parent, 1, "git commit -m One", "[main 1111111] One")
    ran(parent, 3, "git push", "   0000000..2222222  main -> main")
    path = write(tmp_path / f"{parent.id}.jsonl", parent.records)
    for name, second, output in ("a1", 2, "[main 2222222] Two"), ("a2", 4, "[side 3333333] Three"):
        child = ran(Claude(name).user("work"), second, "git commit -F message", output)
        records = [record | {"isSidechain": True, "agentId": name} for record in child.records]
        write(tmp_path / parent.id / f"subagents/agent-{name}.jsonl", records)
    assert section(create(store, Config(), open_log(path), tmp_path).brief, "Git").splitlines()[1:5] == [
        "Branch `main`, by the log",
        "- Commit `1111111 One`, pushed",
        "- Commit `2222222 Two`, pushed",
        "- Commit `3333333 Three` on `side`, no push in the log",
    ]
