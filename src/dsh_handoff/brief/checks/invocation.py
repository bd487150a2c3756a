"""Telling whether a step runs a check, behind whatever launches it, and which."""

import re
from typing import NamedTuple

from dsh_handoff.brief.checks.runners import RUNNERS, Kind, Runner
from dsh_handoff.brief.checks.shell import Words
from dsh_handoff.patterns import lazy_pattern

# Programs that only start another, with the number of operands that come before it.
_LAUNCHERS = {
    **dict.fromkeys(("env", "time", "sudo", "nice", "nohup", "command", "exec", "xvfb-run", "cross-env"), 0),
    **dict.fromkeys(("npx", "bunx", "uvx", "npm exec", "pnpm exec", "pnpm dlx", "bun x", "bundle exec"), 0),
    **dict.fromkeys(("uv run", "poetry run", "pdm run", "pipenv run", "hatch run", "coverage run"), 0),
    **dict.fromkeys(("mise exec", "mise x", "conda run", "micromamba run", "pixi run", "rye run"), 0),
    **dict.fromkeys(("go tool", "uv tool run", "pipx run", "yarn exec", "stdbuf", "dotenv", "rtk"), 0),
    **dict.fromkeys(("timeout", "gtimeout", "direnv exec", "kubectl exec"), 1),
    **{
        f"{program} {verb}": 1
        for program in ("docker", "docker compose", "docker-compose", "podman")
        for verb in ("exec", "run")
    },
}
_LAUNCHER_OPENINGS = {name.rsplit(" ", cut)[0] for name in _LAUNCHERS for cut in range(3)}
_TASK_RUNNERS = frozenset({"make", "gmake", "just", "mise", "task", "rake", "turbo", "nx"})
_PACKAGE_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun", "deno"})
_CHANGES_DIRECTORY = frozenset({"-C", "--directory", "--prefix", "--dir", "--cwd", "--cd"})
_LAUNCHER_OPTIONS_WITH_VALUE = _CHANGES_DIRECTORY | {
    *("--with", "--extra", "--group", "--project", "--python", "--package", "--filter", "--workspace"),
    *("--env-file", "-F", "-X", "-W", "-e", "-f", "-n", "-p", "-v", "-w"),
}
# To a launcher these take a value too. To Python, Make or npm, `-u`, `-k` and `-s` take none.
_MORE_OPTIONS_WITH_VALUE = frozenset(
    """-u -k -s --user --workdir --name --network --env --volume --mount --platform --profile --file --from
    --signal --kill-after --with-requirements --with-editable --only-group""".split()  # noqa: SIM905
)
_INTERPRETER = lazy_pattern(r"python[\d.]*|py|node|bash|sh|zsh|ruby|\$\{?PY\w*\}?")
_ASSIGNMENT = lazy_pattern(r"[A-Za-z_]\w*=")
# Checks with no row of their own. Their exit code counts, and the output of any runner that they start.
_OTHER_CHECKS = lazy_pattern(
    r"tox|nox|pyright|flake8|pylint|shellcheck|phpunit|rubocop|ctest|cmake|ninja|gcc|g\+\+|clang|rustc|javac"
    r"|xcodebuild|(?:bazel|dotnet|swift|mix|docker|playwright|cargo|vite|next) (?:test|build|nextest)"
    r"|pre-commit run|basedpyright|oxlint|ty check|(?:ng|hatch|django|react-scripts) test|(?:next|ng) lint"
)
_NAMES_BY_KIND: dict[Kind | None, str] = {
    "test": r"tests?|specs?|e2e",
    "lint": r"lint|clippy|vet",
    "build": r"build|compile|typecheck|types",
    None: r"checks?|ci|verify|validate",
}
_ONLY_ASKS = lazy_pattern(r"--?(?:help|version|list|collect-only|co|listTests|init|dry-run|showConfig)|-[hV]")
_FORMATTER = lazy_pattern(r"(?:black|isort|cargo fmt|rustfmt) ")
_TEST_GOAL = lazy_pattern(r"(?:\S*:)?(?:test|verify)")
_BUILD_GOAL = lazy_pattern(r"(?i)test|build|check|verify|compile|package|install|assemble|lint")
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
    rest, variables = _launched(list(words))
    if not rest or any(map(_ONLY_ASKS.fullmatch, rest)):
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
        if launched := _after_launcher(name, words[1:]):
            words = launched
        elif _INTERPRETER.fullmatch(name) and not {"-c", "-e", "--test"} & set(words) and words[1:]:
            words = _after_options(words[1:])
        else:
            return [
                name if "node_modules" in words[0] or not _is_script(words[0]) else words[0],
                *words[1:],
            ], variables
    return [], variables


def _after_launcher(name: str, words: list[str]) -> list[str]:
    """What a launcher starts. Options may stand between its words, as in `docker compose -f a.yml exec`."""
    while name in _LAUNCHER_OPENINGS:
        words = _after_options(words, _MORE_OPTIONS_WITH_VALUE)
        if name in _LAUNCHERS:
            return _after_options(words[_LAUNCHERS[name] :])
        name, words = f"{name} {''.join(words[:1])}", words[1:]
    return []


def _runner(words: list[str]) -> Invocation | None:
    # A flag that makes it a check, as in `prettier . --check`, may stand anywhere.
    flags = [flag for flag in ("--check", "--test") if flag in words]
    plain = [word for word in words if not word.startswith("+")]
    operands = [word for word in plain if word not in flags]
    spellings = [(" ".join([*operands[:count], *flags]), operands[count:]) for count in (2, 1)]
    spellings.append((" ".join(plain[:2]), plain[2:]))  # As in `cargo test --test api`.
    for spelling, arguments in spellings:
        for pattern, row in _SPELLINGS:
            if not pattern.fullmatch(spelling):
                continue
            has_goals = row.command in ("mvn", "gradle")
            if has_goals and not _BUILD_GOAL.search(" ".join(arguments)):
                return None
            kind = "test" if has_goals and any(map(_TEST_GOAL.fullmatch, arguments)) else row.kind
            return Invocation(row.command, row, kind, (), tuple(arguments), "")
    return None


def _task(words: list[str]) -> Invocation | None:
    program = words[0]
    if program not in _TASK_RUNNERS and program not in _PACKAGE_MANAGERS:
        return None
    if words[:2] == ["pnpm", "-w"]:  # To pnpm it means the workspace's root, and takes no value.
        words = [program, "--workspace-root", *words[2:]]
    elif words[:2] == ["yarn", "workspace"]:
        words = [program, "--workspace", *words[2:]]
    elif words[:2] == ["npm", "t"]:
        words = [program, "test", *words[2:]]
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
    if "--check" in words and (formatter := _FORMATTER.match(" ".join(words))):
        program = formatter[0].strip()
        return Invocation(program, None, "lint", (), tuple(words[len(program.split()) :]), "")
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


def _after_options(words: list[str], more: frozenset[str] = frozenset()) -> list[str]:
    place = 0
    while place < len(words) and words[place].startswith("-"):
        place += 2 if words[place] in _LAUNCHER_OPTIONS_WITH_VALUE or words[place] in more else 1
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
    """Such as "jest" for `jest.cmd`, `jest@29` and `node_modules/jest/bin/jest.js`."""
    return re.sub(
        r"\.(?:exe|cmd|bat|[cm]?js)$|(?<=\w)@[\w.^]+$", "", word.replace("\\", "/").rpartition("/")[2]
    )
