"""The commands' lines in a brief: one for each check, and nothing stale."""

import itertools
import re

import msgspec
import pytest

from dsh_handoff.brief.command_entries import command_entries
from dsh_handoff.brief.commands import CommandFold, carry_commands
from dsh_handoff.brief.contents import Contents
from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.sessions import events as ev
from tests.support.handoffs import section

RED = "FAILED tests/test_p.py::test_a - ValueError\n3 failed, 2 passed in 0.1s"
GREEN = "5 passed in 0.1s"
FAILED = "failed (3 failed, 2 passed: `tests/test_p.py::test_a`)"
STALE = ", out of date: files changed after it ran"
EDIT = [ev.ToolReturned("edit", "", changed=(ev.FileChange("a.py", "edited"),))]
TURN = [ev.UserSaid("Next.")]
_ids = itertools.count()


def run(line, exit_code=0, output="", **result):
    call = f"c{next(_ids)}"
    return [
        ev.ToolCalled(call, "bash", line, line),
        ev.ToolReturned(call, output, exit_code=exit_code, **result),
    ]


def folded(*groups):
    fold = CommandFold()
    for event in itertools.chain(*groups):
        if isinstance(event, ev.UserSaid):
            fold.user_spoke()
        else:
            (fold.called if isinstance(event, ev.ToolCalled) else fold.returned)(event, "")
    return fold.commands()


def lines_of(commands):
    return [entry.forms[0][1].removeprefix("- ") for entry in command_entries(commands, "en", "/repo")]


def lines(*groups):
    return lines_of(folded(*groups))


@pytest.mark.parametrize("ending", ["| tail -5", "; echo done", "|| true"])
def test_a_hidden_failure_is_shown_and_contradicts_a_claim(brief_of, ending):
    narrative = Narrative(summary="Done.", verification=("pytest passes", "All tests pass"))
    brief = brief_of([*TURN, *run(f"pytest -q {ending}", 0, RED)], narrative)
    assert f"- `pytest -q`: {FAILED} (ref " in section(brief, "Commands")
    assert section(brief, "Verification").count(f"**Contradicted.** Log: `pytest -q`: {FAILED}") == 2
    assert "exit 0" not in brief


def test_a_clean_run_through_grep_is_no_failure():
    assert lines(run("mypy | grep error", 1)) == ["`mypy`: outcome unknown"]


def test_a_task_that_passes_later_in_a_list_replaces_its_failure():
    assert lines(run("mise run lint", 1), run("mise run fmt && mise run lint")) == ["`mise run lint`: passed"]


def test_each_directory_has_its_own_result():
    assert lines(
        run("cd backend && make test", 0),
        run("cd /repo/backend && make test", 2),
        run("cd frontend && make test"),
    ) == ["`make test` in `backend`: failed (exit 2)", "`make test` in `frontend`: passed"]


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("pytest -x 2>&1 | tail -30", "CI=1 .venv/bin/python -m pytest -q -n 4"),
        ("pytest tests/test_p.py::test_a", "pytest tests/test_p.py"),
        ("pytest tests/test_p.py -k parse", "pytest"),
        ("cd api && pytest", "pytest api/"),
        ("pytest tests/test_p.py", "make test"),
        ("go test ./calc -run TestAdds_Empty -v", "go test ./calc/ -run 'TestAdds|TestZero'"),
        ("cd calc && go test -run TestAdds", "go test -race -count=1 -timeout 60s ./calc/..."),
        ("cd calc && go test -run TestAdds", "go test ./..."),
        ("npm test -- sum", "npm run test"),
        ("make lint", "make -j4 lint test"),
    ],
)
def test_a_pass_that_covers_a_failure_replaces_it(failed, passed):
    assert [line.split("`")[1] for line in lines(run(failed, 1, RED), run(passed, 0, GREEN))] == [passed]


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("pytest", "pytest tests/test_p.py"),
        ("pytest", "pytest --lf"),
        ("pytest tests", "pytest tests -k parse"),
        ("pytest tests/api", "make test-unit"),
        ("pytest tests/test_a.py", "pytest tests/test_b.py"),
        ("pytest tests/api_v2", "pytest tests/api"),
        ("cd api && make test", "make test"),
        ("go test ./calc/money", "go test ./calc"),
        ("go test ./calc", "go test"),
        ("go test -tags integration ./...", "go test ./..."),
        ("E2E=1 go test ./...", "go test ./..."),
        ("cargo test", "cargo test -p shop"),
        ("pnpm --filter api test", "pnpm --filter web test"),
    ],
)
def test_a_pass_of_something_else_leaves_a_failure(failed, passed):
    first, second = lines(run(failed, 1), TURN, EDIT, run(passed, 0, GREEN))
    assert first.endswith(f": failed (exit 1){STALE}")
    assert second.startswith(f"`{passed}`: passed")


def test_a_run_that_tells_nothing_outdates_a_pass_but_not_a_failure_of_the_same_files():
    blind = "pytest | grep ValueError"
    assert lines(run("pytest", 1, RED), run(blind)) == [f"`pytest`: {FAILED}"]
    assert lines(run("pytest", 1, RED), EDIT, run(blind)) == ["`pytest`: outcome unknown"]
    assert lines(run("pytest"), run(blind)) == ["`pytest`: outcome unknown"]


def test_a_check_that_never_ran_keeps_its_last_result():
    refused = run("pytest", None, "The user said no.", failed=True, refused=True)
    assert lines(run("pytest", 1, RED), refused) == [f"`pytest`: {FAILED}"]
    stopped_early = run("mypy && pytest", 1, "Found 1 error in 1 file (checked 1 source file)")
    assert lines(run("mypy && pytest", 1, RED), stopped_early) == [
        f"`pytest`: {FAILED}",
        "`mypy`: failed (1 error)",
    ]


def test_output_in_a_file_counts_once_it_is_read():
    hidden = run("pytest > /tmp/out.txt 2>&1; true")
    assert lines(hidden, run("cat /tmp/other.txt", 0, RED)) == ["`pytest`: outcome unknown"]
    assert lines(hidden, run("sleep 5; tail /tmp/out.txt", 0, RED)) == [f"`pytest`: {FAILED}"]


def test_a_check_in_the_background():
    started = run("go vet ./... | tail", None, running=True)
    assert lines(started) == ["`go vet ./...`: still running"]
    assert lines(started, [ev.ToolReturned(started[0].id, "", exit_code=0)]) == [
        "`go vet ./...`: outcome unknown"
    ]


def test_what_is_stale_is_left_out():
    assert lines(
        run("python probe.py", 1),
        run("pytest tests/test_b.py -k probe", 1, RED),
        run("pytest tests/test_a.py"),
        run("ruff check ."),
        TURN,
        EDIT,
        run("ls nowhere", 2),
        run("git push", 128),
        run("git push -u origin fix"),
        run("./deploy", 1),
        run("./deploy", 2),
        run("pytest tests/test_b.py -k real"),
        run("git log | grep TODO", 1),
        [ev.ToolCalled("last", "bash", "", "./migrate")],
    ) == [
        f"`ruff check .`: passed{STALE}",
        "`./deploy`: exit 2",
        "`pytest tests/test_b.py -k real`: passed",
        "`./migrate`: outcome unknown",
    ]


def test_passes_that_are_out_of_date_share_a_line():
    earlier = [*run("cd ../old && go vet ./... && go build"), *run("mypy"), *run("pytest")]
    assert lines(earlier, TURN, EDIT, run("ruff check")) == [
        "Passed, but out of date, as files changed since: `mypy`, `pytest`",
        "`ruff check`: passed",
    ]


def test_what_an_earlier_turn_left_running_is_not_said_to_run():
    started = [*run("./serve", None, running=True), *run("pytest", None, running=True)]
    assert lines(started, TURN) == ["`./serve`: still running", "`pytest`: still running"]
    assert lines(started, TURN, run("ls")) == ["`pytest`: outcome unknown"]


def test_output_is_shown_where_nothing_else_explains_a_failure(brief_of):
    noise = "early\n" * 500
    events = [*run("./test.sh", 2, f"{noise}the \x1b[31mend\x1b[0m"), *run("pytest", 1, noise + RED)]
    listed = section(brief_of(events), "Commands")
    assert re.findall(r"(.*)\n```\n", listed) == ["the end"]
    assert len(listed) < 1000


def test_the_next_hop_replaces_what_it_runs_again():
    earlier = folded(run("pytest | tail", 0, RED), run("mypy", 1))
    later = folded(EDIT, run("pytest -q", 0, GREEN))
    assert lines_of(carry_commands(earlier, later, edited=True)) == [
        f"`mypy`: failed (exit 1){STALE}",
        "`pytest -q`: passed (5 passed)",
    ]


def test_commands_as_version_0_2_stored_them():
    def stored(line, exit_code, output_end=""):
        fields = {"outcome": "exited", "exit_code": exit_code, "edited_since": False, "ended_at": 0.0}
        return {"line": line, "ref": "", "output_end": output_end, **fields}

    commands = [
        stored("pytest -q 2>&1 | tail -20", 0),
        stored("go build ./... | head", 0),
        stored("jest [… 300 characters cut: ref 8ff7fc#5] -20", 0),
        stored("mypy", 0),
        stored("make test", 2, RED),
    ]
    contents = msgspec.convert({"ledger": {"commands": commands}}, Contents)
    stored_again = msgspec.json.decode(msgspec.json.encode(contents), type=Contents)
    results = [
        line.partition("`: ")[2] for line in lines_of(carry_commands(stored_again.ledger.commands, (), False))
    ]
    assert results == [*["outcome unknown"] * 3, "passed", FAILED]


@pytest.mark.parametrize(
    ("line", "edits"),
    [
        ("sed -i 's/a/b/' a.py", True),
        ("cat > a.py <<'EOF'\nx = 1\nEOF", True),
        ("python3 - <<'EOF'\nopen('a.py', 'w').write('')\nEOF", True),
        ("git stash pop", True),
        ("git stash; git stash pop", False),
        ("sed -n 1,9p a.py", False),
        ("cat > /tmp/probe.py <<'EOF'\nx = 1\nEOF", False),
    ],
)
def test_an_edit_through_the_shell_outdates_the_checks_before_it(line, edits):
    assert lines(run("pytest", 1, RED), run(f"{line}\nmypy")) == [
        f"`pytest`: {FAILED}{STALE * edits}",
        "`mypy`: passed",
    ]


def test_a_pass_of_the_workspace_replaces_the_failure_of_one_crate():
    passed = run("cargo test --workspace")
    assert lines(run("cargo test -p core --test api", 101), passed) == ["`cargo test --workspace`: passed"]
