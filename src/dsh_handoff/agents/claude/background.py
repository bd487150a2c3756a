"""Commands that run in the background: how they end, and the calls through which their output is read."""

import re
from collections.abc import Iterator
from typing import Any

from dsh_handoff.agents.claude.delegates import element
from dsh_handoff.brief.checks.shell import only_step
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.events import CommandPrinted, Event, ToolCalled, ToolReturned

READING_TOOLS = ("TaskOutput", "BashOutput")
STOPPING_TOOLS = ("TaskStop", "KillShell", "KillBash")

_NOTIFIED_EXIT = lazy_pattern(r"exit code (\d{1,10})\)?\Z")
_OUTPUT_FILE = lazy_pattern(r"[/\\]tasks[/\\](\w+)\.output\b")
# A file that was read from its first line to "[exited with code 0]", which Claude Code adds.
_READ_WHOLE = lazy_pattern(r" *1[→\t].*\[exited with code \d+\][\s\d→]*", re.DOTALL)
_LINE_NUMBER = lazy_pattern(r"^ *\d+[→\t]", re.MULTILINE)


class Background:
    def __init__(self) -> None:
        self._calls: dict[str, str] = {}  # From a task's id to the call that started it.
        self._running: set[str] = set()

    def started(self, task: str, call_id: str) -> None:
        self._calls[task] = call_id
        self._running.add(task)

    def notified(self, notice: str) -> list[Event]:
        """The end of a command, or nothing if the notice is about something else."""
        summary = element(notice, "summary")
        exited = _NOTIFIED_EXIT.search(summary)
        if not summary:
            return []
        task = element(notice, "task-id")
        return self._ended(task, int(exited[1])) if exited else self._ended(task, None, summary)

    def polled(self, details: Any) -> Iterator[Event]:
        """`TaskOutput` gives all the output so far. `BashOutput`, which it replaced, gave what was new."""
        whole = calls.member(details, "task")
        task, state = calls.string(whole, "task_id") or calls.string(details, "shellId"), whole or details
        if task not in self._calls:
            return
        exit_code = calls.count(state, "exitCode")
        text = "\n".join(filter(None, (calls.string(state, key) for key in ("output", "stdout", "stderr"))))
        yield CommandPrinted(self._calls[task], text, continues=not whole, is_last=exit_code is not None)
        if exit_code is not None:
            yield from self._ended(task, exit_code)

    def stopped(self, arguments: calls.Arguments) -> list[Event]:
        return self._ended(calls.string(arguments, "task_id", "shell_id"), None, "[stopped by the agent]")

    def file_read(self, call: ToolCalled, text: str) -> Iterator[Event]:
        """What a call showed of a command's output, if it did nothing but read that command's file."""
        named = set(_OUTPUT_FILE.findall(call.command or "".join(call.reads))) if self._calls else set()
        if len(named) == 1 and (started := self._calls.get(named.pop())):
            if not call.command:
                yield CommandPrinted(
                    started, _LINE_NUMBER.sub("", text), is_last=bool(_READ_WHOLE.fullmatch(text))
                )
            elif only_step(call.command):
                yield CommandPrinted(started, text)

    def _ended(self, task: str, exit_code: int | None, text: str = "") -> list[Event]:
        if task not in self._running:
            return []
        self._running.remove(task)
        return [ToolReturned(self._calls[task], text, exit_code is None, exit_code)]
