"""The Git runner, against real repositories. Each trap is first shown to spring under plain Git."""

import os
import shutil
import subprocess

import pytest

from dsh_handoff import git as runner
from dsh_handoff.git import NO_COMMIT, Git, GitFailed
from dsh_handoff.pipeline.file_fingerprints import fingerprints
from tests.engine.snapshot.strict import status_records
from tests.support import git, make_repository
from tests.support.files import write_program
from tests.support.needs import make_git_hang, posix_only


def state(folder):
    return Git(folder, 10_000).state()


def head(folder):
    return git(folder, "rev-parse", "HEAD").strip()


def commit(folder, **files):
    for name, text in files.items():
        (folder / name).write_text(text)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Change " + " ".join(files))
    return head(folder)


class Trap:
    """A program that leaves a mark."""

    def __init__(self, folder):
        self.mark = folder / "sprung"
        self.program = str(write_program(folder / "trap", f"touch '{self.mark}'; exit 1"))

    def springs_only_under(self, folder, *plain, old=None):
        ours, now = Git(folder, 10_000), head(folder)
        ours.state()
        ours.committed_between(old or NO_COMMIT, now)
        ours.fingerprints_before(old or now, now)
        ours.commits(old or NO_COMMIT, now, ignoring="x")
        ours.paths_in([commit.id for commit in ours.commits_between(old or NO_COMMIT, now)])
        ours.run("ls-files", "--cached", "--others", "--exclude-standard")
        assert not self.mark.exists()
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        subprocess.run(["git", *plain], cwd=folder, capture_output=True, check=False, env=environment)
        assert self.mark.exists()


@pytest.fixture
def trap(tmp_path):
    return Trap(tmp_path)


def touch(path):
    """So that Git has to read the file again."""
    os.utime(path, (1, 1))


def test_status_is_that_of_porcelain_v1(workspace):
    commit(workspace, a="a", b="b", c="c", m="m", z="z")
    git(workspace, "switch", "-c", "other")
    commit(workspace, b="theirs")
    git(workspace, "switch", "main")
    commit(workspace, b="ours")
    with pytest.raises(subprocess.CalledProcessError):
        git(workspace, "merge", "other")
    git(workspace, "mv", "z", "d 新")
    git(workspace, "rm", "--cached", "m")
    (workspace / "a").unlink()
    (workspace / "c").write_text("changed")
    (workspace / "sub").mkdir()
    (workspace / "sub" / " odd name").write_text("x")
    found = state(workspace / "sub")
    assert (found.root, found.branch, found.head) == (str(workspace), "main", head(workspace))
    assert list(map(str, found.status)) == status_records(workspace)
    assert [status.code for status in found.status] == [" D", "UU", " M", "R ", "D ", "??", "??"]


def test_outside_a_repository_and_with_inherited_git_variables(workspace, tmp_path, monkeypatch):
    other = make_repository(tmp_path / "other")
    git(other, "switch", "-c", "elsewhere")
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    assert state(tmp_path) is None
    assert state(workspace).branch == "main"


def test_history_between_commits(workspace):
    first = commit(workspace, a="1", b="1")
    (workspace / "b").unlink()
    commit(workspace, a="2", c="1")
    last = commit(workspace, notes="1")
    ours = Git(workspace, 10_000)
    assert ours.committed_between(first, last) == {"a": "M", "b": "D", "c": "A", "notes": "A"}
    assert ours.committed_between("f" * 40, last) is None
    assert [line.split(" ", 1)[1] for line in ours.commits(first, last, ignoring="notes")] == ["Change a c"]
    (workspace / "a").write_text("1")
    assert ours.fingerprints_before(first, last)["a"] == fingerprints(workspace, ["a"])["a"]


@posix_only
def test_fingerprints_read_no_pipe_and_follow_no_link(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link").symlink_to("file")
    before = fingerprints(tmp_path, ["pipe", "link", "file"])
    (tmp_path / "file").write_text("x")
    after = fingerprints(tmp_path, before)
    assert [name for name in before if before[name] != after[name]] == ["file"]


@posix_only
def test_fsmonitor_is_not_started(workspace, trap):
    git(workspace, "config", "core.fsmonitor", trap.program)
    trap.springs_only_under(workspace, "status")


@posix_only
@pytest.mark.parametrize("kind", ["clean", "process"])
@pytest.mark.parametrize("name", ["lfs", "Odd.na=me"])
def test_a_filter_is_not_started(workspace, trap, kind, name):
    (workspace / ".gitattributes").write_text(f"* filter={name}\n")
    (workspace / ".git" / "more").write_text(f'[filter "{name}"]\n{kind} = {trap.program}\nrequired = true\n')
    git(workspace, "config", "include.path", "more")
    touch(workspace / "README.md")
    trap.springs_only_under(workspace, "status")


@posix_only
def test_a_hook_is_not_started_and_the_index_is_left_alone(workspace, trap):
    shutil.copy(trap.program, workspace / ".git" / "hooks" / "post-index-change")
    touch(workspace / "README.md")
    index = (workspace / ".git" / "index").read_bytes()
    state(workspace)
    assert (workspace / ".git" / "index").read_bytes() == index
    trap.springs_only_under(workspace, "status")


@posix_only
@pytest.mark.parametrize("key", ["core.fsmonitor", "filter.own.clean"])
def test_a_submodules_config_starts_nothing(workspace, trap, key):
    inner = make_repository(workspace / "inner")
    commit(inner, **{".gitattributes": "* filter=own\n"})
    commit(workspace, **{".gitmodules": '[submodule "inner"]\npath = inner\nurl = ./inner\nignore = none\n'})
    git(workspace, "config", "submodule.inner.ignore", "none")
    git(workspace, "config", "status.submoduleSummary", "true")
    git(inner, "config", key, trap.program)
    touch(inner / "README.md")
    trap.springs_only_under(workspace, "status")


@posix_only
def test_a_diff_driver_is_not_started(workspace, trap):
    old = commit(workspace, **{".gitattributes": "* diff=own\n"})
    commit(workspace, a="1")
    for key in ("diff.external", "diff.own.textconv", "core.pager"):
        git(workspace, "config", key, trap.program)
    trap.springs_only_under(workspace, "diff", old, old=old)


@posix_only
def test_a_partial_clone_fetches_nothing(workspace, trap):
    settings = {"url": str(workspace), "promisor": "true", "uploadpack": trap.program}
    for key, value in settings.items():
        git(workspace, "config", f"remote.origin.{key}", value)
    trap.springs_only_under(workspace, "diff-tree", "f" * 40, "HEAD", old="f" * 40)


@posix_only
def test_a_git_in_the_workspace_is_not_started(workspace, trap, monkeypatch):
    shutil.copy(trap.program, workspace / "git")
    monkeypatch.chdir(workspace)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert state(workspace).branch == "main"
    assert not trap.mark.exists()


@posix_only
def test_a_git_that_ignores_our_settings_is_refused(workspace, tmp_path, monkeypatch):
    write_program(tmp_path / "old" / "git", f"unset GIT_CONFIG_COUNT; exec '{shutil.which('git')}' \"$@\"")
    monkeypatch.setenv("PATH", str(tmp_path / "old"))
    with pytest.raises(GitFailed, match=r"2\.31"):
        state(workspace)


def test_a_repository_that_cannot_be_read_is_not_taken_for_none(workspace, tmp_path, monkeypatch):
    git(workspace, "config", "core.worktree", str(tmp_path))
    with pytest.raises(GitFailed, match=r"core\.worktree"):
        state(workspace)
    (workspace / ".git" / "config").write_text("[broken")
    with pytest.raises(GitFailed, match="cannot read"):
        state(workspace)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GitFailed, match="not on PATH"):
        state(workspace)


def test_a_git_that_hangs_is_ended(workspace):
    make_git_hang(workspace)
    with pytest.raises(GitFailed, match=r"gitTimeoutMs \(100\)"):
        Git(workspace, 100).state()


def test_output_is_bounded(workspace):
    (workspace / "large").write_bytes(bytes(runner.MAX_OUTPUT_BYTES + 2**20))
    blob = git(workspace, "hash-object", "-w", "large").strip()
    with pytest.raises(GitFailed, match="more than 32 MB"):
        Git(workspace, 60_000).run("cat-file", "blob", blob)


@pytest.mark.parametrize("route", ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_COUNT"])
def test_the_users_own_configuration_says_what_is_ignored(workspace, tmp_path, monkeypatch, trap, route):
    (tmp_path / "ignored").write_text("*.swp\n")
    settings = {"excludesFile": (tmp_path / "ignored").as_posix(), "fsmonitor": trap.program}
    monkeypatch.delenv("GIT_CONFIG_NOSYSTEM", raising=False)
    if route == "GIT_CONFIG_COUNT":
        monkeypatch.setenv(route, "2")
        for index, (key, value) in enumerate(settings.items()):
            monkeypatch.setenv(f"GIT_CONFIG_KEY_{index}", f"core.{key}")
            monkeypatch.setenv(f"GIT_CONFIG_VALUE_{index}", value)
    else:
        (tmp_path / "config").write_text("[core]\n" + "".join(f"{k} = {v}\n" for k, v in settings.items()))
        monkeypatch.setenv(route, str(tmp_path / "config"))
    for name in ("a.swp", "a.py"):
        (workspace / name).touch()
    assert [status.path for status in state(workspace).status] == ["a.py"]
    assert not trap.mark.exists()
