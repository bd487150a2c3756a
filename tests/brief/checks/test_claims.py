import pytest

from dsh_handoff.brief.checks import claims
from dsh_handoff.brief.checks.claims import claims_success
from dsh_handoff.brief.checks.standing import runs_of
from dsh_handoff.brief.commands import Command


def exited(line, code=1):
    return Command(line, "", "exited", code)


def logged_run(claim, commands):
    run = claims.logged_run(claim, runs_of(commands, None))
    return run and run.command


def is_contradicted(claim, *commands):
    run = claims.logged_run(claim, runs_of(commands, None))
    return bool(run) and claims.is_contradicted(claim, run)


@pytest.mark.parametrize(
    ("claim", "line"),
    [
        ("pytest passed", "pytest"),
        ("pytest: 12 passed", "cd api && .venv/bin/python -m pytest -q 2>&1"),
        ("Ran `uv run pytest tests/test_a.py -x`, green", "uv run pytest tests/test_a.py -x"),
        ("`python -m pytest -q` passes", "python -m pytest -q"),
        ("运行pytest全部通过", "pytest -q"),
        ("All 12 tests now pass", "./mvnw -q test"),
        ("The full suite is green", "yarn workspace web test"),
        ("npm test passes.", "CI=1 npm test"),
        ("pytest passed", "pytest | tail -3"),
        ("`./scripts/lint.sh` is clean", "bash scripts/lint.sh"),
        ("`curl -f localhost:8080` works", "curl -f localhost:8080"),
        ("`make` works", "make -j4"),
        ("go test ./... ok", "go test ./..."),
        ("`ruff check . && mypy` is clean", "ruff check . && mypy"),
    ],
)
def test_a_claim_that_names_a_logged_command(claim, line):
    assert logged_run(claim, [exited("git status"), exited(line)]) == exited(line)


@pytest.mark.parametrize(
    ("claim", "line"),
    [
        ("pytest tests/test_b.py passed", "pytest"),
        ("`pytest -k login` passed", "pytest"),
        ("pytest -k login passed", "pytest"),
        ("pytest passed", "pytest tests/test_a.py"),
        ("The unit tests pass", "pytest"),
        ("All tests pass", "mypy"),
        ("Tests for the lexer pass", "pytest"),
        ("5 tests pass", "pytest"),
        ("I had to make sure it works", "make"),
        ("the diff looks ok", "diff"),
        ("npm run test:unit passes", "npm run test"),
    ],
)
def test_silence_where_the_log_cannot_tell(claim, line):
    assert logged_run(claim, [exited(line)]) is None


def test_the_latest_run_counts_and_a_chain_that_passed_vouches_for_each_part():
    runs = [exited("pytest -x"), exited("mypy && pytest -q", 0)]
    assert logged_run("pytest passed", runs) == runs[1]


@pytest.mark.parametrize(
    ("claim", "success"),
    [
        ("pytest passed", True),
        ("pytest: 40 passed, 0 failed", True),
        ("pytest 通过", True),
        ("pytest: 38 passed, 2 failed", False),
        ("pytest 38/40 pass", False),
        ("pytest does not pass yet", False),
        ("pytest 未通过", False),
        ("pytest should pass after the fix", False),
        ("ran pytest", False),
    ],
)
def test_only_a_plain_claim_of_success_can_be_contradicted(claim, success):
    assert claims_success(claim) is success


def test_a_failure_contradicts_only_while_it_still_speaks_of_these_files():
    assert is_contradicted("pytest passed", exited("pytest"))
    assert not is_contradicted("pytest passed", Command("pytest", "", "exited", 1, edited_since=True))
    assert not is_contradicted("`grep -rn old api` is clean", exited("grep -rn old api"))
    assert not is_contradicted("pytest passed", exited("pytest | tail -3"))
    assert not is_contradicted("mypy is clean", exited("mypy && pytest"))


def test_a_claim_is_held_against_the_run_that_has_the_last_word():
    assert not is_contradicted("`pytest a.py` passes", exited("pytest a.py"), exited("pytest", 0))
    assert not is_contradicted("`pytest a.py` passes", exited("pytest a.py", 0), exited("pytest"))
    assert is_contradicted("`pytest` passes", exited("pytest"), exited("pytest a.py", 0))
    assert is_contradicted("测试全部通过", exited("pytest"), exited("pytest a.py", 0))


def test_a_claim_about_one_of_two_directories_has_to_name_it():
    runs = exited("cd backend && make test"), exited("cd frontend && make test", 0)
    assert is_contradicted("`make test` passes in backend/", *runs)
    assert logged_run("`make test` passes in frontend", runs) == runs[1]
    assert logged_run("`make test` passes", runs) is None
