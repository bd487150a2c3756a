"""What a session delivered, as its log shows it: the branch, commits, pushes, pull requests and issues."""

import re

from msgspec.structs import replace

from dsh_handoff.brief.git_output import GitCall, GitOutput, git_call
from dsh_handoff.brief.ledger import Commit, Ledger, Link, merged_commits
from dsh_handoff.brief.shorten import clip
from dsh_handoff.sessions import events as ev

# What Git says comes first or last, around the output of hooks and of the line's other commands.
_OUTPUT_CHARS = 100_000


class DeliveryFold:
    def __init__(self) -> None:
        self._branch = ""
        self._commits: tuple[Commit, ...] = ()
        self._links: dict[str, Link] = {}
        self._uncommitted: dict[str, None] = {}
        self._pushed_branches: set[str] = set()
        self._calls: dict[str, GitCall] = {}

    def added_to(self, ledger: Ledger) -> Ledger:
        return replace(
            ledger,
            branch=self._branch,
            commits=self._commits,
            links=tuple(self._links.values()),
            edited_since_commit=tuple(self._uncommitted),
            pushed_branches=tuple(sorted(self._pushed_branches)),
        )

    def add(self, event: ev.Event) -> None:
        match event:
            case ev.BranchSeen(name) if name != "HEAD":
                self._branch = name
            case ev.PullRequestLinked(url):
                self._links.setdefault(url, Link(url))
            case ev.ToolCalled() if started := git_call(event):
                self._calls[event.id] = started
            case ev.ToolReturned():
                self._uncommitted |= dict.fromkeys(change.path for change in event.changed)
                call = self._calls.get(event.id) if event.running else self._calls.pop(event.id, None)
                # A tool's error may well name a pull request that is somebody else's.
                if call and not event.refused and not (event.failed and not call.verbs):
                    text = clip(event.text, _OUTPUT_CHARS).replace("\r", "")
                    self._read(call, GitOutput(call, text, event.exit_code))

    def _read(self, call: GitCall, output: GitOutput) -> None:
        if call.in_scratch:
            self._commits += tuple(
                replace(commit, branch="", in_scratch=True) for commit in output.commits("")
            )
            return
        self._branch = output.branch() or self._branch
        if output.rewrote_history():
            self._commits = tuple(
                replace(commit, rewritten=True) if commit.branch == self._branch else commit
                for commit in self._commits
            )
        if made := output.commits(self._branch):
            self._committed(made, call.line)
        if pushed := output.pushed_branches(self._branch):
            self._pushed_branches |= pushed
            self._commits = tuple(
                replace(commit, pushed=True) if (commit.branch or self._branch) in pushed else commit
                for commit in self._commits
            )
        if link := output.opened():
            self._links[link.url] = link
        if number := output.merged_number():
            merged = (link for link in self._links.values() if link.url.endswith(f"/{number}"))
            self._links |= {link.url: replace(link, merged=True) for link in merged}

    def _committed(self, made: list[Commit], line: str) -> None:
        self._branch = made[-1].branch or self._branch
        earlier = list(self._commits)
        if "--amend" in line and earlier and earlier[-1].branch == made[0].branch:
            replaced = earlier.pop()
            made[0] = replace(made[0], amends=" ".join(filter(None, (replaced.amends, replaced.id))))
        self._commits = merged_commits(earlier, made)
        # Of a commit that names its files, only those are known to be in it.
        named = [path for path in self._uncommitted if re.split(r"[/\\]", path)[-1] in line]
        for path in named or list(self._uncommitted):
            del self._uncommitted[path]
