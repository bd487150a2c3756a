"""How the repository differs from the one that a document describes.

A file differs if its content on disk does, whether or not it has been staged or committed since.
"""

import glob
import hashlib
import json
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache

from msgspec import Struct

from dsh_handoff.brief.snapshot.format import FileMark
from dsh_handoff.brief.snapshot.read import Snapshot
from dsh_handoff.git import NO_COMMIT, Git, GitState
from dsh_handoff.pipeline.file_fingerprints import fingerprints
from dsh_handoff.redaction.spans import PLACEHOLDER
from dsh_handoff.store.document_file import DocumentFile
from dsh_handoff.store.saves import SavedState

SHORT_DIGITS = 8
# Stands where the files that were changed at the save are not known, and matches no fingerprint.
_UNKNOWN_REST = "?"


class Drift(Struct, kw_only=True):
    branches: tuple[str, str] | None = None  # Then and now.
    commits_since: Sequence[str] = ()
    commits_missing: Sequence[str] = ()
    unknown_commit: str = ""
    differing: Sequence[str] = ()
    # The rest says what could not be compared, and is no sign of a change.
    undecided: Sequence[str] = ()
    lists_only_some: bool = False
    without_git: bool = False
    failure: str = ""

    @property
    def found(self) -> bool:
        moved = self.branches or self.commits_since or self.commits_missing or self.unknown_commit
        return bool(moved or self.differing)


def joint_fingerprint(marks: Mapping[str, str]) -> str:
    return hashlib.sha256(json.dumps(sorted(marks.items())).encode()).hexdigest()[:SHORT_DIGITS]


def find_drift(
    snapshot: Snapshot, saved_state: SavedState | None, git: Git, document_file: DocumentFile
) -> Drift:
    state, head, branch = git.state(), snapshot.head, snapshot.header.branch
    marks, rest = _saved_files(snapshot, saved_state)
    if state is None or head is None or (head == NO_COMMIT and not branch):
        differing, undecided, _ = _compare(marks, set(), document_file, history_known=False)
        return Drift(differing=sorted(differing), undecided=sorted(undecided), without_git=True)
    head = state.head if state.head.startswith(head) else head
    committed = git.committed_between(head, state.head)
    drift = Drift(unknown_commit=head if committed is None else "")
    if branch is not None and not _could_be(branch, state.branch):
        drift.branches = branch, state.branch
    if committed is not None:
        drift.commits_since = git.commits(head, state.head, ignoring=document_file.name)
        drift.commits_missing = git.commits(state.head, head, ignoring=document_file.name)
    suspects = _suspects(git, document_file, state, head, set(committed or ()))
    differing, undecided, others = _compare(
        marks, suspects, document_file, history_known=committed is not None
    )
    if rest and rest != joint_fingerprint(fingerprints(document_file.root, others)):
        undecided |= others
        drift.lists_only_some = True
    elif not rest:
        (undecided if committed is None else differing).update(others)
    drift.differing, drift.undecided = sorted(differing), sorted(undecided)
    return drift


def _saved_files(snapshot: Snapshot, saved_state: SavedState | None) -> tuple[Sequence[FileMark], str]:
    """From the best source there is, with the fingerprint of the files that it does not name."""
    if saved_state and saved_state.head == snapshot.head:
        return saved_state.files, ""
    if snapshot.stamp:
        return snapshot.stamp.files, snapshot.stamp.rest
    paths = snapshot.changed_paths()
    return [(path, None) for path in paths or ()], _UNKNOWN_REST if paths is None else ""


def _suspects(
    git: Git, document_file: DocumentFile, state: GitState, head: str, committed: set[str]
) -> set[str]:
    """The files that are not as the saved commit has them."""
    dirty = {path for status in document_file.other_changes(state) for path in status.paths}
    suspects = (dirty | committed) - {document_file.name}
    if both := dirty & committed:  # As after `git reset`, where one change undoes the other.
        before = git.fingerprints_before(head, state.head)
        suspects -= {
            path for path, now in fingerprints(document_file.root, both).items() if before.get(path) == now
        }
    return suspects


def _compare(
    marks: Sequence[FileMark], suspects: set[str], document_file: DocumentFile, history_known: bool
) -> tuple[set[str], set[str], set[str]]:
    """The files that differ, those that cannot be judged, and the suspects that no mark speaks of."""
    differing, undecided = set[str](), set[str]()
    others = suspects - {name for name, _ in marks}
    # However often a document names a file, it is read once.
    now = cache(lambda path: fingerprints(document_file.root, [path])[path])
    for name, saved in marks:
        paths = [name]
        if PLACEHOLDER.search(name):
            paths = sorted(path for path in others if _could_be(name, path))
            if not paths:
                (differing if history_known else undecided).add(name)
                continue
        elif name not in suspects and not document_file.contains(name):
            continue
        path = paths[0]
        if saved is None or "\ufffd" in name:  # A name that was not UTF-8 leads to no file.
            (differing if history_known and path not in suspects else undecided).add(path)
        elif same := [each for each in paths if _agree(saved, now(each))]:
            path = same[0]
        else:
            differing.add(path)
        others.discard(path)
    return differing, undecided, others


def _agree(saved: str, now: str) -> bool:
    return now.startswith(saved) if saved else not now


def _could_be(redacted: str, name: str) -> bool:
    return fnmatchcase(name, PLACEHOLDER.sub("*", glob.escape(redacted)))
