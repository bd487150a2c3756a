"""Which of the repository's changes are the session's own, with real Git and real commands."""

import subprocess
import time

import pytest

from dsh_handoff.git import Git
from dsh_handoff.pipeline.repository import take_baseline
from dsh_handoff.redaction import Redactor
from dsh_handoff.sessions.events import ToolCalled, ToolReturned
from tests.pipeline.publishing import publisher_of
from tests.support import git
from tests.support.needs import posix_only

pytestmark = posix_only
GIT = "git -c user.name='A Name' -c user.email=t@example.invalid -c commit.gpgsign=false"


class Session:
    def __init__(self, store, workspace):
        self.store, self.workspace, self.events = store, workspace, []
        store.save_baseline("s", take_baseline(Git(workspace, 30_000), time.time(), Redactor()))

    def run(self, line, lasts=0):
        time.sleep(0.03)  # More than the clocks' slack, here and below.
        started = time.time()
        subprocess.run(line, shell=True, cwd=self.workspace, check=True, capture_output=True)
        id = str(len(self.events))
        self.events += [
            ToolCalled(id, "bash", line, command=line, time=started),
            ToolReturned(id, "", exit_code=0, time=time.time() + lasts),
        ]
        time.sleep(0.03)

    def ledger(self):
        return publisher_of(self.store, "s", self.events, self.workspace).compose(None).ledger

    def changes(self):
        ledger = self.ledger()
        return [
            sorted(change.path.removeprefix(f"{self.workspace}/") for change in changes)
            for changes in (ledger.files, ledger.other_changes)
        ]


@pytest.fixture
def session(store, workspace, monkeypatch):
    monkeypatch.setattr("dsh_handoff.pipeline.authorship._SHORT_SECONDS", 60)  # For a busy machine.
    for name in ("old.py", "theirs_old.py", "users_old.py"):
        (workspace / name).write_text(name)
    git(workspace, "add", ".")
    git(workspace, "commit", "-m", "More")
    git(workspace, "switch", "-c", "teammate")
    (workspace / "theirs.py").write_text("theirs")
    git(workspace, "rm", "theirs_old.py")
    git(workspace, "add", ".")
    git(workspace, "commit", "-m", "A teammate's work", "--date", "2020-01-01T00:00")
    git(workspace, "switch", "main")
    time.sleep(1)  # A commit's time is in whole seconds.
    return Session(store, workspace)


@pytest.mark.parametrize("merge", ["merge teammate", "merge --squash teammate", "switch teammate"])
def test_what_a_merge_brings_and_what_others_write_stand_apart(session, workspace, merge):
    (workspace / "users.py").write_text("typed in an editor")
    (workspace / "users_old.py").unlink()
    session.run(f"{GIT} {merge} && sh -c true")
    session.run("git status; cat users_old.py; true")
    assert session.changes() == [[], ["theirs.py", "theirs_old.py", "users.py", "users_old.py"]]
    assert session.ledger().commits == ()


def test_its_own_edits_and_commits_stay_its_own_around_a_merge(session, workspace):
    session.run(f"echo a > committed.py && git add . && {GIT} commit -qm 'Add mine' && rm old.py")
    session.run(f"{GIT} merge --no-edit teammate && echo b >> README.md && mv users_old.py moved.py")
    (workspace / "users.py").touch()
    own = ["README.md", "committed.py", "moved.py", "old.py", "users_old.py"]
    assert session.changes() == [own, ["theirs.py", "theirs_old.py", "users.py"]]
    commits = session.ledger().commits
    assert [commit.subject for commit in commits] == ["Add mine", "Merge branch 'teammate'"]
    assert all(git(workspace, "cat-file", "-t", commit.id) == "commit\n" for commit in commits)


@pytest.mark.parametrize(
    ("line", "lasts", "own"),
    [("sleep 0", 5, []), ("sh -c true", 600, []), ("touch made.py", 600, ["made.py"])],
)
def test_a_file_written_during_a_long_or_a_reading_command_is_not_thereby_its_own(
    session, workspace, line, lasts, own
):
    session.run(line, lasts)
    (workspace / "users.py").touch()
    assert session.changes() == [own, ["users.py"]]


def test_commits_on_no_remote_are_counted(session, workspace, tmp_path):
    def pushed():
        repository = session.ledger().repository
        return repository.upstream, repository.unpushed

    assert pushed() == ("", 0)
    git(tmp_path, "init", "--bare", "remote")
    git(workspace, "remote", "add", "origin", str(tmp_path / "remote"))
    assert pushed() == ("", 2)
    git(workspace, "push", "-u", "origin", "main")
    assert pushed() == ("origin/main", 0)
    git(workspace, "merge", "teammate")
    assert pushed() == ("origin/main", 1)
