"""What the files on disk add to the log: changes made by any program, and key files that do not exist."""

import os
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from dsh_handoff.brief.key_files import named_file
from dsh_handoff.brief.ledger import Commit, Ledger, Repository, merged_commits
from dsh_handoff.git import NO_COMMIT, Git, GitState
from dsh_handoff.pipeline.authorship import Authorship, Run
from dsh_handoff.pipeline.boundary import redacted
from dsh_handoff.pipeline.file_fingerprints import fingerprints
from dsh_handoff.redaction import Redactor
from dsh_handoff.sessions.events import FileChange, SessionInfo
from dsh_handoff.store.store import Baseline, Store

# DSH logs times in whole milliseconds.
_CLOCK_SLACK = 0.002
# Git abbreviates a hash to at least this many.
_HASH_DIGITS = 7


def baseline_of(store: Store, session: SessionInfo) -> Baseline | None:
    """The session's baseline. A fork has its parent's, since their histories begin alike."""
    return store.baseline(session.id) or (store.baseline(session.parent) if session.parent else None)


def take_baseline(git: Git, began_at: float, redactor: Redactor) -> Baseline:
    """Notes the repository's state. The session already runs, so a file touched since was not dirty."""
    state = git.state()
    if state is None:
        return Baseline(None, began_at, NO_COMMIT, {})
    root = Path(state.root)
    paths = [path for path in _dirty_paths(state) if _modified_at(str(root / path)) < began_at]
    found = fingerprints(root, paths)
    # Redacting loads the scanner, which a session in a clean repository need not wait for.
    names = redacted(paths, redactor) if paths else []
    dirty = {name: found[path] for name, path in zip(names, paths, strict=True)}
    return Baseline(state.root, began_at, state.head, dirty)


class _SinceBaseline(NamedTuple):
    own: dict[str, FileChange]
    others: dict[str, FileChange]
    commits: list[Commit]  # Those that the session made.


class OnDisk:
    def __init__(self, workspace: Path, directory: Path, git_timeout_ms: int) -> None:
        """`directory` is where the session works now, which may be another worktree."""
        self._workspace, self._directory, self._git_timeout_ms = workspace, directory, git_timeout_ms
        self._git, self._git_there = Git(workspace, git_timeout_ms), Git(directory, git_timeout_ms)

    def add_to(self, ledger: Ledger, baseline: Baseline | None, runs: Iterable[Run]) -> tuple[Ledger, bool]:
        """Adds Git's view. Also tells whether the shell's edits are all there, which takes a baseline."""
        state = shown = self._git.state()
        if self._directory != self._workspace:
            shown = self._git_there.state() or state
        files = {change.path: change for change in ledger.files}
        gone = {path: FileChange(path, "deleted") for path in files if baseline and _is_gone(path)}
        since, complete = _SinceBaseline({}, {}, []), False
        if baseline and state and baseline.root in (None, state.root):
            since, complete = self._since(baseline, state, Authorship(runs), files), shown == state
        # Whoever made it, an edit outdates a check. New files are as often a later command's leavings.
        edited = (path for path, change in (since.own | since.others).items() if change.action == "edited")
        last_edit = max(map(_modified_at, edited), default=0)
        return replace(
            ledger,
            # Git has the last word on what happened, and the log on the order.
            files=tuple((since.own | files | gone | since.own).values()),
            other_changes=tuple(since.others.values()),
            commits=_all_commits(ledger.commits, since.commits),
            commands=tuple(
                replace(command, edited_since=True)
                if 0 < command.ended_at < last_edit - _CLOCK_SLACK
                else command
                for command in ledger.commands
            ),
            repository=shown and self._repository(shown),
        ), complete

    def _repository(self, state: GitState) -> Repository:
        unpushed = Git(Path(state.root), self._git_timeout_ms).unpushed(state)
        return Repository(state.branch, state.head, tuple(map(str, state.status)), state.upstream, unpushed)

    def _since(
        self, baseline: Baseline, state: GitState, authorship: Authorship, logged: Container[str]
    ) -> _SinceBaseline:
        made = list(filter(authorship.made, self._git.commits_between(baseline.head, state.head)))
        # A checkout leaves no file like these: it commits nothing, and stages what it brings.
        own_work = self._git.paths_in([commit.id for commit in made])
        own_work |= {s.path for s in state.status if s.code[1] in "?MD" and "U" not in s.code}
        since = _SinceBaseline({}, {}, [Commit(commit.id, commit.subject) for commit in made])
        for name, change in _changes_since(baseline, self._git, state, self._workspace).items():
            is_own = change.path in logged or (
                authorship.deleted(change.path)
                if change.action == "deleted"
                else authorship.wrote(change.path, name in own_work)
            )
            (since.own if is_own else since.others)[change.path] = change
        return since

    def missing(self, entries: Iterable[str]) -> tuple[str, ...]:
        """The entries that name a file which is nowhere. A model often gives only the end of a path."""
        bases = {self._workspace, self._directory}
        absent = {
            entry: name
            for entry in entries
            if (name := named_file(entry))
            # pathlib's own `expanduser` raises for an unknown user.
            and all(_is_gone(str(base / os.path.expanduser(name))) for base in bases)  # noqa: PTH111
        }
        if not absent:
            return ()
        listed = self._git_there.run(
            "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":/"
        )
        if listed is None:
            return tuple(entry for entry, name in absent.items() if "/" in name)
        paths = "/" + listed.replace("\0", "\0/")
        return tuple(
            entry
            for entry, name in absent.items()
            if _is_own_path(name, listed) or not any(f"/{name.rstrip('/')}{end}" in paths for end in "\0/")
        )


def _all_commits(logged: Iterable[Commit], by_git: Sequence[Commit]) -> tuple[Commit, ...]:
    """Both, in Git's order. The log knows more of a commit than Git tells here, but not always its hash."""
    ids = {commit.subject: commit.id for commit in by_git}
    with_hashes = (replace(commit, id=commit.id or ids.get(commit.subject, "")) for commit in logged)
    places = {commit.id[:_HASH_DIGITS]: place for place, commit in enumerate(by_git)}
    return tuple(
        sorted(merged_commits(by_git, with_hashes), key=lambda each: places.get(each.id[:_HASH_DIGITS], -1))
    )


def _is_own_path(name: str, listed: str) -> bool:
    """Git still lists a file that was deleted."""
    return f"\0{name}\0" in f"\0{listed}"


def _is_gone(path: str) -> bool:
    return not os.path.lexists(path) and Path(path).is_absolute() and "<redacted:" not in path


def _changes_since(baseline: Baseline, git: Git, state: GitState, cwd: Path) -> dict[str, FileChange]:
    """What differs from the baseline, by Git's name for each file."""
    root = Path(state.root)
    committed = git.committed_between(baseline.head, state.head) or {}
    added = {s.path for s in state.status if s.renamed_from or s.code == "??" or "A" in s.code}
    now = fingerprints(root, baseline.dirty)
    real_cwd = f"{cwd.resolve()}{os.sep}"  # Strings, since pathlib takes seconds on 20,000 paths.
    changes = {}
    for path in dict.fromkeys([*committed, *_dirty_paths(state), *baseline.dirty]):
        if path in baseline.dirty and now[path] == baseline.dirty[path]:
            continue
        if path in baseline.dirty and "<redacted:" in path:
            continue  # Its real name is not known here.
        is_new = committed.get(path) == "A" if path in committed else path in added
        existed = bool(baseline.dirty[path]) if path in baseline.dirty else not is_new
        full = f"{root}{os.sep}{path.rstrip('/').replace('/', os.sep)}"
        # Tools name files by the session's own spelling of its directory, which may pass through a link.
        if full.startswith(real_cwd):
            full = f"{cwd}{os.sep}{full.removeprefix(real_cwd)}"
        if baseline.root is None and _modified_at(full) < baseline.taken_at:
            continue  # It was there before the session made this a repository.
        if os.path.lexists(full):
            changes[path] = FileChange(full, "edited" if existed else "created")
        elif existed:
            changes[path] = FileChange(full, "deleted")
    return changes


def _dirty_paths(state: GitState) -> list[str]:
    return [path for status in state.status for path in status.paths]


def _modified_at(path: str) -> float:
    try:
        return os.lstat(path).st_mtime
    except OSError:
        return 0
