"""The one place that runs Git.

It runs outside the agent's sandbox, in a repository that the agent can write, so nothing that the
repository's config names may be started.
"""

import os
import re
import secrets
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec import Struct

from dsh_handoff.errors import BadInput, HandoffError
from dsh_handoff.files import require_utf8

NO_COMMIT = "0" * 40
MAX_OUTPUT_BYTES = 32 * 2**20

FINGERPRINT_DIGITS = 16
_MAX_COMMITS = 1000
# The user's own configuration, which says what is ignored. Any other could lead to another repository.
_CONFIG_VARIABLES = re.compile(r"GIT_CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM|KEY_\d+|VALUE_\d+)")
_PROGRAMS_OFF = {"core.fsmonitor": "", "core.hooksPath": os.devnull}
_FILTER_OFF = {"clean": "", "smudge": "", "process": "", "required": "false"}
_FIELDS_BEFORE_PATH = {"1": 8, "2": 9, "u": 10}


class GitFailed(HandoffError):
    pass


class Status(Struct, frozen=True):
    code: str  # The two letters of `git status --porcelain=v1`.
    path: str
    renamed_from: str | None = None

    def __str__(self) -> str:
        return f"{self.code} {self.path}" + (f" <- {self.renamed_from}" if self.renamed_from else "")

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, self.renamed_from) if self.renamed_from else (self.path,)


class GitState(Struct, frozen=True):
    root: str
    branch: str  # Empty on a detached HEAD.
    head: str
    status: tuple[Status, ...]  # In the order of `git status --porcelain=v1`.
    upstream: str = ""
    may_be_ahead: bool = False  # It has a remote, and is not known to be level with its upstream.


class GitCommit(Struct, frozen=True):
    id: str  # Abbreviated.
    subject: str
    authored_at: int
    committed_at: int
    is_merge: bool


class Git:
    def __init__(self, directory: Path, timeout_ms: int) -> None:
        self._directory = directory
        self._timeout_ms = timeout_ms

    @cached_property
    def _program(self) -> str | None:
        return _find_git()

    def state(self) -> GitState | None:
        """None outside a repository."""
        root = enclosing_repository(self._directory)
        if root is None:
            return None
        try:
            require_utf8(root)
        except BadInput as error:
            raise GitFailed(*error.phrase) from None
        with ThreadPoolExecutor(1) as beside:
            reading_keys = beside.submit(self.config_keys)
            self._require_root(root)
        keys = reading_keys.result()
        output = self.run(
            *("status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-z", "--untracked-files=all"),
            "--ignore-submodules=dirty",  # A submodule has a config of its own.
            settings=_filters_off(keys),
        )
        if output is None:
            raise GitFailed(
                f"`git status` failed in {self._directory}.",
                f"在 {self._directory} 中运行 `git status` 失败。",
            )
        headers: dict[str, str] = {}
        status = _parse_status(iter(output.split("\0")[:-1]), headers)
        ordered = tuple(sorted(status, key=lambda entry: (entry.code == "??", entry.path)))
        branch, head = headers["branch.head"], headers["branch.oid"]
        return GitState(
            root=str(root),
            branch="" if branch == "(detached)" else branch,
            head=NO_COMMIT if head == "(initial)" else head,
            status=ordered,
            upstream=headers.get("branch.upstream", "") if "branch.ab" in headers else "",  # Else it is gone.
            may_be_ahead=headers.get("branch.ab") != "+0 -0"
            and any(key.startswith("remote.") for key in keys),
        )

    def committed_between(self, old: str, new: str) -> dict[str, Literal["A", "D", "M"]] | None:
        """The paths that differ between two commits. None if this repository lacks one of them."""
        if old == new:
            return {}
        if old == NO_COMMIT:
            names = self.run("ls-tree", "-r", "-z", "--name-only", "--full-tree", "--end-of-options", new)
            return None if names is None else dict.fromkeys(names.split("\0")[:-1], "A")
        differences = self._differences(old, new)
        if differences is None:
            return None
        return {
            path: "A" if letter == "A" else "D" if letter == "D" else "M"
            for path, (_, _, _, _, letter) in differences.items()
        }

    def fingerprints_before(self, old: str, new: str) -> dict[str, str]:
        """For each path that differs between two commits, its fingerprint in the old one."""
        return {
            path: blob[:FINGERPRINT_DIGITS] if blob.strip("0") else ""
            for path, (_, _, blob, _, _) in (self._differences(old, new) or {}).items()
        }

    def commits(self, after: str, up_to: str, ignoring: str) -> list[str]:
        """Hash and subject of each, the newest first. One that touches only `ignoring` does not count."""
        if up_to in (after, NO_COMMIT):
            return []
        span = up_to if after == NO_COMMIT else f"{after}..{up_to}"
        output = self.run(
            *("rev-list", "--pretty=oneline", "--abbrev-commit", "--no-merges", "--full-history"),
            *("--end-of-options", span, "--", ":/", f":(top,exclude,literal){ignoring}"),
        )
        return (output or "").split("\n")[:-1]

    def commits_between(self, old: str, new: str) -> list[GitCommit]:
        """The latest commits that `new` has and `old` lacks, the oldest first."""
        if new in (old, NO_COMMIT):
            return []
        output = self.run(
            *(
                "rev-list",
                "--reverse",
                f"--max-count={_MAX_COMMITS}",
                "--format=%h%x00%at%x00%ct%x00%p%x00%s",
            ),
            *("--end-of-options", new if old == NO_COMMIT else f"{old}..{new}", "--"),
        )
        rows = (line.split("\0", 4) for line in (output or "").split("\n") if "\0" in line)
        return [
            GitCommit(id, subject, int(authored or 0), int(committed or 0), " " in parents)
            for id, authored, committed, parents, subject in rows
        ]

    def paths_in(self, commit_ids: Sequence[str]) -> set[str]:
        """The paths that these commits change. A merge changes none of its own."""
        if not commit_ids:
            return set()
        output = self.run(
            *("log", "--no-walk", "--no-show-signature", "--no-renames", "--format=", "--name-only", "-z"),
            *("--root", "--no-relative", "--end-of-options", *commit_ids, "--"),
        )
        return set((output or "").split("\0")) - {""}

    def unpushed(self, state: GitState) -> int:
        """How many of HEAD's commits are on no remote; 0 where there is no remote."""
        if not state.may_be_ahead:
            return 0
        return int(self.run("rev-list", "--count", "HEAD", "--not", "--remotes", "--") or 0)

    def common_folder(self) -> Path | None:
        """The same for all worktrees of one repository."""
        folder = self.run("rev-parse", "--git-common-dir")
        return (self._directory / folder.removesuffix("\n")).resolve() if folder else None

    def config_keys(self) -> list[str]:
        """Refuses an older Git, which ignores settings in the environment and would start the programs."""
        proof = f"handoff.k{secrets.token_hex(8)}"
        keys = (self.run("config", "-z", "--name-only", "--list", settings={proof: ""}) or "").split("\0")
        if proof not in keys:
            raise GitFailed(
                "Git 2.31 or later is needed to read a repository safely.",
                "需要 Git 2.31 或更高版本才能安全地读取仓库。",
            )
        return keys

    def run(self, *arguments: str, settings: Mapping[str, str] | None = None) -> str | None:
        """Git's output, or None if it refused or is not installed."""
        if self._program is None:
            return None
        process = subprocess.Popen(
            [self._program, "-C", str(self._directory), "--no-pager", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=_environment({**_PROGRAMS_OFF, **(settings or {})}),
        )
        timed_out = threading.Event()

        def give_up() -> None:
            timed_out.set()
            process.kill()

        deadline = threading.Timer(self._timeout_ms / 1000, give_up)
        deadline.start()
        with process:
            assert process.stdout
            output = process.stdout.read(MAX_OUTPUT_BYTES + 1)
            if len(output) > MAX_OUTPUT_BYTES:
                process.kill()
        deadline.cancel()
        if timed_out.is_set():
            raise GitFailed(
                f"`git {arguments[0]}` took longer than gitTimeoutMs ({self._timeout_ms}).",
                f"`git {arguments[0]}` 的耗时超过了 gitTimeoutMs（{self._timeout_ms}）。",
            )
        if len(output) > MAX_OUTPUT_BYTES:
            raise GitFailed(
                f"`git {arguments[0]}` printed more than {MAX_OUTPUT_BYTES >> 20} MB.",
                f"`git {arguments[0]}` 的输出超过了 {MAX_OUTPUT_BYTES >> 20} MB。",
            )
        return output.decode(errors="replace") if process.returncode == 0 else None

    def _require_root(self, root: Path) -> None:
        top = self.run("rev-parse", "--show-toplevel")
        if top is None:
            cause = "run `git status` there to see why" if self._program else "it is not on PATH"
            raise GitFailed(
                f"Git cannot read the repository at {root}: {cause}.",
                f"Git 无法读取 {root} 处的仓库：{cause}。",
            )
        if Path(top.removesuffix("\n")).resolve() != root:
            raise GitFailed(
                f"The repository at {root} sets core.worktree to another folder.",
                f"{root} 处的仓库把 core.worktree 设成了另一个目录。",
            )

    def _differences(self, old: str, new: str) -> dict[str, list[str]] | None:
        """By path: both modes, both blobs, and the letter of the change."""
        output = self.run("diff-tree", "-r", "-z", "--end-of-options", old, new, "--")
        if output is None:
            return None
        fields = output.split("\0")[:-1]
        return {path: change.split() for change, path in zip(fields[::2], fields[1::2], strict=True)}


def _filters_off(config_keys: Iterable[str]) -> dict[str, str]:
    filters = {key.rpartition(".")[0] for key in config_keys if key.startswith("filter.")}
    if any("\ufffd" in name for name in filters):
        raise GitFailed(
            "A Git filter has a name that is not UTF-8, so it cannot be switched off.",
            "有个 Git 过滤器的名称不是 UTF-8，因此无法将其关闭。",
        )
    return {f"{name}.{key}": value for name in filters for key, value in _FILTER_OFF.items()}


def enclosing_repository(directory: Path) -> Path | None:
    """Found without Git, so that neither its failure nor the repository's config can move the root."""
    directory = directory.resolve()
    for folder in (directory, *directory.parents):
        # pathlib's own `is_file` raises in a folder that may not be read.
        if any(os.path.isfile(folder / name) for name in (".git", ".git/HEAD")):  # noqa: PTH113
            return folder
        if os.path.ismount(folder):  # Git looks no further either.
            break
    return None


def _find_git() -> str | None:
    """Never from the current directory, where Windows would look first and a repository may bring one."""
    name = "git.exe" if sys.platform == "win32" else "git"
    folders = (folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute())
    return next(filter(None, (shutil.which(str(folder / name)) for folder in folders)), None)


def _environment(settings: Mapping[str, str]) -> dict[str, str]:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or _CONFIG_VARIABLES.fullmatch(name)
    }
    # Ours are numbered after the user's, and so have the last word.
    first = int(count) if (count := os.environ.get("GIT_CONFIG_COUNT", "")).isdecimal() else 0
    environment |= {
        "GIT_OPTIONAL_LOCKS": "0",  # The index is not rewritten.
        "GIT_ALLOW_PROTOCOL": "none",  # A partial clone would otherwise fetch what it lacks.
        "GIT_CONFIG_COUNT": str(first + len(settings)),
    }
    for index, (key, value) in enumerate(settings.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return environment


def _parse_status(records: Iterator[str], headers: dict[str, str]) -> Iterator[Status]:
    for record in records:
        kind = record[0]
        if kind == "#":
            name, _, headers[name] = record[2:].partition(" ")
        elif kind == "?":
            yield Status("??", record[2:])
        else:
            fields = record.split(" ", _FIELDS_BEFORE_PATH[kind])
            yield Status(fields[1].replace(".", " "), fields[-1], next(records) if kind == "2" else None)
