"""The verdicts of the checks in real sessions, against a truth that is read from each raw log.

The truth shares nothing with the product: it has its own pairing of calls and results, and its own few
patterns for the runners that these sessions use.
"""

import io
import json
import re
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import zstandard

from bench.table import Row
from dsh_handoff.agents.find import open_log
from dsh_handoff.brief.command_entries import command_entries
from dsh_handoff.brief.commands import CommandFold
from dsh_handoff.sessions import events as ev
from tests.sessions.samples import SHARED_LOGS

# A runner where a command begins, and not in a commit message or a search pattern.
RUNS_A_CHECK = re.compile(
    r"(?:^|&& |; |\n|-- )(?:env |time |timeout \d+ |\w+=\S+ )*"
    r"(?:go (?:test|vet|build)|golangci-lint run|bun test|(?:bunx |npx )(?:tsc|biome check)"
    r"|(?:mise|bun|npm) (?:--filter \S+ )?run (?:test|lint|build|typecheck|check))"
)
FAILURE = re.compile(
    r"--- FAIL|^FAIL\b|ERROR task failed|\b[1-9]\d* (?:fail$|issues:)|^\S+\.go:\d+:\d+: |error TS\d|\(fail\)"
    r"|exited with code [1-9]\d*$(?<!Process exited with code \d)",
    re.MULTILINE,
)
PASS = re.compile(r"^ok  \t|^PASS$|\b0 issues\.|^ 0 fail$", re.MULTILINE)
EXIT_CODE = re.compile(r"^(?:Exit code|Process exited with code) (\d+)$", re.MULTILINE)
PROCESS = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)


@dataclass
class LoggedRun:
    command: str
    output: str = ""
    exit_code: int | None = None

    @property
    def is_piped(self) -> bool:
        return bool(re.search(r"\| *(?:tail|head|grep|tee|rg)|\|\| |; ", self.command))

    @property
    def truth(self) -> str:
        is_alone = not self.is_piped and not re.search(r"\n|&&", re.sub(r"^cd \S+ && ", "", self.command))
        if FAILURE.search(self.output) or (self.exit_code and is_alone):
            return "failed"
        return "passed" if self.exit_code == 0 and (is_alone or PASS.search(self.output)) else ""


def logged_runs(path: Path) -> dict[str, LoggedRun]:
    runs: dict[str, LoggedRun] = {}
    by_process: dict[str, LoggedRun] = {}
    polls: dict[str, LoggedRun] = {}
    for line in io.TextIOWrapper(zstandard.open(path), "utf-8"):
        record = json.loads(line)
        content = (record.get("message") or {}).get("content")
        for block in content if isinstance(content, list) else [record.get("payload") or {}]:
            kind, call = block.get("type"), block.get("tool_use_id") or block.get("call_id")
            if kind == "tool_use" and block["name"] == "Bash":
                runs[block["id"]] = LoggedRun(block["input"].get("command", ""))
            elif kind == "tool_result" and call in runs:
                run = runs[call]
                run.output = str(block["content"])
                is_over = not block.get("is_error") and "running in background" not in run.output
                run.exit_code = (
                    int(found[1]) if (found := EXIT_CODE.match(run.output)) else 0 if is_over else None
                )
            elif kind == "function_call" and block["name"] == "exec_command":
                runs[call] = LoggedRun(json.loads(block["arguments"])["cmd"])
            elif kind == "function_call" and block["name"] == "write_stdin":
                polls[call] = by_process.get(str(json.loads(block["arguments"])["session_id"]), LoggedRun(""))
            elif kind == "function_call_output" and (run := runs.get(call) or polls.get(call)):
                header, _, output = block["output"].partition("\nOutput:\n")
                run.output += output
                run.exit_code = int(found[1]) if (found := EXIT_CODE.search(header)) else None
                if process := PROCESS.search(header):
                    by_process[process[1]] = run
    return {
        call: run
        for call, run in runs.items()
        if RUNS_A_CHECK.search(run.command.partition("<<")[0]) and run.truth
    }


def our_verdicts(events: list[ev.Event]) -> tuple[dict[str, str], str]:
    """One word for all the checks of each call, and the section of the brief at the end."""
    fold = CommandFold()
    verdicts = {}
    for event in events:
        add(fold, event)
        if isinstance(event, ev.ToolReturned):
            for command in (command for command in fold.commands() if command.ref == event.id):
                outcomes = {check.outcome for check in command.checks}
                verdicts[event.id] = (
                    "failed" if "failed" in outcomes else "passed" if outcomes == {"passed"} else "unknown"
                )
    return verdicts, "\n".join(entry.forms[-1][1] for entry in command_entries(fold.commands(), "en", None))


def add(fold: CommandFold, event: ev.Event) -> None:
    match event:
        case ev.UserSaid():
            fold.user_spoke()
        case ev.ToolCalled():
            fold.called(event, event.id)
        case ev.ToolReturned():
            fold.returned(event, event.id)
        case ev.CommandPrinted():
            fold.printed(event)


def run() -> Iterator[Row]:
    logs = sorted(path for agent in ("claude", "codex") for path in (SHARED_LOGS / "real").glob(f"{agent}-*"))
    if not logs:
        yield Row("Verdicts of checks", "not run: ../shared/logs/real is absent")
        return
    called: dict[str, Counter[str]] = {"failed": Counter(), "piped": Counter(), "passed": Counter()}
    sizes, reading, judging = [], 0.0, 0.0
    for path in logs:
        started = time.process_time()
        events = list(open_log(path).events())
        reading += time.process_time() - started
        fold, started = CommandFold(), time.process_time()
        for event in events:
            add(fold, event)
        judging += time.process_time() - started
        verdicts, section = our_verdicts(events)
        sizes.append(len(section.encode()))
        for call, logged in logged_runs(path).items():
            called[logged.truth][verdicts.get(call, "unknown")] += 1
            if logged.truth == "failed" and logged.exit_code == 0:
                called["piped"][verdicts.get(call, "unknown")] += 1

    def shown(counts: Counter[str]) -> str:
        return ", ".join(f"{counts[word]} {word}" for word in ("failed", "unknown", "passed"))

    for name, work in (("failed", "Failing runs of checks"), ("piped", "Those whose line ended with exit 0")):
        counts = called[name]
        yield Row(
            f"{work}: {counts.total()}", shown(counts), "0 passed", bool(counts) and not counts["passed"]
        )
    passes = called["passed"]
    yield Row(f"Passing runs of checks: {passes.total()}", shown(passes), "0 failed", not passes["failed"])
    median = statistics.median(sizes)
    yield Row(
        f"The commands' section of {len(logs)} briefs",
        f"median {median:.0f} bytes, largest {max(sizes)}",
        "median under 1,500",
        median < 1500,
    )
    yield Row("Judging every command", f"{judging / reading:.1f} times the time of reading the logs")
