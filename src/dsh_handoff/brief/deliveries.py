"""What a session delivered, as its log shows it: the branch, commits, pushes, pull requests and issues."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from dsh_handoff.brief.checks.shell import read_line
from dsh_handoff.brief.ledger import Commit, Ledger, Link, merged_commits
from dsh_handoff.brief.shorten import clip
from dsh_handoff.sessions import events as ev

_SUBJECT_CHARS = 160
# What Git says comes first or last, around the output of hooks and of the line's other commands.
_OUTPUT_END_CHARS = 100_000

# "git commit", "HUSKY=0 git -C api push", "timeout 60 git push"
_GIT = re.compile(r"(?:(?:\w+=\S*|env|time|timeout \S+|rtk) )*git(?: -[Cc] \S+| --\S+)* ([a-z-]+)")
_SCRATCH = re.compile(r"\bte?mp\b|mktemp", re.IGNORECASE)
_COMMITTING = {"commit", "cherry-pick", "revert", "merge", "rebase"}
# "[main 1a2b3c4] Add a cache", "[main (root-commit) 1a2b3c4] Start", "[detached HEAD 1a2b3c4] Mend"
_COMMITTED = re.compile(r"^\[(detached HEAD|\S+)(?: \([^)\n]*\))? ([0-9a-f]{7,40})\] (.*)", re.M)
# -m "Add a cache", -qm 'Mend it', or the first line of a here-document
_MESSAGE = re.compile(
    r"""\bcommit\b[^\n;&|]{0,200}?(?:<<-?\s*['"]?\w+['"]?\s*\n\s*(.+)"""
    r"""|(?: -[a-z]*m| --message=?) *(?:"(?!\$\()([^"\n]+)|'([^'\n]+)))"""
)
# "1a2b3c4 (HEAD -> main) Add a cache", from `git log --oneline`
_LOGGED = re.compile(r"^([0-9a-f]{7,40}) (?:\([^)\n]*\) )?(.+)", re.M)
_CHANGES_COUNTED = re.compile(r"^ \d+ files? changed, .*\n?(?: (?:create|delete|rename) .*\n?)*\Z", re.M)
_NOT_COMMITTED = re.compile(
    r"^(?:nothing (?:added )?to commit|no changes added to commit|fatal:|error:)", re.M
)
# "   1a2b3c4..5d6e7f8  main -> main", " * [new branch]      HEAD -> fix"
_PUSHED = re.compile(r"^ *[+*]? *(?:[0-9a-f]+\.\.\.?[0-9a-f]+|\[new branch\]) +(\S+) +-> +(\S+)", re.M)
_NOT_PUSHED = re.compile(r"^ ?! \[|^(?:fatal|error):", re.M)
_REWRITTEN = re.compile(r"Successfully rebased and updated")
# "reset --soft HEAD~2", "reset --hard origin/main"; not one that only unstages
_RESET = re.compile(r"\breset(?: +--?\w+)* +(?:HEAD[~^]|[0-9a-f]{7,}\b|origin/)")
_ON_BRANCH = re.compile(r"^(?:On branch (\S+)|(?:Switched to (?:a new )?branch|Already on) '(\S+)')$", re.M)
_OPENS = re.compile(r"\b(?:gh|glab) +(?:pr|mr|issue|release) +create\b")
_TOOL_OPENS = re.compile(r"create_?(?:pull_?request|merge_?request|issue|pr\b)|save_issue", re.I)
_TITLE = re.compile(r"""(?:--title|-t)[ =]+(?:"([^"\n]+)"|'([^'\n]+)')|^title: (.+)""", re.M)
_OPENED = re.compile(r"""https?://[\w.:-]+/[\w./-]*?(?:pull|merge_requests|issues?|releases/tag)/[\w.-]*\d""")


class _Call(NamedTuple):
    line: str
    git_verbs: frozenset[str]
    vouched_for: frozenset[str]  # The verbs that succeeded if the line exits with 0, as a piped one need not.
    opens: bool


class DeliveryFold:
    def __init__(self) -> None:
        self._branch = ""
        self._commits: tuple[Commit, ...] = ()
        self._links: dict[str, Link] = {}
        self._uncommitted: dict[str, None] = {}
        self._pushed_branches: dict[str, None] = {}
        self._calls: dict[str, _Call] = {}

    def added_to(self, ledger: Ledger) -> Ledger:
        return replace(
            ledger,
            branch=self._branch,
            commits=self._commits,
            links=tuple(self._links.values()),
            edited_since_commit=tuple(self._uncommitted),
            pushed_branches=tuple(self._pushed_branches),
        )

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.BranchSeen(name) if name != "HEAD":
                self._branch = name
            case ev.PullRequestLinked(url):
                self._links.setdefault(url, Link(url))
            case ev.ToolCalled() if delivering := _delivering(event):
                self._calls[event.id] = delivering
            case ev.ToolReturned():
                self._uncommitted |= dict.fromkeys(change.path for change in event.changed)
                call = self._calls.get(event.id) if event.running else self._calls.pop(event.id, None)
                if call and not event.refused:
                    self._read(call, event)

    def _read(self, call: _Call, result: ev.ToolReturned) -> None:
        output = clip(result.text, _OUTPUT_END_CHARS).replace("\r", "")
        succeeded = call.vouched_for if result.exit_code == 0 else frozenset()
        if call.git_verbs & {"status", "checkout", "switch"}:
            for status, switched in _ON_BRANCH.findall(output):
                self._branch = status or switched
        if _REWRITTEN.search(output) or ("reset" in succeeded and _RESET.search(call.line)):
            self._commits = tuple(
                replace(c, rewritten=c.rewritten or c.branch == self._branch) for c in self._commits
            )
        if call.git_verbs & _COMMITTING:
            self._committed(call, output, "commit" in succeeded or bool(_CHANGES_COUNTED.search(output)))
        if "push" in call.git_verbs and "--dry-run" not in call.line:
            self._pushed(output, "push" in succeeded or "Everything up-to-date" in output)
        if call.opens and not result.failed and (opened := _OPENED.search(output)):
            title = _TITLE.search(call.line)
            self._links[opened[0]] = Link(opened[0], _first_group(title) if title else "")

    def _committed(self, call: _Call, output: str, went_well: bool) -> None:
        made = [
            Commit(id, clip(subject.strip(), _SUBJECT_CHARS), "" if " " in branch else branch, pushed=False)
            for branch, id, subject in _COMMITTED.findall(output)
        ]
        if not made and "commit" in call.git_verbs:
            made = self._quiet_commits(call, output, went_well and not _NOT_COMMITTED.search(output))
        if not made:
            return
        self._branch = made[-1].branch or self._branch
        earlier = list(self._commits)
        if "--amend" in call.line and earlier and earlier[-1].branch == made[0].branch:
            made[0] = replace(made[0], amends=earlier.pop().id)
        self._commits = merged_commits(earlier, made)
        # Of a commit that names its files, only those are known to be in it.
        named = [path for path in self._uncommitted if re.split(r"[/\\]", path)[-1] in call.line]
        for path in named or list(self._uncommitted):
            del self._uncommitted[path]

    def _quiet_commits(self, call: _Call, output: str, went_well: bool) -> list[Commit]:
        """Git's own line was silenced or piped away, so the subject comes from the command."""
        ids = {subject.strip(): id for id, subject in reversed(_LOGGED.findall(output))}
        subjects = (_first_group(message) for message in _MESSAGE.finditer(call.line))
        return [
            Commit(ids.get(subject, ""), subject, self._branch, pushed=False)
            for subject in subjects
            if went_well or subject in ids
        ]

    def _pushed(self, output: str, went_well: bool) -> None:
        branches = {self._branch if ours == "HEAD" else ours for ours, _ in _PUSHED.findall(output)}
        if not branches and went_well and not _NOT_PUSHED.search(output):
            branches = {self._branch}
        self._pushed_branches |= dict.fromkeys(sorted(branches))
        self._commits = tuple(
            replace(commit, pushed=True) if (commit.branch or self._branch) in branches else commit
            for commit in self._commits
        )


def _delivering(call: ev.ToolCalled) -> _Call | None:
    """What is needed to read the call's result, if it runs Git or opens something."""
    line = call.command or ""
    opens = bool(_OPENS.search(line) if line else _TOOL_OPENS.search(call.name))
    if "git" not in line:
        return _Call(line or call.arguments, frozenset(), frozenset(), opens) if opens else None
    script = read_line(line)
    verbs = {step: found[1] for step in script.steps if (found := _GIT.match(" ".join(step.words)))}
    if "init" in verbs.values() and _SCRATCH.search(line):
        return None  # An experiment in a repository of its own.
    vouched_for = (verb for step, verb in verbs.items() if step in script.status.vouches_for)
    return _Call(line, frozenset(verbs.values()), frozenset(vouched_for), opens)


def _first_group(found: re.Match[str]) -> str:
    return clip(next(filter(None, found.groups())).strip(), _SUBJECT_CHARS)
