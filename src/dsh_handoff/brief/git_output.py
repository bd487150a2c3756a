"""Reading what Git and the forges' tools were asked to do, and what they printed."""

import re
from typing import NamedTuple

from dsh_handoff.brief.checks.shell import read_line
from dsh_handoff.brief.ledger import Commit, Link
from dsh_handoff.brief.shorten import clip
from dsh_handoff.sessions.events import ToolCalled

_SUBJECT_CHARS = 160

# "git commit", "HUSKY=0 git -C api push", "timeout 60 gh pr merge"
_VERB = re.compile(
    r"(?:(?:\w+=\S*|env|time|timeout \S+|rtk) )*(?:git(?: -[Cc] \S+| --\S+)* ([a-z-]+)|(?:gh|glab) (\w+ \w+))"
)
_OPENING_VERBS = {"pr create", "mr create", "issue create", "release create"}
_OPENING_TOOL = re.compile(r"create_?(?:pull_?request|merge_?request|issue|pr\b)|save_issue", re.IGNORECASE)
_SCRATCH = re.compile(r"\bte?mp\b|mktemp", re.IGNORECASE)

# "[main 1a2b3c4] Add a cache", "[main (root-commit) 1a2b3c4] Start", "[detached HEAD 1a2b3c4] Mend"
_COMMITTED = re.compile(r"^\[(detached HEAD|\S+)(?: \([^)\n]*\))? ([0-9a-f]{7,40})\] (.*)", re.MULTILINE)
# -m "Add a cache", -qm 'Mend it', or the first line of a here-document
_MESSAGE = re.compile(
    r"""\bcommit\b[^\n;&|]{0,200}?(?:<<-?\s*['"]?\w+['"]?\s*\n\s*(.+)"""
    r"""|(?: -[a-z]*m| --message=?) *(?:"(?!\$\()([^"\n]+)|'([^'\n]+)))"""
)
# "1a2b3c4 (HEAD -> main) Add a cache", from `git log --oneline`
_LOGGED = re.compile(r"^([0-9a-f]{7,40}) (?:\([^)\n]*\) )?(.+)", re.MULTILINE)
# " 2 files changed, 9 insertions(+)" at the very end, which is what `| tail` leaves of a commit
_CHANGES_COUNTED = re.compile(
    r"^ \d+ files? changed, .*\n?(?: (?:create|delete|rename) .*\n?)*\Z", re.MULTILINE
)
_NOTHING_COMMITTED = re.compile(r"^(?:nothing (?:added )?to commit|no changes added to commit)", re.MULTILINE)
# "   1a2b3c4..5d6e7f8  main -> main", " * [new branch]      HEAD -> fix"; a fetch has "-> origin/main"
_PUSHED = re.compile(
    r"^ *[+*]? *(?:[0-9a-f]+\.\.\.?[0-9a-f]+|\[new branch\]) +(\S+) +-> +(?!origin/)", re.MULTILINE
)
# "reset --soft HEAD~2", "reset --hard origin/main"; not one that only unstages
_RESET = re.compile(r"\breset(?: +--?\w+)* +(?:HEAD[~^]|[0-9a-f]{7,}\b|origin/)")
# "On branch main", "Switched to a new branch 'fix'", "## main...origin/main"
_ON_BRANCH = re.compile(
    r"^(?:On branch (\S+)$|(?:Switched to (?:a new )?branch|Already on) '(\S+)'$|## (\S+?)\.\.\.)",
    re.MULTILINE,
)
_TITLE = re.compile(r"""(?:--title|-t)[ =]+(?:"([^"\n]+)"|'([^'\n]+)')|^title: (.+)""", re.MULTILINE)
# "https://host/owner/repo/pull/12", "https://host/team/issue/ENG-7"
_OPENED = re.compile(r"https?://[\w.:-]+/[\w./-]*?(?:pull|merge_requests|issues?|releases/tag)/[\w.-]*\d")
_MERGED_NUMBER = re.compile(r"\b[pm]r merge\b(?: +-\S+)* +(?:\S+/|#)?(\d+)\b")


class GitCall(NamedTuple):
    line: str
    verbs: frozenset[str] = frozenset()  # Such as "commit" and "pr merge".
    vouched_for: frozenset[str] = frozenset()  # These succeeded if it exits with 0, as a piped one need not.
    opens: bool = False  # A pull request, an issue or a release.
    in_scratch: bool = False  # The line makes a temporary repository.


def git_call(call: ToolCalled) -> GitCall | None:
    """What is needed to read the call's result, if it runs Git or a forge's tool."""
    line = call.command
    if not line:
        return GitCall(call.arguments, opens=True) if _OPENING_TOOL.search(call.name) else None
    if not any(program in line for program in ("git ", "gh ", "glab ")):
        return None
    script = read_line(line)
    by_step = {
        step: found[1] or found[2] for step in script.steps if (found := _VERB.match(" ".join(step.words)))
    }
    verbs = frozenset(by_step.values())
    vouched_for = frozenset(verb for step, verb in by_step.items() if step in script.status.vouches_for)
    in_scratch = "init" in verbs and bool(_SCRATCH.search(line))
    return GitCall(line, verbs, vouched_for, bool(verbs & _OPENING_VERBS), in_scratch)


class GitOutput:
    def __init__(self, call: GitCall, text: str, exit_code: int | None) -> None:
        self._call = call
        self._text = text
        self._succeeded = call.vouched_for if exit_code == 0 else frozenset()

    def branch(self) -> str:
        """The last one that it says it is on."""
        says = self._call.verbs & {"status", "checkout", "switch"}
        return next(
            (_first_group(found) for found in list(_ON_BRANCH.finditer(self._text))[::-1] if says), ""
        )

    def rewrote_history(self) -> bool:
        was_reset = "reset" in self._succeeded and bool(_RESET.search(self._call.line))
        return was_reset or ("rebase" in self._call.verbs and "Successfully rebased" in self._text)

    def commits(self, branch: str) -> list[Commit]:
        if not self._call.verbs & {"commit", "cherry-pick", "revert", "merge", "rebase"}:
            return []
        printed = [
            Commit(id, clip(subject.strip(), _SUBJECT_CHARS), "" if " " in on else on, pushed=False)
            for on, id, subject in _COMMITTED.findall(self._text)
        ]
        return printed or (self._quiet_commits(branch) if "commit" in self._call.verbs else [])

    def _quiet_commits(self, branch: str) -> list[Commit]:
        """Git's own line was silenced or piped away, so the subject comes from the command."""
        ids = {subject.strip(): id for id, subject in reversed(_LOGGED.findall(self._text))}
        counted = _CHANGES_COUNTED.search(self._text) and not _NOTHING_COMMITTED.search(self._text)
        return [
            Commit(ids.get(subject, ""), subject, branch, pushed=False)
            for subject in map(_first_group, _MESSAGE.finditer(self._call.line))
            if "commit" in self._succeeded or counted or subject in ids
        ]

    def pushed_branches(self, branch: str) -> set[str]:
        if "push" not in self._call.verbs or re.search(r"--(?:dry-run|delete|tags)\b", self._call.line):
            return set()
        named = {branch if ours == "HEAD" else ours for ours in _PUSHED.findall(self._text)}
        return named or (
            {branch} if "push" in self._succeeded or "Everything up-to-date" in self._text else set()
        )

    def opened(self) -> Link | None:
        url = _OPENED.search(self._text) if self._call.opens else None
        title = _TITLE.search(self._call.line) if url else None
        return url and Link(url[0], _first_group(title) if title else "")

    def merged_number(self) -> str:
        """Of the pull request that it merged. With `--auto`, the merge is only asked for."""
        merged = self._succeeded & {"pr merge", "mr merge"} and "--auto" not in self._call.line
        return found[1] if merged and (found := _MERGED_NUMBER.search(self._call.line)) else ""


def _first_group(found: re.Match[str]) -> str:
    return clip(next(filter(None, found.groups())).strip(), _SUBJECT_CHARS)
