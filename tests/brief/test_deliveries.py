"""The output comes from the real Git, and the brief is made where the repository is not at hand."""

import subprocess

import pytest

from dsh_handoff.sessions import events as ev
from tests.support.handoffs import section
from tests.support.needs import posix_only

pytestmark = posix_only


@pytest.fixture
def shell(workspace):
    def run(line):
        done = subprocess.run(line, shell=True, cwd=workspace, text=True, stdout=-1, stderr=subprocess.STDOUT)
        return [
            ev.ToolCalled(line, "bash", "", command=line),
            ev.ToolReturned(line, done.stdout, exit_code=done.returncode),
        ]

    run("git init -q --bare ../remote && git remote add origin ../remote")
    run("git config user.name Dev && git config user.email dev@example.com")
    return run


def edit(name):
    return ev.ToolReturned(name, "", changed=(ev.FileChange(f"/nowhere/{name}", "edited"),))


def head(shell):
    return shell("git rev-parse --short HEAD")[1].text.strip()


def test_branch_commits_pushes_and_what_is_left(brief_of, shell):
    events = [
        *shell("git switch -c cache"),
        edit("a.py"),
        *shell("git commit --allow-empty -m 'Add a cache'"),
    ]
    pushed = head(shell)
    events += [*shell("git push -u origin HEAD"), *shell("git commit --allow-empty -m Draft")]
    draft = head(shell)
    events += [*shell("git commit --allow-empty --amend -m 'Bound it'"), edit("b.py")]
    assert section(brief_of(events), "Git").splitlines()[1:] == [
        "Branch `cache`, by the log",
        f"- Commit `{pushed} Add a cache`, pushed",
        f"- Commit `{head(shell)} Bound it`, amends {draft}, no push in the log",
        "- Edited, with no commit after that in the log: `b.py`",
    ]
    assert "no push" not in section(brief_of(shell("git push")), "Git")


@pytest.mark.parametrize(
    "line",
    [
        "git commit -q --allow-empty -m 'Mend it'",
        'echo x > x && git add x && git commit -m "Mend it" | tail -2',
        "git commit -q --allow-empty -m \"$(cat <<'EOF'\nMend it\n\nBecause.\nEOF\n)\"",
    ],
)
def test_a_quiet_commit_is_named_by_its_subject(brief_of, shell, line):
    assert "- Commit `Mend it`" in brief_of(shell(line))


@pytest.mark.parametrize(
    "line",
    [
        "git commit -m 'Mend it' | tail -1",
        "git commit -m 'Mend it' >/dev/null || true",
        "echo '[main 1a2b3c4] Mend it'",
        "echo git commit -m 'Mend it'",
    ],
)
def test_what_made_no_commit_here_is_not_listed(brief_of, shell, line):
    assert "- Commit" not in brief_of(shell(line))


def test_a_rejected_push_and_a_reset_are_not_hidden(brief_of, shell):
    events = shell("git commit --allow-empty -m One") + shell("git push nowhere 2>&1 | tail -9")
    brief = brief_of(events + shell("git reset --hard HEAD~1"))
    assert " One`, before a rebase or reset, no push in the log" in brief


@pytest.mark.parametrize(
    "line",
    [
        "git push -q origin base",
        "git push origin base; git push origin base 2>&1 | tail -1",
        "git tag v1 base && git push origin v1",
        "git push --dry-run origin HEAD",
    ],
)
def test_a_push_of_something_else_leaves_a_commit_unpushed(brief_of, shell, line):
    shell("git commit --allow-empty -m Start && git branch base")
    events = shell("git switch -c cache && git commit --allow-empty -m One")
    assert " One`, no push in the log" in brief_of(events + shell(line))


@pytest.mark.parametrize(
    ("line", "branch", "commit"),
    [
        ("git commit --allow-empty -m One && git checkout base", "base", "One` on `cache`"),
        ("git commit -q --allow-empty -m 'One' && git switch -q base", "base", "One` on `cache`"),
        ("git checkout -q -b fix && git commit -q --allow-empty -m 'One'", "fix", "One`, no push"),
        ("git worktree add -q ../other base && git -C ../other status", "cache", ""),
        ("git worktree add -q ../other base && cd ../other && git status", "cache", ""),
    ],
)
def test_the_branch_is_the_one_that_the_line_ends_on(brief_of, shell, line, branch, commit):
    shell("git commit --allow-empty -m Start && git branch base")
    listed = section(brief_of(shell("git switch -c cache") + shell(line)), "Git")
    assert f"Branch `{branch}`" in listed
    assert commit in listed


def test_a_commit_that_goes_to_the_background_is_listed_once(brief_of, shell):
    call, result = shell("git commit --allow-empty -m One && git push -q origin HEAD")
    printed = ev.CommandPrinted(call.id, result.text)
    events = [call, ev.ToolReturned(call.id, "", running=True), printed, printed]
    listed = section(brief_of([*events, ev.ToolReturned(call.id, "", exit_code=0)]), "Git")
    assert listed.splitlines()[2:] == [f"- Commit `{head(shell)} One`, pushed"]


def test_six_pull_requests_and_a_change_of_branch(brief_of):
    urls = [f"https://example.com/o/r/pull/{number}" for number in range(1, 7)]
    events = [
        ev.BranchSeen("main"),
        *map(ev.PullRequestLinked, urls[:4]),
        ev.BranchSeen("fix"),
        ev.ToolCalled("1", "bash", "", command='gh pr create --title "Mend it"'),
        ev.ToolReturned("1", urls[4], exit_code=0),
        ev.ToolCalled("2", "mcp__github__create_pull_request", "title: Bound it"),
        ev.ToolReturned("2", f'{{"url":"{urls[5]}"}}'),
        ev.ToolCalled("3", "bash", "", command="gh pr view 9"),
        ev.ToolReturned("3", "https://example.com/o/r/pull/9", exit_code=0),
    ]
    listed = section(brief_of(events), "Git")
    assert all(text in listed for text in ("Branch `fix`", *urls, "`Mend it`", "`Bound it`"))
    assert "pull/9" not in listed


def test_an_experiment_stands_apart_and_leaves_the_branch(brief_of, shell):
    commit = "git -c user.name=a -c user.email=a@b commit --allow-empty -m Try"
    events = shell("git switch -c cache") + shell(f"cd $(mktemp -d -p ..) && git init -q && {commit}")
    assert "Branch `cache`" in (brief := brief_of(events))
    assert " Try`, in a scratch repository" in brief


def test_a_merged_pull_request_says_so(brief_of):
    def ran(line, code=0):
        return [ev.ToolCalled(line, "bash", "", command=line), ev.ToolReturned(line, "", exit_code=code)]

    events = [ev.PullRequestLinked(f"https://example.com/o/r/pull/{number}") for number in (1, 2, 3)]
    events += ran("gh pr merge 1 --squash") + ran("gh pr merge 2 --auto") + ran("gh pr merge 3", 1)
    assert [line.endswith(", merged") for line in section(brief_of(events), "Git").split("\n- ")[1:]] == [
        True,
        False,
        False,
    ]


def test_files_of_another_worktree_name_it_once(brief_of):
    folder = "/home/dev/projects/shop-worktrees/a-long-name-for-a-branch/"
    changes = tuple(ev.FileChange(f"{folder}part_{number}.py", "edited") for number in range(12))
    listed = section(brief_of([ev.ToolReturned("1", "", changed=changes), edit("own.py")]), "Files changed")
    assert listed.count(folder) == 1
    assert "edited `…/part_11.py`" in listed
    assert "edited `own.py`" in listed
