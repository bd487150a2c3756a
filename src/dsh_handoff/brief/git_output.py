"""Reading what Git and the forges' tools were asked to do, and what they printed."""

import re
from typing import NamedTuple

from dsh_handoff.brief.checks.shell import Step, read_line
from dsh_handoff.brief.ledger import Commit, Link
from dsh_handoff.brief.shorten import clip
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions.events import ToolCalled

_SUBJECT_CHARS = 160

# "git commit", "HUSKY=0 git -C api push", "timeout 60 gh pr merge"
_VERB = lazy_pattern(
    r"(?:(?:\w+=\S*|env|time|timeout \S+|rtk) )*(?:git(?: -[Cc] \S+| --\S+)* ([a-z-]+)|(?:gh|glab) (\w+ \w+))"
)
_OPENING_VERBS = {"pr create", "mr create", "issue create", "release create"}
_OPENING_TOOL = lazy_pattern(r"create_?(?:pull_?request|merge_?request|issue|pr\b)|save_issue", re.IGNORECASE)
_SCRATCH = lazy_pattern(r"\bte?mp\b|mktemp", re.IGNORECASE)

# "[main 1a2b3c4] Add a cache", "[main (root-commit) 1a2b3c4] Start", "[detached HEAD 1a2b3c4] Mend"
_COMMITTED = lazy_pattern(r"^\[(detached HEAD|\S+)(?: \([^)\n]*\))? ([0-9a-f]{7,40})\] (.*)", re.MULTILINE)
# -m "Add a cache", -qm 'Mend it', or the first line of a here-document
_MESSAGE = lazy_pattern(
    r"""\bcommit\b[^\n;&|]{0,200}?(?:<<-?\s*['"]?\w+['"]?\s*\n\s*(.+)"""
    r"""|(?: -[a-z]*m| --message=?) *(?:"(?!\$\()([^"\n]+)|'([^'\n]+)))"""
)
# "1a2b3c4 (HEAD -> main) Add a cache", from `git log --oneline`
_LOGGED = lazy_pattern(r"^([0-9a-f]{7,40}) (?:\([^)\n]*\) )?(.+)", re.MULTILINE)
# " 2 files changed, 9 insertions(+)" at the very end, which is what `| tail` leaves of a commit
_CHANGES_COUNTED = lazy_pattern(
    r"^ \d+ files? changed, .*\n?(?: (?:create|delete|rename) .*\n?)*\Z", re.MULTILINE
)
_NOTHING_COMMITTED = lazy_pattern(
    r"^(?:nothing (?:added )?to commit|no changes added to commit)", re.MULTILINE
)
# "   1a2b3c4..5d6e7f8  main -> main", " * [new branch]      HEAD -> fix"; a fetch has "main -> origin/main"
_PUSHED = lazy_pattern(
    r"^ *[+*]? *(?:[0-9a-f]+\.\.\.?[0-9a-f]+|\[new branch\]) +(\S+) +-> +(?!origin/|[^\s/]+/\1(?!\S))",
    re.MULTILINE,
)
_PUSHES_NO_BRANCH = frozenset({"--dry-run", "-n", "--delete", "-d"})
_CREATES_BRANCH = frozenset({"-b", "-B", "-c", "-C", "--create"})
# "reset --soft HEAD~2", "reset --hard origin/main"; not one that only unstages
_RESET = lazy_pattern(r"\breset(?: +--?\w+)* +(?:HEAD[~^]|[0-9a-f]{7,}\b|origin/)")
# "Switched to a new branch 'fix'", "[fix 1a2b3c4] Add a cache"
_SWITCHED = r"(?:Switched to (?:a new |and reset )?branch|Already on) '(\S+)'$"
_COMMITTED_ON = r"\[(\S+)(?: \([^)\n]*\))? [0-9a-f]{7,40}\] "
# "On branch main", "## main...origin/main"
_STATUS = r"On branch (\S+)$|## (\S+?)\.\.\."
_COMMITTING = frozenset({"commit", "cherry-pick", "revert", "merge", "rebase"})
_REBASED = "Successfully rebased"
_TITLE = lazy_pattern(r"""(?:--title|-t)[ =]+(?:"([^"\n]+)"|'([^'\n]+)')|^title: (.+)""", re.MULTILINE)
# "https://host/owner/repo/pull/12", "https://host/team/issue/ENG-7"
_OPENED = lazy_pattern(r"https?://[\w.:-]+/[\w./-]*?(?:pull|merge_requests|issues?|releases/tag)/[\w.-]*\d")
_MERGED_NUMBER = lazy_pattern(r"\b[pm]r merge\b(?: +-\S+)* +(?:\S+/|#)?(\d+)\b")


class GitCall(NamedTuple):
    line: str
    verbs: frozenset[str] = frozenset()  # Such as "commit" and "pr merge".
    vouched_for: frozenset[str] = frozenset()  # These succeeded if it exits with 0, as a piped one need not.
    opens: bool = False  # A pull request, an issue or a release.
    in_scratch: bool = False  # The line makes a temporary repository.
    looks_elsewhere: bool = False  # It may ask for the status of another checkout.
    pushes: frozenset[str] = frozenset()  # What it sets out to push: "HEAD", or branches and tags by name.
    switches_to: str = ""  # The branch that it surely ends on, if it exits with 0.

    @property
    def delivers(self) -> bool:
        return self.opens or bool(self.verbs & {*_COMMITTING, "push", "reset", "pr merge", "mr merge"})


def verb_of(step: Step) -> str:
    """What a step asks of Git or of a forge's tool, such as "commit" or "pr merge"; else nothing."""
    # A quoted value, as in `-c user.name='A B'`, may hold spaces.
    found = _VERB.match(" ".join(word.replace(" ", "_") for word in step.words))
    return found[1] or found[2] if found else ""


def git_call(call: ToolCalled) -> GitCall | None:
    """What is needed to read the call's result, if it runs Git or a forge's tool."""
    line = call.command
    if not line:
        return GitCall(call.arguments, opens=True) if _OPENING_TOOL.search(call.name) else None
    if not any(program in line for program in ("git ", "gh ", "glab ")):
        return None
    script = read_line(line)
    by_step = {step: verb for step in script.steps if (verb := verb_of(step))}
    by_step = {step: verb for step, verb in by_step.items() if "--dry-run" not in step.words}
    verbs = frozenset(by_step.values())
    switches = [step for step, verb in by_step.items() if verb in ("checkout", "switch")]
    return GitCall(
        line,
        verbs,
        vouched_for=frozenset(verb for step, verb in by_step.items() if step in script.status.vouches_for),
        opens=bool(verbs & _OPENING_VERBS),
        in_scratch="init" in verbs and bool(_SCRATCH.search(line)),
        looks_elsewhere=any(_is_elsewhere(step) for step, verb in by_step.items() if verb == "status"),
        pushes=frozenset(
            name for step, verb in by_step.items() if verb == "push" for name in _pushed_by(step)
        ),
        switches_to=_switched_to(switches[-1])
        if switches and switches[-1] in script.status.vouches_for
        else "",
    )


def _is_elsewhere(step: Step) -> bool:
    return "-C" in step.words or bool(re.match(r"[/~$]|\.\.|\w:|.*worktrees/", step.directory))


def _pushed_by(step: Step) -> list[str]:
    """`git push -u origin fix:main` pushes "fix", and a bare `git push` pushes "HEAD"."""
    arguments = step.words[step.words.index("push") + 1 :] if "push" in step.words else ("-n",)
    refspecs = [word.lstrip("+").partition(":")[0] for word in arguments if not word.startswith("-")][1:]
    if _PUSHES_NO_BRANCH & set(arguments):
        return []
    named = [
        "HEAD" if name.startswith("$") else name.removeprefix("refs/heads/") for name in refspecs if name
    ]
    return named if refspecs or "--tags" in arguments else ["HEAD"]


def _switched_to(step: Step) -> str:
    """The operand of a plain `git checkout` may as well be a file."""
    arguments = [word for word in step.words[2:] if word not in ("-q", "--quiet")]
    is_branch = step.words[1] == "switch" and len(arguments) == 1
    if arguments[1:] and arguments[0] in _CREATES_BRANCH:
        is_branch, arguments = True, arguments[1:]
    return arguments[0] if is_branch and re.fullmatch(r"\w[\w./-]*", arguments[0]) else ""


class GitOutput:
    def __init__(self, call: GitCall, text: str, exit_code: int | None) -> None:
        self._call = call
        self._text = text
        self._succeeded = call.vouched_for if exit_code == 0 else frozenset()

    def branch(self, before: str) -> str:
        """The branch that the line ends on. Another checkout's status counts only where none is known."""
        call = self._call
        if call.switches_to and self._succeeded:
            return call.switches_to
        sayings = {
            _SWITCHED: call.verbs & {"checkout", "switch"},
            _COMMITTED_ON: call.verbs & _COMMITTING,
            _STATUS: "status" in call.verbs and not (before and call.looks_elsewhere),
        }
        pattern = "|".join(saying for saying, applies in sayings.items() if applies)
        said = list(re.finditer(f"^(?:{pattern})", self._text, re.MULTILINE)) if pattern else []
        return _first_group(said[-1]) if said else before

    def rewrote_history(self) -> bool:
        was_reset = "reset" in self._succeeded and bool(_RESET.search(self._call.line))
        return was_reset or (bool(self._call.verbs & {"rebase", "pull"}) and _REBASED in self._text)

    def commits(self, before: str) -> list[Commit]:
        """`before` is the branch that the line began on."""
        if not self._call.verbs & _COMMITTING:
            return []
        rebased_at = self._text.rfind(_REBASED) if "pull" in self._call.verbs else -1
        printed = [
            Commit(
                found[2],
                clip(found[3].strip(), _SUBJECT_CHARS),
                "" if " " in found[1] else found[1],
                pushed=False,
                rewritten=found.start() < rebased_at,
            )
            for found in _COMMITTED.finditer(self._text)
        ]
        if printed or "commit" not in self._call.verbs:
            return printed
        leaves = re.search(r"\bcommit\b.*\bgit (?:checkout|switch)\b", self._call.line, re.DOTALL)
        return self._quiet_commits(before if leaves else self.branch(before))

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
        if not self._call.pushes:
            return set()
        is_done = "push" in self._succeeded or "Everything up-to-date" in self._text
        names = _PUSHED.findall(self._text) or (self._call.pushes if is_done else ())
        return {branch if name == "HEAD" else name for name in names}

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
