"""Telling whether a step runs a check, behind whatever launches it, and which."""

import re
from typing import NamedTuple

from dsh_handoff.brief.checks.runners import RUNNERS, Kind, Runner
from dsh_handoff.brief.checks.shell import Words

# Programs that only start another, with the number of operands that come before it.
_LAUNCHERS = {
    **dict.fromkeys(("env", "time", "sudo", "nice", "nohup", "command", "exec", "xvfb-run", "cross-env"), 0),
    **dict.fromkeys(("npx", "bunx", "uvx", "npm exec", "pnpm exec", "pnpm dlx", "bun x", "bundle exec"), 0),
    **dict.fromkeys(("uv run", "poetry run", "pdm run", "pipenv run", "hatch run", "coverage run"), 0),
    **dict.fromkeys(("mise exec", "mise x", "conda run", "go tool"), 0),
    **dict.fromkeys(("timeout", "docker exec", "docker run", "docker compose exec", "docker compose run"), 1),
}
_TASK_RUNNERS = frozenset({"make", "gmake", "just", "mise", "task", "rake", "turbo", "nx"})
_PACKAGE_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun", "deno"})
_CHANGES_DIRECTORY = frozenset({"-C", "--directory", "--prefix", "--dir", "--cwd", "--cd"})
_LAUNCHER_OPTIONS_WITH_VALUE = _CHANGES_DIRECTORY | {
    *("--with", "--extra", "--group", "--project", "--python", "--package", "--filter", "--workspace"),
    *("--env-file", "-F", "-X", "-W", "-e", "-f", "-n", "-p", "-v", "-w"),
}
_INTERPRETER = re.compile(r"python[\d.]*|py|node|bash|sh|zsh|ruby")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
# Checks with no row of their own. Their exit code counts, and the output of any runner that they start.
_OTHER_CHECKS = re.compile(
    r"tox|nox|pyright|flake8|pylint|shellcheck|phpunit|rubocop|ctest|cmake|ninja|gcc|g\+\+|clang|rustc|javac"
    r"|xcodebuild|(?:bazel|dotnet|swift|mix|docker|playwright|cargo|vite|next) (?:test|build|nextest)"
    r"|pre-commit run"
)
_NAMES_BY_KIND: dict[Kind | None, str] = {
    "test": r"tests?|specs?|e2e",
    "lint": r"lint|clippy|vet",
    "build": r"build|compile|typecheck|types",
    None: r"checks?|ci|verify|validate",
}
_ONLY_ASKS = re.compile(r"--?(?:help|version|list|collect-only|co|listTests|init|dry-run|showConfig)|-[hV]")
_BUILD_GOAL = re.compile(r"(?i)test|build|check|verify|compile|package|install|assemble|lint")
_SPELLINGS = [(re.compile(f"{row.command}|{row.aliases or row.command}"), row) for row in RUNNERS]


class Invocation(NamedTuple):
    program: str  # One spelling for all, such as "pytest", "go test" or "make".
    runner: Runner | None  # None for a task or a script, which may start any.
    kind: Kind | None
    tasks: Words
    arguments: Words  # With the variables that it is given.
    directory: str  # Where an option sends it.
    is_check: bool = True  # False for a task whose name does not say.


def invocation_of(words: Words) -> Invocation | None:
    if any(map(_ONLY_ASKS.fullmatch, words)):
        return None
    rest, variables = _launched(list(words))
    if not rest:
        return None
    directory = _take_directory(list(words))
    _take_directory(rest)
    found = _runner(rest) or _task(rest) or _other_check(rest)
    return found and found._replace(arguments=(*variables, *found.arguments), directory=directory)


def program_of(words: Words) -> Words:
    """The words from the program on, without what launches it."""
    return tuple(_launched(list(words))[0])


def _launched(words: list[str]) -> tuple[list[str], list[str]]:
    """The program with its arguments, and the variables that are set for it."""
    variables = []
    while words:
        if _ASSIGNMENT.match(words[0]):
            variables.append(words.pop(0))
            continue
        name = _file_name(words[0])
        launcher = next((n for n in (3, 2, 1) if " ".join([name, *words[1:n]]) in _LAUNCHERS), 0)
        if launcher:
            operands = _LAUNCHERS[" ".join([name, *words[1:launcher]])]
            words = _after_options(words[launcher:])[operands:]
        elif _INTERPRETER.fullmatch(name) and not {"-c", "-e", "--test"} & set(words) and words[1:]:
            words = _after_options(words[1:])
        else:
            return [name if not _is_script(words[0]) else words[0], *words[1:]], variables
    return [], variables


def _runner(words: list[str]) -> Invocation | None:
    # A flag that makes it a check, as in `prettier . --check`, may stand anywhere.
    flags = [flag for flag in ("--check", "--test") if flag in words]
    operands = [word for word in words if word not in flags and not word.startswith("+")]
    for count in (2, 1):
        spelling = " ".join([*operands[:count], *flags])
        for pattern, row in _SPELLINGS:
            if pattern.fullmatch(spelling):
                arguments = tuple(operands[count:])
                if row.command in ("mvn", "gradle") and not _BUILD_GOAL.search(" ".join(arguments)):
                    return None
                return Invocation(row.command, row, row.kind, (), arguments, "")
    return None


def _task(words: list[str]) -> Invocation | None:
    program = words[0]
    if program not in _TASK_RUNNERS and program not in _PACKAGE_MANAGERS:
        return None
    rest = _after_options(words[1:])
    options = words[1 : len(words) - len(rest)]
    if rest[:1] in (["run"], ["run-script"], ["task"]):
        rest = _after_options(rest[1:])
        options = [
            word for word in words[1 : len(words) - len(rest)] if word.startswith("-") or word in options
        ]
    elif program == "npm" and rest[:1] != ["test"]:
        return None
    if program in _PACKAGE_MANAGERS and rest and (runner := _runner(rest)):
        return runner
    if program.endswith("make"):
        tasks = [word for word in rest if re.fullmatch(r"[A-Za-z][^=]*", word)] or ["build"]
    else:
        tasks = rest[:1]
    kind, is_check = _kind_by_name(" ".join(tasks))
    arguments = (*options, *(word for word in rest if word not in tasks))
    family = "npm" if program in _PACKAGE_MANAGERS else program
    return Invocation(family, None, kind, tuple(tasks), arguments, "", is_check)


def _other_check(words: list[str]) -> Invocation | None:
    for count in (2, 1):
        if _OTHER_CHECKS.fullmatch(program := " ".join(words[:count])):
            return Invocation(program, None, _kind_by_name(program)[0], (), tuple(words[count:]), "")
    if not _is_script(words[0]):
        return None
    # Such as `./scripts/lint.sh`, `.ci/run` or `python manage.py test`.
    subcommand = [word for word in words[1:2] if word.isalpha()]
    name = words[0].removeprefix("./")
    kind, is_check = _kind_by_name(" ".join([*name.split("/")[-2:], *subcommand]))
    return Invocation(name, None, kind, (), tuple(words[1:]), "") if is_check else None


def _kind_by_name(name: str) -> tuple[Kind | None, bool]:
    """The kind of check that the name of a task or a script suggests, and whether it suggests any."""
    parts = re.split(r"[^a-z\d]+", name.lower())
    kinds = [
        kind for kind, names in _NAMES_BY_KIND.items() if any(re.fullmatch(names, part) for part in parts)
    ]
    return kinds[0] if len(kinds) == 1 else None, bool(kinds)


def _after_options(words: list[str]) -> list[str]:
    place = 0
    while place < len(words) and words[place].startswith("-"):
        place += 2 if words[place] in _LAUNCHER_OPTIONS_WITH_VALUE else 1
    return words[place:]


def _take_directory(words: list[str]) -> str:
    """Removes an option such as `-C api`, and returns its value."""
    for place, word in enumerate(words):
        option, equals, value = word.partition("=")
        if option in _CHANGES_DIRECTORY:
            value = value if equals else "".join(words[place + 1 : place + 2])
            del words[place : place + (1 if equals else 2)]
            return value
    return ""


def _is_script(word: str) -> bool:
    return bool(re.search(r"\.(?:sh|py|[cm]?js|ts|rb|ps1)$|^(?:\./)?(?:scripts?|\.ci)/", word))


def _file_name(word: str) -> str:
    return re.sub(r"\.(?:exe|cmd|bat)$", "", word.replace("\\", "/").rpartition("/")[2])
