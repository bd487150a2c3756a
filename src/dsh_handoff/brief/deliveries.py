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
        # The calls that went to the background, with the subjects of the commits that they have shown.
        self._shown: dict[str, set[str]] = {}
        self._subagent_branches: dict[str, str] = {}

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
                if event.running and event.id in self._calls:
                    self._shown.setdefault(event.id, set())
                call = (
                    self._calls.get(event.id) if event.id in self._shown else self._calls.pop(event.id, None)
                )
                # A tool's error may well name a pull request that is somebody else's.
                if call and not event.refused and not (event.failed and not call.verbs):
                    self._read(event.id, call, event.text, event.exit_code)
            case ev.CommandPrinted(id, text) if id in self._shown:
                self._read(id, self._calls[id], text, None)

    def add_subagents(self, subagent: str, call: ev.ToolCalled, result: ev.ToolReturned) -> None:
        """Adds a subagent's call. It may work on a branch of its own, which leaves the session's as it is."""
        branch, uncommitted = self._branch, dict(self._uncommitted)
        self._branch = self._subagent_branches.get(subagent, branch)
        self.add(call)
        self.add(result)
        if self._branch != branch:
            self._subagent_branches[subagent] = self._branch
            self._branch, self._uncommitted = branch, uncommitted

    def _read(self, call_id: str, call: GitCall, text: str, exit_code: int | None) -> None:
        output = GitOutput(call, clip(text, _OUTPUT_CHARS).replace("\r", ""), exit_code)
        shown = self._shown.get(call_id, set())
        made = [commit for commit in output.commits(self._branch) if commit.subject not in shown]
        if call.in_scratch:
            self._commits += tuple(replace(commit, branch="", in_scratch=True) for commit in made)
            return
        self._branch = output.branch(self._branch)
        if not shown and output.rewrote_history():
            self._commits = tuple(
                replace(commit, rewritten=True) if commit.branch == self._branch else commit
                for commit in self._commits
            )
        if made:
            self._committed(made, call.line)
            shown.update(commit.subject for commit in made)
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
        earlier = list(self._commits)
        if "--amend" in line and earlier and earlier[-1].branch == made[0].branch:
            replaced = earlier.pop()
            made[0] = replace(made[0], amends=" ".join(filter(None, (replaced.amends, replaced.id))))
        self._commits = merged_commits(earlier, made)
        # Of a commit that names its files, only those are known to be in it.
        named = [path for path in self._uncommitted if re.split(r"[/\\]", path)[-1] in line]
        for path in named or list(self._uncommitted):
            del self._uncommitted[path]
