"""Reading a shell line as the steps that it runs, and what its exit code says of each.

In `cd api && mypy && pytest | tail`, exit 0 vouches for `cd` and `mypy`. It says nothing of `pytest`,
because a pipeline ends with the exit code of its last program.
"""

import posixpath
import re
from typing import Literal, NamedTuple

from msgspec import Struct, field

from dsh_handoff.brief.checks.tokens import Token, tokens_of
from dsh_handoff.patterns import lazy_pattern

Words = tuple[str, ...]

# A longer script is left unread, so that time stays in proportion to its length.
_MAX_TOKENS = 2000
_MAX_DEPTH = 20
_CLOSER = {"(": ")", "{": "}", "if": "fi", "for": "done", "while": "done", "until": "done", "case": "esac"}
_INNER_KEYWORDS = frozenset({"then", "elif", "else", "do"})
_SHELL_WITH_SCRIPT = lazy_pattern(r"(?:\S*/)?(?:ba|z|da)?sh -[a-z]*c[a-z]*")  # Such as `/bin/bash -lc`.
_CAPTURE = lazy_pattern(r'(\w+)="?\$\((?!\()(.*)\)"?', re.DOTALL)  # out=$(pytest 2>&1)
_NEVER_FAIL = frozenset({"echo", "printf", "true", ":", "export", "set", "tail", "head", "tee", "cat", "wc"})

# To these, exit 1 is only the answer "no".
ASKS_A_QUESTION = frozenset({"grep", "egrep", "rg", "diff", "cmp", "test", "[", "[[", "which", "pgrep"})


class Step(Struct, eq=False):
    """One program with its arguments: the first of its pipeline."""

    words: Words
    text: str  # As it was typed, less redirections.
    directory: str  # From where the line starts; empty for that place itself.
    after: frozenset["Step"]  # It runs only once all of these have succeeded.
    previous: "Status"  # What `$?` means to it.
    filters: list[Words] = field(default_factory=list)  # The programs that its output is piped through.
    output_file: str = ""
    errors: Literal["apart", "merged", "hidden"] = "apart"  # From its output; with it; sent to a file.
    in_background: bool = False
    is_optional: bool = False  # It stands in a branch or a loop, or after `||`.
    rounds: int = 1  # How often a loop runs it, at the least.
    shares_filters: bool = False  # Other steps print into the same pipe.


class Status(NamedTuple):
    """What an exit code tells."""

    vouches_for: frozenset[Step] = frozenset()  # These succeeded if it is 0.
    suspects: frozenset[Step | None] = frozenset()  # One of these failed if it is not. None is no step.


class Script(NamedTuple):
    steps: list[Step]
    status: Status


_TELLS_NOTHING = Status(suspects=frozenset({None}))


def read_line(line: str) -> Script:
    return _Parser(line, "", depth=0).script(frozenset())


def only_step(line: str) -> Step | None:
    """The one thing that a line does, apart from waiting and changing directory."""
    steps = [step for step in read_line(line).steps if step.words[0] not in ("cd", "sleep")]
    return steps[0] if len(steps) == 1 else None


def joined(directory: str, path: str) -> str:
    """Where `path` leads from `directory`."""
    path = path.replace("\\", "/")
    is_anchored = path.startswith(("~", "$")) or path[1:2] == ":"
    whole = posixpath.normpath(path if is_anchored else posixpath.join(directory, path))
    return "" if whole == "." else whole


class _Parser:
    def __init__(self, line: str, directory: str, depth: int) -> None:
        tokens = tokens_of(line)
        self._waiting = list(reversed(tokens)) if len(tokens) <= _MAX_TOKENS else []
        self._steps: list[Step] = []
        self._directory = self._directory_before = directory
        self._depth = depth
        self._previous = _TELLS_NOTHING
        self._pipefail = self._stops_at_error = False

    def script(self, after: frozenset[Step]) -> Script:
        return Script(self._steps, self._sequence(None, after))

    def _take(self, *texts: str | None) -> str:
        return self._waiting.pop().text if self._waiting and self._waiting[-1].text in texts else ""

    def _sequence(self, closer: str | None, after: frozenset[Step]) -> Status:
        """Lists joined by `;`, `&` or line breaks."""
        status, fatal = _TELLS_NOTHING, Status()
        while self._waiting and not self._take(closer):
            if self._take(";", "\n", "&", ")", *_INNER_KEYWORDS):
                continue
            start = len(self._steps)
            status = self._list(after | fatal.vouches_for)
            if self._take("&"):
                status = Status()
                for step in self._steps[start:]:
                    step.in_background = True
            steps = self._steps[start:]
            if self._stops_at_error or any(step.words[0] == "exit" for step in steps):
                # `set -e` lets a failure pass inside a longer list, and in a block that is being tested.
                is_proof = self._stops_at_error and len(steps) == 1 and closer is None
                fatal = _both(fatal, status if is_proof else Status(suspects=status.suspects))
            self._previous = status
        return _both(fatal, status)

    def _list(self, after: frozenset[Step]) -> Status:
        """Pipelines joined by `&&` and `||`."""
        status = self._pipeline(after)
        while operator := self._take("&&", "||"):
            self._previous, start = status, len(self._steps)
            if operator == "&&":
                status = _both(status, self._pipeline(after | status.vouches_for))
                continue
            fallback = self._pipeline(after)
            for step in self._steps[start:]:
                step.is_optional = True
            gives_up = any(
                step.words[0] == "exit" and step.words[1:] != ("0",) for step in self._steps[start:]
            )
            status = status if gives_up else Status(suspects=fallback.suspects)
        return status

    def _pipeline(self, after: frozenset[Step]) -> Status:
        start = len(self._steps)
        is_negated = self._take("!")
        status = self._command(after)
        end = len(self._steps)
        while self._take("|", "|&"):
            self._command(after)
            filters, self._steps[end:] = self._steps[end:], []
            for step in self._steps[start:]:
                step.filters += [each.words for each in filters]
                step.shares_filters |= end - start > 1
                step.output_file = step.output_file or "".join(each.output_file for each in filters)
            ending = Status() if filters and filters[-1].words[0] in _NEVER_FAIL else _TELLS_NOTHING
            if filters and filters[-1].words[0] == "head" and self._pipefail:
                ending = _TELLS_NOTHING  # It kills the program whose output it stops reading.
            status = _both(status, ending) if self._pipefail else ending
        return _TELLS_NOTHING if is_negated else status

    def _command(self, after: frozenset[Step]) -> Status:
        while self._take("\n"):
            pass
        start = len(self._steps)
        opener = self._take(*_CLOSER) if self._depth < _MAX_DEPTH else ""
        status = self._compound(opener, after) if opener else None
        tokens = []
        while self._waiting and (self._waiting[-1].kind != "operator" or self._waiting[-1].text == "("):
            if status and self._waiting[-1].kind != "redirection":
                break
            tokens.append(self._waiting.pop())
        if status is None:
            status = self._simple([token for token in tokens if token.kind == "word"], after)
        for token in tokens:
            if token.kind == "redirection":
                _redirect(self._steps[start:], token)
        return status

    def _compound(self, opener: str, after: frozenset[Step]) -> Status:
        start, state = len(self._steps), (self._directory, self._pipefail, self._stops_at_error)
        self._depth += 1
        status = self._sequence(_CLOSER[opener], after)
        self._depth -= 1
        if opener == "(":
            self._directory, self._pipefail, self._stops_at_error = state
        if opener in ("(", "{"):
            return status
        for step in self._steps[start + 1 :]:
            step.is_optional = True
            step.rounds *= _rounds(self._steps[start].words) if _CLOSER[opener] == "done" else 1
        return _TELLS_NOTHING

    def _simple(self, tokens: list[Token], after: frozenset[Step]) -> Status:
        words = tuple(token.value for token in tokens)
        if not words:
            return Status()
        if self._depth < _MAX_DEPTH and _SHELL_WITH_SCRIPT.fullmatch(" ".join(words[-3:-1])):
            inner = _Parser(words[-1], self._directory, self._depth + 1).script(after)
            self._steps += inner.steps
            return inner.status
        if self._depth < _MAX_DEPTH and len(tokens) == 1 and (capture := _CAPTURE.fullmatch(tokens[0].text)):
            inner = _Parser(capture[2], self._directory, self._depth + 1).script(after)
            for each in inner.steps:
                each.output_file = each.output_file or f"${capture[1]}"  # The variable serves as a file does.
            self._steps += inner.steps
            return inner.status
        step = Step(words, " ".join(token.text for token in tokens), self._directory, after, self._previous)
        self._steps.append(step)
        self._follow(words)
        return Status(frozenset({step}), frozenset(() if words[0] in _NEVER_FAIL else {step}))

    def _follow(self, words: Words) -> None:
        """Takes note of the commands that change the shell itself."""
        if words[0] in ("cd", "pushd", "popd", "Set-Location"):
            goes_back = words[0] == "popd" or words[-1] == "-"
            target = joined(self._directory, words[-1] if words[1:] else "~")
            self._directory, self._directory_before = (
                self._directory_before if goes_back else target,
                self._directory,
            )
        elif words[0] == "set" and words[1:]:
            turns_on = words[1].startswith("-")
            self._pipefail = turns_on if "pipefail" in words else self._pipefail
            self._stops_at_error = turns_on if "e" in words[1] else self._stops_at_error


def _rounds(head: Words) -> int:
    """Three for `for n in 1 2 3`. A loop over anything else is taken to run more than once."""
    is_listed = head[1:2] == ("in",) and not re.search(r"[$`*{]", "".join(head))
    return len(head[2:]) if is_listed else 2


def _both(first: Status, second: Status) -> Status:
    return Status(first.vouches_for | second.vouches_for, first.suspects | second.suspects)


def _redirect(steps: list[Step], redirection: Token) -> None:
    sign = redirection.text
    for step in steps:
        if sign == "2>&" or sign.startswith(("&>", "*>")):
            step.errors = "merged"
        if "<" in sign or sign.endswith("&"):
            continue
        if sign.startswith("2"):
            step.errors = "hidden"
        else:
            step.output_file = redirection.value
