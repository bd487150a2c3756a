"""Holding the narrative's claims against the log. Where the log cannot tell, nothing is said."""

import re
from collections.abc import Sequence

from dsh_handoff.brief.checks.invocation import program_of
from dsh_handoff.brief.checks.shell import Words, joined, read_line
from dsh_handoff.brief.checks.standing import Run, last_word_on, standing
from dsh_handoff.patterns import lazy_pattern

_CD = lazy_pattern(r"\bcd +([^\s&;]+) *(?:&&|;)")
# A word or a path, `.` or `..` on its own, or any one mark.
_CLAIM_TOKEN = lazy_pattern(r"[A-Za-z0-9_./@+=:*-]*[A-Za-z0-9_/*]|\.\.?(?= |`|$)|[^\sA-Za-z0-9'\"]")
# Options that choose which tests run make it another command.
_SELECTS = lazy_pattern(r"-[kmt]$|-run|--(?:lf|last-failed|deselect|ignore|filter|grep|testNamePattern)")
_LOOKS_LIKE_ARGUMENT = lazy_pattern(r"-\S|[\w.*-]*(?:/|::|\.\w|_)")
_ALSO_ENGLISH = {"make", "ninja", "just"}
# "All tests pass", and not "the unit tests pass" or "tests for the lexer pass", which may be true beside a
# failure. So may "5 tests pass".
_ALL_TESTS = lazy_pattern(
    r"(?:all (?:the )?(?:\d+ )?|(?:the )?(?:full |whole |entire )?)(?:tests|test suite|(?<=l |e )suite)"
    r"[\s:]*(?:(?:now|all|are|is|still|\d+) )*(?:pass|green|ok|succe|[✓✔✅])"
    r"|(?:所有|全部)?测试[已均都全部]*通过",
    re.I,
)
_SUCCESS = lazy_pattern(r"\b(?:pass\w*|green|ok|succe\w+|clean|works?)\b|通过|成功|全绿|正常|[✓✔✅]", re.I)
_HEDGE = lazy_pattern(
    r"(?<!0 )(?<!no )\b(?:fail\w*|errors?)\b|\b(?:not|never|except|but|should|must|until|before|once|red"
    r"|exit\w* (?:code )?[1-9])\b|n't|\b(?!(\d+)/\1\b)\d+/\d+\b|失败|报错|未|没|不|除了|应|需",
    re.I,
)


def logged_run(claim: str, runs: Sequence[Run]) -> Run | None:
    """The run that has the last word on the command which the claim names."""
    tokens = _operands(claim)
    named = [(len(words), run) for run in runs if _names(tokens, words := _command_words(run), run)]
    if not named:
        return _failing_tests(runs) if _ALL_TESTS.match(claim) and "`" not in claim else None
    longest = max(length for length, _ in named)
    candidates = [run for length, run in named if length == longest]
    directories = {run.check.directory for run in candidates}
    if stated := _CD.search(claim):
        directories &= {joined("", stated[1].strip("'\""))}
    elif len(directories) > 1:
        directories &= {token.rstrip("/") for token in tokens}
    if len(directories) != 1:
        return None
    return last_word_on([run for run in candidates if run.check.directory in directories][-1], runs)


def is_contradicted(claim: str, run: Run) -> bool:
    """After an edit, a later run under another spelling may well have passed."""
    return run.check.outcome == "failed" and not run.command.edited_since and claims_success(claim)


def claims_success(claim: str) -> bool:
    prose = re.sub(r"`[^`]*`", " ", claim)
    return bool(_SUCCESS.search(prose)) and not _HEDGE.search(prose)


def _failing_tests(runs: Sequence[Run]) -> Run | None:
    current = standing([run for run in runs if not run.command.edited_since])
    failing = (run for run in reversed(current) if run.check.outcome == "failed")
    return next((run for run in failing if run.scope and run.scope.kind == "test"), None)


def _command_words(run: Run) -> Words:
    steps = read_line(run.check.line).steps
    return _operands(" ".join(program_of(steps[0].words))) if steps else ()


def _operands(text: str) -> Words:
    """Words and marks, less the options that leave it the same command."""
    tokens = _CLAIM_TOKEN.findall(text)
    return tuple(token.removeprefix("./") for token in tokens if token[0] != "-" or _SELECTS.match(token))


def _names(claim: Words, command: Words, run: Run) -> bool:
    if not command or command[0] not in claim:
        return False
    could_be_prose = len(command) == 1 and (command[0] in _ALSO_ENGLISH or run.scope is None)
    for start in range(len(claim) - len(command) + 1):
        if claim[start : start + len(command)] != command:
            continue
        following = "".join(claim[start + len(command) :][:1])
        if claim[:start].count("`") % 2:
            if following in ("`", "|", "&", ";", "2", ">"):
                return True
        elif not could_be_prose and not _LOOKS_LIKE_ARGUMENT.match(following):
            return True
    return False
