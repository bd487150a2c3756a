"""Every row of the table, on what the real runner printed."""

import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

from dsh_handoff.brief.checks.runners import RUNNERS
from dsh_handoff.brief.checks.verdict import judge

FOLDER = Path(__file__).parent / "samples"
NAMES = sorted(path.stem for path in FOLDER.glob("*.txt"))
FAILED = [name for name in NAMES if name.endswith(".failed")]
PYTEST = "2 failed, 1 passed", "test_sum.py::TestSum::test_adds", "test_sum.py::TestSum::test_carries"


class Sample(NamedTuple):
    command: str
    exit_code: int
    output: str


def sample(name):
    command, exit_code, output = (FOLDER / f"{name}.txt").read_text("utf-8").split("\n", 2)
    return Sample(command.removeprefix("$ "), int(exit_code.removeprefix("exit ")), output)


def piped(name, through):
    command, _, output = sample(name)
    shown = subprocess.run(["sh", "-c", through], input=output.encode(), capture_output=True)
    (check,) = judge(f"{command} 2>&1 | {through}", shown.stdout.decode().strip(), shown.returncode)
    return check


def test_every_row_has_a_sample_that_passed_and_one_that_failed():
    for outcome in ("passed", "failed"):
        runs = (sample(name) for name in NAMES if name.endswith(outcome))
        seen = {runner for run in runs for runner in judge(run.command, "", 0)[0].runners}
        assert seen == {row.command for row in RUNNERS}


@pytest.mark.parametrize("name", NAMES)
def test_the_verdict_is_the_same_with_and_without_its_exit_code(name):
    command, exit_code, output = sample(name)
    expected = name.rpartition(".")[2]
    assert (exit_code == 0) == (expected == "passed")
    assert judge(command, output, exit_code)[0].outcome == expected
    assert judge(f"{command}; true", output.replace("\n", "\r\n"), 0)[0].outcome == expected
    assert piped(name, "tail -40").outcome == expected


@pytest.mark.parametrize("name", FAILED)
def test_no_filter_makes_a_failure_a_pass(name):
    filters = [f"{program} -{lines}" for program in ("head", "tail") for lines in (1, 2, 3, 5, 8, 12)]
    filters += ["grep -i pass", "grep '^ok'", "grep -vi fail", "grep -c .", "sort | tail -2", "grep nothing"]
    filters += ["grep -vi error", "grep problem", "grep -E 'result|FAILED'", "grep OK", "grep -w 'fail 0'"]
    assert [through for through in filters if piped(name, through).outcome == "passed"] == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *(
            (name, PYTEST)
            for name in ("pytest", "pytest-quiet", "pytest-colour", "make", "just", "mise-test")
        ),
        ("unittest", ("2 failed, 3 run", "test_adds", "test_carries")),
        ("go-test-verbose", ("1 failed, 2 passed, 1 package ok", "TestAdds")),
        ("go-test-unbuilt", ("1 package ok", "calc/calc.go:3")),
        ("go-build", ("1 error", "calc/calc.go:3")),
        ("go-vet", ("1 error", "calc/calc.go:10")),
        ("golangci-lint", ("2 issues", "calc/calc.go:9", "calc/calc.go:10")),
        ("cargo-test", ("1 failed, 1 passed", "adds")),
        ("cargo-clippy", ("", "src/lib.rs:6")),
        *((name, ("1 failed, 1 passed", "sum › adds")) for name in ("jest", "npm", "pnpm")),
        ("vitest", ("1 failed, 1 passed", "vi.test.mjs > sum > adds")),
        ("node-spec", ("1 failed, 1 passed", "adds")),
        ("node-tap", ("1 failed, 1 passed", "adds", "sum")),
        ("bun-test", ("1 failed, 1 passed", "sum > adds")),
        ("mocha", ("1 failed, 1 passed", "adds")),
        ("maven", ("1 failed, 2 run", "SumTest.adds")),
        ("gradle", ("1 failed, 2 run", "SumTest > adds")),
        ("rspec", ("1 failed, 2 run", "sum adds")),
        ("tsc", ("1 error", "calc.ts(1,14)")),
        ("tsc-pretty", ("1 error", "calc.ts:1:14")),
        ("mypy", ("1 error", "calc.py:3")),
        *((name, ("3 errors", "calc.py:1", "calc.py:2")) for name in ("ruff", "ruff-concise")),
        *((name, ("2 errors", "/project/calc.js")) for name in ("eslint", "npm-lint", "bun-run")),
        ("biome", ("2 errors, 1 warning", "calc.js")),
    ],
)
def test_counts_and_names(name, expected):
    check = piped(f"{name}.failed", "cat")
    assert (check.counts, *check.failures) == expected
