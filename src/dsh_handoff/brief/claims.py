"""Holding the narrative's claims against the log. Where the log cannot tell, nothing is said."""

import re
from collections.abc import Sequence
from functools import lru_cache

from dsh_handoff.brief.commands import Command

_CHECK = re.compile(
    r"(?:pytest|unittest|tox|nox|mypy|pyright|ruff|flake8|pylint|jest|vitest|mocha|playwright|eslint|tsc"
    r"|biome|rspec|phpunit|ctest|cmake|make|ninja|bazel|mvnw?|gradlew?|gcc|g\+\+|clang|rustc|javac|xcodebuild"
    r"|(?:npm|pnpm|yarn|bun|deno|cargo|go|dotnet|swift|mix|just|docker|node|uv)(?: run)?"
    r" (?:test|build|lint|check|typecheck|clippy|vet|compile|ci|e2e)\S*"
    r"|(?:(?:python[\d.]*|node|bash|sh) )?\S*(?:tests?|build|lint|check|ci)[\w./-]*\.\w+)(?: |$)"
)
_SEPARATOR = re.compile(r"(&&|\|\||[;|\n]|&\s*$)")
_REDIRECT = re.compile(r"\d?>>?&? ?\S+")
_LAUNCHER = re.compile(
    r"^(?:\w+=\S* |timeout \S+ |time |sudo |env |npx |(?:uv|poetry|pdm) run |(?:pnpm|bundle) exec "
    r"|\S*python[\d.]*(?: -[A-Zbu])* -m |\S*/bin/)+"
)
_QUESTIONS = ("grep", "rg", "diff", "cmp", "test", "which", "pgrep")
_CD = re.compile(r"\bcd +([^\s&;]+) *(?:&&|;)")
_SET_UP = ("cd", "source", ".", "export", "set")
_CLAIM_TOKEN = re.compile(r"[A-Za-z0-9_./@+=:*-]*[A-Za-z0-9_/*]|\.\.?(?= |`|$)|[^\sA-Za-z0-9'\"]")
# Options that choose which tests run make it another command.
_SELECTS = re.compile(r"-[kmt]$|-run|--(?:lf|last-failed|deselect|ignore|filter|grep|testNamePattern)")
_LOOKS_LIKE_ARGUMENT = re.compile(r"-\S|[\w.*-]*(?:/|::|\.\w|_)")
_ALSO_ENGLISH = {"make", "ninja"}
_SUCCESS = re.compile(r"\b(?:pass\w*|green|ok|succe\w+|clean|works?)\b|通过|成功|全绿|正常|[✓✔✅]", re.I)
_HEDGE = re.compile(
    r"(?<!0 )(?<!no )\b(?:fail\w*|errors?)\b|\b(?:not|never|except|but|should|must|until|before|once|red"
    r"|exit\w* (?:code )?[1-9])\b|n't|\b(?!(\d+)/\1\b)\d+/\d+\b|失败|报错|未|没|不|除了|应|需",
    re.I,
)
_KEY_FILE = re.compile(r"`([^`\n]+)`|([^\s:：,，、；;。#(（]+)(?=$|[:：,，、；;。#(（]|\s+[-–—(（])")
_FILE_NAME = re.compile(r"(?!\w+://)[^*?{}<>$|()]*(?:/[^*?{}<>$|()]*|\.[A-Za-z]\w{0,5})")


@lru_cache(maxsize=4096)
def _steps(line: str) -> list[tuple[str, ...]]:
    """Each program that a command line runs, with its arguments less options and redirections."""
    steps = []
    for part in _SEPARATOR.split(_REDIRECT.sub("", line))[::2]:
        words = _operands(_LAUNCHER.sub("", " ".join(part.split())))
        if words and words[0] not in _SET_UP:
            steps.append(words)
    return steps


def _operands(text: str) -> tuple[str, ...]:
    return tuple(token for token in _CLAIM_TOKEN.findall(text) if token[0] != "-" or _SELECTS.match(token))


def is_check(command: Command) -> bool:
    """Whether it runs tests, a build or a linter."""
    return any(_CHECK.match(" ".join(step)) for step in _steps(command.line))


def matters(command: Command) -> bool:
    """Checks do, and whatever did not end well. To `grep` and its like, exit 1 is only the answer "no"."""
    if command.exit_code == 1 and any(step[0] in _QUESTIONS for step in _steps(command.line)[-1:]):
        return is_check(command)
    return command.outcome != "exited" or command.went_wrong or is_check(command)


def logged_run(claim: str, commands: Sequence[Command]) -> Command | None:
    """The latest run of the command that the claim names, if its exit code is that command's own."""
    tokens = _operands(claim)
    named = [
        (len(step), command) for command in commands for step in _steps(command.line) if _names(tokens, step)
    ]
    if not named:
        return None
    longest = max(length for length, _ in named)
    runs = [command for length, command in named if length == longest]
    if stated := _directory(claim):
        runs = [command for command in runs if _directory(command.line) == stated]
    if len({_directory(command.line) for command in runs}) != 1:
        return None
    command = runs[-1]
    if len(_steps(command.line)) == 1 or command.line in claim:
        return command
    all_had_to_pass = set(_SEPARATOR.findall(_REDIRECT.sub("", command.line))) <= {"&&"}
    return command if all_had_to_pass and command.exit_code == 0 else None


def _directory(text: str) -> str:
    found = _CD.search(text)
    return found[1].strip("'\"").removeprefix("./").rstrip("/") if found else ""


def is_contradicted(claim: str, command: Command) -> bool:
    """After an edit, a later run under another spelling may well have passed."""
    failed = bool(command.exit_code) and matters(command)
    return failed and not command.edited_since and claims_success(claim)


def _names(claim: tuple[str, ...], step: tuple[str, ...]) -> bool:
    if step[0] not in claim:
        return False
    could_be_prose = len(step) == 1 and (step[0] in _ALSO_ENGLISH or not _CHECK.match(step[0]))
    for start in range(len(claim) - len(step) + 1):
        if claim[start : start + len(step)] != step:
            continue
        following = "".join(claim[start + len(step) :][:1])
        if claim[:start].count("`") % 2:
            if following in ("`", "|", "&", ";", "2", ">"):
                return True
        elif not could_be_prose and not _LOOKS_LIKE_ARGUMENT.match(following):
            return True
    return False


def claims_success(claim: str) -> bool:
    prose = re.sub(r"`[^`]*`", " ", claim)
    return bool(_SUCCESS.search(prose)) and not _HEDGE.search(prose)


def named_file(entry: str) -> str | None:
    """The path that an entry of the key files opens with, if it clearly is one."""
    found = _KEY_FILE.match(entry.strip())
    path = re.sub(r"(?::\d+(?:[-:]\d+)?|#.*|::.*)$", "", found[1] or found[2]) if found else ""
    return path if _FILE_NAME.fullmatch(path) and "..." not in path else None
