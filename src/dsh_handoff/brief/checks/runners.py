"""The test runners, compilers and linters whose output can be read: one row for each.

To add one, write its row, and put what it prints for a pass and for a failure in
`tests/brief/checks/samples/`. Each pattern is sought in every line, after colour codes are removed.
"""

from typing import Literal, NamedTuple

Kind = Literal["test", "lint", "build"]


class Gate(NamedTuple):
    """A threshold that fails a run whose summary reads as a pass."""

    option: str  # How the argument starts that turns it on.
    line: str  # What it prints when it fails the run.
    above: str = (
        ""  # Where it stands before the summary, a line above it, so that a `tail` is seen to reach it.
    )


class Runner(NamedTuple):
    command: str  # The program and its subcommand. `aliases` matches the other spellings.
    kind: Kind
    aliases: str = ""
    passed: str = ""  # Printed by a run that passed.
    failed: tuple[str, ...] = ()  # Printed only by a run that failed. A group names what failed.
    summary: str = ""  # Holds counts, as "3 failed" or "failures=3". One of failures makes a failure.
    places: str = ""  # Its group names what failed, once something else has shown that the run did.
    tally: tuple[tuple[str, str], ...] = ()  # Where there is no summary: a word, and the lines to count.
    is_quiet: bool = False  # It prints nothing when it passes.
    # Set where `passed` covers only a part of the run: the words by which each kind of failure would show.
    failure_words: tuple[str, ...] = ()
    gate: Gate | None = None
    doubtful: str = ""  # A pass that a test could print too. It counts only at the very end of the output.


_GO_ERROR = r"^(?:vet: )?(?:\./)?(\S+\.go:\d+):\d+: "  # calc/calc.go:3:17: undefined: missing
_RUST_ERROR = r"^error(?:\[E\d+\])?: .*\n +--> (\S+:\d+):|^error: could not compile"
_TYPESCRIPT_ERROR = r"^(\S+\(\d+,\d+\)|\S+:\d+:\d+)(?::| -) error TS\d+|^error TS\d+"

RUNNERS = (
    Runner(
        "pytest",
        "test",
        aliases=r"py\.test",
        # == 2 failed, 1 passed in 0.02s ==
        summary=r"^=* ?\d+ (?:failed|passed|skipped|deselected|xfailed|errors?)\b[\w, ]* in [\d.]+s",
        # With -qq there are only the dots.
        passed=r"^=* ?\d+ passed\b[\w, ]* in [\d.]+s|\A(?:[.sx]+ +\[ *\d+%\]\n)*[.sx]+ +\[100%\]\s*\Z",
        failed=(
            r"^(?:\[ *\d+%\] )?(?:FAILED|ERROR) (\S+\.py(?:::[^\s\[]+(?:\[.*?\])?)?)(?: |$)",
            r"^(\S+\.py::.+) (?:FAILED|ERROR) +\[ *\d+%\]$",  # With -v.
            r"^(?:\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$",
            r"^FAIL Required test coverage|^!+ KeyboardInterrupt|^INTERNALERROR>",
            r"^ImportError while loading conftest|^ERROR: (?:usage|file or directory not found|not found): ",
        ),
        gate=Gate(
            "--cov",
            "FAIL Required test coverage of 90% not reached. Total coverage: 75.00%",
            above=r"^TOTAL |^Required test coverage|^Coverage \w+ written to |^_+ coverage: ",
        ),
    ),
    Runner(
        "unittest",
        "test",
        summary=r"^Ran \d+ tests?(?= in [\d.]+s$)|^FAILED \((?:failures|errors)=.*",
        passed=r"^Ran [1-9].*\n+OK(?: \(.*\))?$|\A\n?OK(?: \(.*\))?\s*\Z",
        doubtful=r"\A\s*OK\b",
        failed=(r"^(?:FAIL|ERROR): (\w+) \([\w.]+\)",),
    ),
    Runner(
        "go test",
        "test",
        aliases="gotestsum",
        passed=r"^ok +\t\S+\s+(?:[\d.]+s|\(cached\))|^\? +\t.*no test files|^PASS$|^DONE \d+ tests",
        failed=(
            r"^--- FAIL: (\S+)",
            r"^ +--- FAIL: ",
            r"^FAIL(?:\t.*)?$",
            r"^panic: test timed out",
            _GO_ERROR,
        ),
        summary=r"^DONE \d+ tests.*",
        places=r"^FAIL\t(\S+)",
        tally=(
            ("failed", r"^--- FAIL: "),
            ("passed", r"^--- PASS: "),
            ("packages ok", r"^ok +\t(?!.*no tests to run)"),
        ),
        failure_words=("FAIL",),
    ),
    Runner("go build", "build", failed=(_GO_ERROR,), tally=(("errors", _GO_ERROR),), is_quiet=True),
    Runner("go vet", "lint", failed=(_GO_ERROR,), tally=(("errors", _GO_ERROR),), is_quiet=True),
    Runner(
        "golangci-lint run",
        "lint",
        summary=r"^\d+ issues:$",
        passed=r"^0 issues\.$",
        failed=(_GO_ERROR, r"^(\S+\.go:\d+): .* \(\w+\)$"),
        is_quiet=True,
    ),
    Runner(
        "cargo test",
        "test",
        aliases="cargo t",
        summary=r"^test result: .*",
        passed=r"^test result: ok\.",
        failed=(
            r"^test (\S+) \.\.\. FAILED$",
            r"^---- (\S+) stdout ----$",
            r"^error: (?:test failed|\d+ targets? failed)",
            _RUST_ERROR,
        ),
        failure_words=("FAILED", "error: test failed"),  # One that aborts prints no result.
    ),
    Runner(
        "cargo build", "build", aliases="cargo check", passed=r"^ *Finished .*target", failed=(_RUST_ERROR,)
    ),
    Runner("cargo clippy", "lint", passed=r"^ *Finished .*target", failed=(_RUST_ERROR,)),
    Runner(
        "jest",
        "test",
        summary=r"^Tests: +\d.*(?=, \d+ total)",
        # No test fails in a suite that does not load, so only this line can tell a pass.
        passed=r"^Test Suites: (?:\d+ skipped, )?\d+ passed",
        failed=(
            r"^  ● (.+ › .+)$",
            r"^Test Suites: \d+ failed",
            r"^Jest: .*(?:threshold.* not met|not meet)",
        ),
        places=r"^FAIL +(\S+)",
        gate=Gate("--coverage", 'Jest: Coverage does not meet "global" threshold', above=r"^-+\|-"),
    ),
    Runner(
        "vitest",
        "test",
        summary=r"^ *(?:Tests|Errors)  \d.*",
        passed=r"^ *Test Files  \d+ passed",
        failed=(r"^ ?FAIL  (\S.*)$", r"^ *Test Files  \d+ failed", r"^ERROR: Coverage for "),
        failure_words=("Errors  1 error",),  # An unhandled rejection fails a run whose tests all passed.
        gate=Gate("--coverage", "ERROR: Coverage for lines does not meet global threshold"),
    ),
    Runner(
        "node --test",
        "test",
        aliases="tsx --test",
        summary=r"^[ℹ#] (?:pass|fail|cancelled|skipped) \d+$",
        passed=r"^[ℹ#] fail 0$",
        failed=(
            r"^ *not ok \d+ - (?!.*# TODO)(.+)$",
            r"^test at .*\n✖ (.+) \([\d.]+ms\)$",
            r"^✖ failing tests|^[ℹ#] Error: .* coverage does not meet",
        ),
        gate=Gate("--test-coverage-", "ℹ Error: line coverage does not meet threshold"),
    ),
    Runner(
        "bun test",
        "test",
        summary=r"^ *\d+ (?:pass|fail|skip|errors?)$",
        passed=r"^ *0 fail$",
        failed=(r"^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$",),
    ),
    Runner(
        "mocha",
        "test",
        summary=r"^ *\d+ (?:passing(?= \()|failing$|pending$)",
        passed=r"^ *\d+ passing \(",
        places=r"^    +\d+\) (.+)$",
        failure_words=("failing",),
    ),
    Runner(
        "mvn",
        "build",
        aliases="mvnw",
        summary=r"^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+$",
        passed=r"^\[INFO\] BUILD SUCCESS",
        failed=(
            r"^\[INFO\] BUILD FAILURE",
            r"^\[ERROR\] (?:Failed to execute goal|COMPILATION ERROR|.*\[Help 1\])",
            r"^\[ERROR\] (\S+\.java):\[\d+,\d+\] ",
        ),
        places=r"^\[ERROR\]   ([\w.]+):\d+ ",
        is_quiet=True,
    ),
    Runner(
        "gradle",
        "build",
        aliases="gradlew",
        summary=r"^\d+ tests? completed, .*",
        passed=r"^BUILD SUCCESSFUL",
        failed=(r"^(\w\S* > .+) FAILED$", r"^BUILD FAILED|^> Task \S+ FAILED$"),
    ),
    Runner(
        "rspec",
        "test",
        summary=r"^\d+ examples?, \d+ failures?.*",
        passed=r"^[1-9]\d* examples?, 0 failures",
        failed=(r"^rspec \S+ # (.+)$",),
    ),
    Runner(
        "tsc",
        "build",
        aliases="vue-tsc|tsgo",
        summary=r"^Found \d+ errors?(?= in (?!\d+ files? \())",
        failed=(_TYPESCRIPT_ERROR,),
        tally=(("errors", _TYPESCRIPT_ERROR),),
        is_quiet=True,
    ),
    Runner(
        "mypy",
        "lint",
        summary=r"^Found \d+ errors?(?= in \d+ files? \()",
        passed=r"^Success: no issues found",
        failed=(r"^(\S+\.pyi?:\d+)(?::\d+)?: error: ",),
    ),
    Runner(
        "ruff check",
        "lint",
        summary=r"^Found \d+ errors?(?=\.$)|(?<= fixed, )\d+ remaining",
        passed=r"^All checks passed!|^Found .* fixed, 0 remaining",
        # calc.py:1:8: F401 …, or the rule and then " --> calc.py:1:8"
        failed=(
            r"^(\S+\.py:\d+):\d+: [A-Z]+\d+ ",
            r"^[A-Z]+\d+ .*\n +--> (\S+:\d+):",
            r"^\[\*\] \d+ fixable",
        ),
    ),
    Runner(
        "ruff format --check",
        "lint",
        passed=r"^\d+ files? already formatted",
        failed=(
            r"^Would reformat: (.+)",
            r"^unformatted: .*\n +--> ([^:\n]+)",
            r"^\d+ files? would be reformatted",
        ),
    ),
    Runner(
        "eslint",
        "lint",
        summary=r"(?<= problem \()\d+ error.*|(?<= problems \()\d+ error.*",
        passed=r"^✖ \d+ problems? \(0 errors",
        failed=(
            r"^(\S+)\n(?: +\d+:\d+ +warning .*\n){0,50} +\d+:\d+ +error ",
            r"^ESLint found too many warnings",
        ),
        gate=Gate("--max-warnings", "ESLint found too many warnings (maximum: 0)."),
        is_quiet=True,
    ),
    Runner(
        "biome check",
        "lint",
        aliases="biome ci|biome lint",
        summary=r"^Found \d+ (?:error|warning)s?(?=\.$)",
        passed=r"^Checked [1-9]\d* files? in ",
        failed=(r"^ *× Some (?:errors|warnings) were emitted",),
        places=r"^(\S+\.\w+)\S* (?:lint/|format |parse |assist/|organizeImports )",
        failure_words=("error",),
    ),
    Runner(
        "prettier --check",
        "lint",
        passed=r"^All matched files use Prettier",
        failed=(r"^\[warn\] Code style issues",),
        places=r"^\[warn\] (\S+)$",
    ),
)

# How make, just, mise, Bun, npm, pnpm and Yarn say that a task failed. A group names the task.
TASK_FAILED = (
    r"^g?make: \*\*\* \[(?:\S+ )?(\S+)\] Error \d+$",
    r"^error: Recipe `(\S+)` failed",
    r"^\[(\S+)\] ERROR task failed",
    r'^error: script "(\S+)" exited with code',
    r"^npm (?:error|ERR!) |^\W?ELIFECYCLE|^error Command failed with exit code",
)
