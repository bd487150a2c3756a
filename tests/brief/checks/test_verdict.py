"""Whose exit code it is, and whose output."""

import os
import random
import subprocess

import pytest

from dsh_handoff.brief.checks.verdict import judge

RED = "FAILED tests/test_p.py::test_a - ValueError\n3 failed, 2 passed in 0.1s"
GREEN = "5 passed in 0.1s"
GO_OK = "ok  \tshop/calc\t0.1s"
GO_RED = "--- FAIL: TestAdds (0.00s)\nFAIL\nFAIL\tshop/calc\t0.1s\nFAIL"
GO_ERROR = "# shop/calc\ncalc/calc.go:3:17: undefined: missing"


def outcomes(line, output, exit_code):
    return " ".join(check.outcome for check in judge(line, output, exit_code))


@pytest.mark.parametrize(
    "line",
    [
        "pytest -q 2>&1 | tail -5",
        "pytest -q; echo done",
        "pytest -q || true",
        "(cd . && pytest -q) |& tee log | tail",
        "{ pytest -q; } 2>&1 \\\n  | tail -n 3",
        "/bin/bash -lc 'pytest -q | tail'",
        "if pytest -q; then echo fine; fi",
        "for n in 1; do pytest -q; done | tail",
        "pytest -q > /tmp/out.txt 2>&1; tail /tmp/out.txt",
        "cat > t.py <<'EOF'\nit's (not\nmypy shell\nEOF\npytest -q | tail  # mypy later",
        "TOKEN=<redacted:password> timeout 60 uv run --with pytest-cov python -m pytest -q | tail",
        "docker compose exec -T web pytest -q | tail",
        "docker compose -f a.yml exec -u root --workdir /app web pytest -q | tail",
        "docker run --rm --init --network host image pytest -q | tail",
        "timeout -k 5 60 env -u HOME uv -q run $PY -u -m pytest -q | tail",
        'pytest -q > out.txt 2>&1; echo "-- the end"; tail out.txt',
        'out=$(pytest -q 2>&1); echo "$out" | tail -5',
        r".venv\Scripts\python.exe -m pytest -q 2>&1 | Select-Object -Last 5",
    ],
)
def test_a_failure_is_read_from_the_output_whatever_the_line_ends_with(line):
    (check,) = judge(line, RED, 0)
    assert (check.outcome, check.exit_code) == ("failed", None)
    assert (check.counts, check.failures) == ("3 failed, 2 passed", ("tests/test_p.py::test_a",))
    assert check.line.endswith("pytest -q")


@pytest.mark.parametrize(
    ("line", "output", "exit_code", "expected"),
    [
        ("mypy . | grep error", "", 1, "unknown"),
        ("mypy . | grep -v note", "Success: no issues found in 3 source files", 0, "passed"),
        ("pytest | tail -1", "", 0, "unknown"),
        ("pytest > /dev/null; cat old.log", GREEN, 0, "unknown"),
        ("pytest &", "", 0, "unknown"),
        ("! pytest", "", 0, "unknown"),
        ("pytest", GREEN, 1, "failed"),
        ("pytest -s", f"{RED}\n{GREEN}", 0, "passed"),
        ("make test", RED, 0, "failed"),
        ("make test", f"{RED}\n{GREEN}", 0, "unknown"),
        ("set -o pipefail; ./test.sh | tail", "", 3, "failed"),
        ("set -e\nmypy\n./test.sh\necho done", "done", 0, "passed passed"),
        ("./test.sh || exit 1; echo done", "done", 0, "unknown"),
        ('./test.sh; echo "exit: $?"', "exit: 2", 0, "failed"),
        ('./test.sh | tail; echo "exit: $?"', "exit: 0", 0, "unknown"),
        ('./test.sh | tail; echo "exit: ${PIPESTATUS[0]}"', "exit: 0", 0, "passed"),
        ("./test.sh && echo FINE; ls", "FINE\na.py", 0, "passed"),
        ("./test.sh | tail && echo FINE", "FINE", 0, "unknown"),
        ("pytest && git push", f"{GREEN}\nrejected", 1, "passed"),
        # A pass of one part is no pass of the whole.
        ("go test ./... | head -3", f"{GO_OK}\n{GO_OK}\n{GO_OK}", 0, "unknown"),
        ("go test ./... | head -30", GO_OK, 0, "passed"),
        ("go test ./... | grep ^ok", GO_OK, 0, "unknown"),
        ("go test ./... | grep -E '^(ok|FAIL)'", GO_OK, 0, "passed"),
        ("go test ./... | tail", f"{GO_OK}\nsignal: killed", 0, "unknown"),
        ("make check 2>&1 | tail", f"{GREEN}\nmake: *** [Makefile:9: docs] Error 1", 0, "failed"),
        ("jest | grep Tests:", "Tests:       2 passed, 2 total", 0, "unknown"),
        ("pytest | grep -oE '[0-9]+ passed.*'", "2 passed in 0.1s", 0, "unknown"),
        ("pytest | tail -2", f"!!!!! KeyboardInterrupt !!!!!\n{GREEN}", 0, "failed"),
        ("for f in a b; do pytest $f; done | tail -1", GREEN, 0, "unknown"),
        ("for f in a b; do pytest $f | tail -1; done", f"{GREEN}\n{GREEN}", 0, "passed"),
        ("python -m unittest 2>&1 | head -2", "OK\n.F", 0, "unknown"),
        ("python -m unittest 2>&1 | tail -1", "OK", 0, "passed"),
        ('out="$(pytest -q)"; echo "code $?"', "code 1", 0, "failed"),
        ("out=$(pytest -q); echo $out", GREEN, 0, "passed"),
        ("pytest --cov=shop | tail -2", f"TOTAL  4  1  75%\n{GREEN}", 0, "passed"),
        ("cargo test 2>/dev/null | tail", "test result: ok. 1 passed\n\nrunning 1 test", 0, "unknown"),
        ("node test.js | tail", "PASS\nAssertionError: no", 0, "unknown"),
        ("cat old.log; pytest | tail", f"{RED}\n{GREEN}", 0, "unknown"),
        ("vitest run | grep passed", " Test Files  1 passed (1)\n      Tests  2 passed (2)", 0, "unknown"),
        # A run that fails before its summary, or whose summary is cut off.
        ("pytest | tail", "ImportError while loading conftest '/project/conftest.py'.", 0, "failed"),
        ("pytest a.py | tail", "ERROR: file or directory not found: a.py", 0, "failed"),
        ("pytest -q | head -1", "..F.s    [ 40%]", 0, "failed"),
        ("pytest -qq | tail -2", ".....  [ 90%]\n..s   [100%]", 0, "passed"),
        ("cargo test --test api --no-fail-fast 2>&1 | tail -2", "error: 1 target failed:", 0, "failed"),
        # Silence.
        ("(tsc; pytest) | tail -1", GREEN, 0, "unknown passed"),
        ("timeout 20 npx tsc | tail", "", 0, "unknown"),
        ("test -f tsconfig.json && npx tsc | tail", "", 1, "unknown"),
        ("npm run typecheck 2>&1 | cat", "npm warn Unknown user config\n\n> tsc --noEmit", 0, "passed"),
        ("go build ./... 2>&1 | head", "(Bash completed with no output)", 0, "passed"),
        ("npx tsc | tail", "Wall time: 1 seconds\nProcess exited with code 0\nOutput:\n", 0, "passed"),
        ("go build ./... 2>/dev/null | head", "", 0, "unknown"),
        ("go build ./... 2>&1 | head", "go: cannot find main module", 0, "unknown"),
        ("go build ./... | head; echo ---; ls", f"---\na.go\n{GO_ERROR}", 0, "unknown"),
        # Several checks on one line.
        ("ruff check | tail; mypy | tail", "All checks passed!\na.py:1: error: No", 0, "passed failed"),
        ("pytest | tail && git commit -F m", f"{GREEN}\n[main 1a2b3c4] Name the error", 0, "passed"),
        ("mypy && pytest", RED, 1, "passed failed"),
        ("mypy && pytest", "a.py:1: error: No\nFound 1 error in 1 file", 1, "failed"),
        ("mypy && pytest", "Segmentation fault", 139, "unknown unknown"),
        ("pytest a | tail -2; pytest b | tail -2", f"{RED}\n{GREEN}", 0, "failed passed"),
        (
            "go test ./a 2>&1 | tail; echo '== b'; go test ./b | tail",
            f"{GO_OK}\n== b\n{GO_RED}",
            0,
            "passed failed",
        ),
        ("go test ./a | tail; go test ./b | tail", f"{GO_OK}\n{GO_RED}", 0, "unknown unknown"),
        ("go build ./... && go test ./... | tail", f"{GO_ERROR}\nFAIL", 0, "passed failed"),
        (
            "mise run fmt && mise run lint && mise run test",
            f"{GO_RED}\n[test] ERROR task failed",
            1,
            "passed failed",
        ),
        ("mise run lint && mise run test", "1 issues:\n[lint:go] ERROR task failed", 1, "failed"),
        ("bun test a && bun test b", " 1 pass\n 1 fail", 1, "unknown"),
        (
            "ruff check; mypy; true",
            "Found 3 errors.\nSuccess: no issues found in 1 source file",
            0,
            "failed passed",
        ),
        ("make lint | tail", "Found 2 errors (2 fixed, 0 remaining).", 0, "passed"),
        ("make everything | tail", RED, 0, "failed"),
        # No check of this code ran.
        ("cd api && pytest", "bash: cd: api: No such file or directory", 1, ""),
        ("git stash && pytest | tail; git stash pop", RED, 0, ""),
        ("git commit -m 'run pytest; go test'", "", 0, ""),
        ("grep -rn pytest . | head", RED, 0, ""),
        ("cat pytest.log", RED, 0, ""),
        ("pytest --collect-only", "", 0, ""),
        ("npm ci", "", 0, ""),
        ("make clean", "", 0, ""),
    ],
)
def test_verdicts(line, output, exit_code, expected):
    assert outcomes(line, output, exit_code) == expected


def test_a_name_is_whole_and_a_subtotal_is_not_shown_as_the_total():
    assert judge("pytest", "FAILED a.py::test_a[x y] - assert [1]", 1)[0].failures == ("a.py::test_a[x y]",)
    (check,) = judge("cargo test | tail -2", "test result: ok. 1 passed; 0 failed; 0 ignored", 0)
    assert (check.outcome, check.counts) == ("passed", "")


@pytest.mark.parametrize(
    ("line", "directories"),
    [
        ("cd a && cd ../b && make test", ["b"]),
        ("(cd 'my app' && pytest); pytest", ["my app", ""]),
        ("cd a; pytest; cd -; pytest", ["a", ""]),
        ("cd a && make -C b test && npm --prefix=/srv/web test", ["a/b", "/srv/web"]),
    ],
)
def test_directories(line, directories):
    assert [check.directory for check in judge(line, "", 0)] == directories


@pytest.mark.parametrize(
    "line", ["(" * 5000, "a | " * 50_000, '"$(' * 3000, "pytest <<", "| && ) fi", "sh -c"]
)
def test_a_broken_or_enormous_line_is_no_pass(line):
    assert "passed" not in outcomes(line, "", 1)


@pytest.mark.skipif(os.name == "nt", reason="needs Bash")
def test_no_verdict_disagrees_with_what_bash_really_ran(tmp_path):
    """Each silent check exits with the code that it is given, and notes that it ran."""
    script = tmp_path / "test.sh"
    script.write_text('#!/bin/sh\necho "$1" >> ran\nexit $2\n')
    script.chmod(0o755)
    rng = random.Random(13)

    def some_line(depth):
        if depth == 0 or rng.random() < 0.25:
            name = rng.randrange(10**6)
            return rng.choice(
                [f"./test.sh {name} {rng.choice('001')}"] * 4 + ["true", "false", f"echo m{name}"]
            )
        shapes = ["{} && {}", "{} && {}", "{} || {}", "{}; {}", "( {} ) | cat", "{{ {}; }}", "! ( {} )"]
        shapes += ["if {}; then {}; fi", '{}; echo "code $?"', "( {} )"]
        return rng.choice(shapes).format(some_line(depth - 1), some_line(depth - 1))

    decided = 0
    for _ in range(400):
        line = rng.choice(["", "", "set -e; ", "set -o pipefail; "]) + some_line(3)
        (tmp_path / "ran").write_text("")
        done = subprocess.run(["bash", "-c", line], cwd=tmp_path, capture_output=True, text=True)
        for check in judge(line, done.stdout, done.returncode):
            if check.outcome != "unknown":
                _, name, code = check.line.split()
                assert name in (tmp_path / "ran").read_text().split(), line
                assert check.outcome == ("passed" if code == "0" else "failed"), line
                decided += 1
    assert decided > 100
