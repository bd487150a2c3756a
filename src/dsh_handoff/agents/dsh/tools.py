"""What DSH's own tools did, read from their arguments and the text of their results."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from dsh_handoff.agents.dsh.shapes import Job
from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.events import (
    Answered,
    Asked,
    CommandPrinted,
    Event,
    FileChange,
    PlanSet,
    SubagentReported,
    ToolCalled,
    ToolReturned,
)
from dsh_handoff.sessions.records import decode_or_none

_SHELLS = ("bash", "pwsh")
_DELEGATES = ("subagent", "subagent_fork")
_TAIL = 2000  # Holds every status marker, and a spill notice with a long path.
_SPILL_NOTICE = lazy_pattern(r"\(.* Full formatted result stored at: .*\)")
_SHELL_RESET = lazy_pattern(r"The persistent \w+ shell was reset;")
_EXITED = lazy_pattern(
    r"\[(?:exit code:|Command finished with exit code|shell exited: code) (-?\d{1,10})\]\Z"
)
_CUT_SHORT = lazy_pattern(
    r"^\[(?:timed out after \d+ms|stopped: .*|(?:shell )?killed by signal: \w+|shell exited"
    r"|Command timed out or OOM)\](?:\n\[.*\])?\Z",
    re.MULTILINE,
)
_BACKGROUND = lazy_pattern(
    r"\Astarted background job (\S+)\Z|^\[still running after \d+ms; moved to background job (\S+)\]\n.*\Z",
    re.MULTILINE,
)
_JOB_EXIT = lazy_pattern(r"exit code: (-?\d{1,10})")
_JOB_STATUS = lazy_pattern(r"\[status: (\w+)")
_SPILL = lazy_pattern(r" result stored at: (.{1,1024}?)\. Use read with|; full output: ([^\]\n]{1,2048})\]")
_PATCHED = lazy_pattern(r"^[AMDR] (.+)$", re.MULTILINE)
_PLAN_FEEDBACK = "The user chose to keep planning"


class _Open(NamedTuple):
    name: str
    changes: tuple[FileChange, ...]
    plan: str
    cwd: str | None
    arguments: calls.Arguments
    refused: bool = False


class Tools:
    """Pairs each call with its result, whether the model made it directly or inside `run_code`."""

    def __init__(self, root: str | None) -> None:
        self._root = root
        self._open: dict[str, _Open] = {}
        self._background: set[str] = set()
        self._job_calls: dict[str, str] = {}  # From a job's id to the call that started it.
        self._settled_early: dict[str, Job] = {}
        self._approved_plan = ""

    def called(self, call_id: str, name: str, raw_arguments: Any, cwd: str | None) -> Iterator[Event]:
        arguments = calls.parse_arguments(raw_arguments)
        changes = _intended_changes(name, arguments, cwd)
        plan = calls.string(arguments, "plan") if name == "exit_plan_mode" else ""
        self._open[call_id] = _Open(name, changes, plan, cwd, arguments)
        command = calls.string(arguments, "command") if name in _SHELLS else ""
        directory = calls.resolve(calls.string(arguments, "workdir"), cwd) if command else ""
        yield ToolCalled(
            call_id,
            calls.script_name(name, calls.string(arguments, "code")) if name == "run_code" else name,
            calls.readable(arguments),
            command=calls.run_in(command, directory, self._root) or None,
            targets=calls.paths(changes),
            reads=_reads(name, arguments, cwd),
        )
        if name == "ask_user_question":
            for question in calls.items(arguments, "questions"):
                yield Asked(f"{call_id}/{calls.string(question, 'id')}", calls.question_text(question))
        if plan:
            yield PlanSet(plan)
            yield Asked(call_id, calls.PLAN_QUESTION, "approval")

    def refused(self, call_id: str) -> None:
        if call := self._open.get(call_id):
            self._open[call_id] = call._replace(refused=True)

    def dismissed(self, call_id: str) -> Iterator[Event]:
        """Closes the questions of a call that the user would not answer."""
        call = self._open.get(call_id)
        for question in calls.items(call and call.arguments, "questions"):
            yield Answered(f"{call_id}/{calls.string(question, 'id')}", "")

    def returned(self, call_id: str, text: str, failed: bool) -> Iterator[Event]:
        call = self._open.pop(call_id, None)
        job = self._settled_early.pop(call_id, None)
        result = ToolReturned(call_id, text, failed, spills=_spills(text))
        if call is None:
            yield result
        elif call.refused and failed:
            yield replace(result, refused=True, unchanged=calls.paths(call.changes))
        elif call.name in _DELEGATES and not (failed or result.spills or text.startswith("started ")):
            yield replace(result, text="")
            yield SubagentReported(calls.string(call.arguments, "description"), text)
        elif call.name in _SHELLS and not failed:
            yield from self._command_ended(result, job)
        elif call.changes:
            yield _with_changes(result, call)
        else:
            yield result
            if call.name == "ask_user_question" and not failed:
                yield from answers(call_id, text)
            if call.name == "job_output" and not failed:
                yield from self._job_read(calls.string(call.arguments, "job_id"), text)
            if call.plan:
                yield from self._plan_reviewed(result, call.plan)

    def job_settled(self, job: Job) -> Iterator[Event]:
        call_id = job.tool_call.call_id
        if call_id in self._background:
            self._background.remove(call_id)
            yield _job_result(job)
        elif call_id in self._open:
            self._settled_early[call_id] = job

    def _job_read(self, job_id: str, text: str) -> Iterator[Event]:
        """What is new of a job's output, which ends in a line such as "[status: running]"."""
        printed, _, last_line = text.rpartition("\n")
        if (status := _JOB_STATUS.match(last_line)) and job_id in self._job_calls:
            printed = printed.removeprefix("(no new output)")
            yield CommandPrinted(
                self._job_calls[job_id], printed, continues=True, is_last=status[1] == "completed"
            )

    def _command_ended(self, result: ToolReturned, job: Job | None) -> Iterator[Event]:
        tail = _markers(result.text)
        if moved := _BACKGROUND.search(tail):
            self._job_calls[moved[1] or moved[2]] = result.id
            yield replace(result, running=True)
            if job:
                yield _job_result(job)
            else:
                self._background.add(result.id)
        elif job:
            # The job's record is the host's own, whereas a command can print a marker.
            ended = _job_result(job)
            yield replace(result, exit_code=ended.exit_code, failed=ended.failed)
        elif _CUT_SHORT.search(tail):
            yield replace(result, failed=True)
        else:
            exited = _EXITED.search(tail)
            yield replace(result, exit_code=int(exited[1]) if exited else 0)

    def _plan_reviewed(self, result: ToolReturned, plan: str) -> Iterator[Event]:
        if not result.failed and result.text.startswith("Plan approved"):
            self._approved_plan = plan
            yield Answered(result.id, "")
        elif not result.failed or _PLAN_FEEDBACK in result.text:  # Dismissed, or sent back.
            yield PlanSet(self._approved_plan)
            yield Answered(result.id, result.text.partition("; their feedback: ")[2])


def answers(call_id: str, text: str) -> Iterator[Answered]:
    """A timed question that is still pending has no `answers`, and stays open."""
    for answer in calls.items(decode_or_none(text, dict[str, Any]), "answers"):
        words = [*calls.items(answer, "selected"), calls.string(answer, "custom")]
        yield Answered(f"{call_id}/{calls.string(answer, 'id')}", "; ".join(str(w) for w in words if w))


def _intended_changes(name: str, arguments: calls.Arguments, cwd: str | None) -> tuple[FileChange, ...]:
    if name == "apply_patch":
        return calls.patch_changes(calls.string(arguments, "input", "patch"), cwd)
    operation = calls.string(arguments, "command") if name == "str_replace_editor" else ""
    writes = name in ("write", "edit") or operation in ("create", "str_replace", "insert")
    if writes and (path := calls.string(arguments, "file_path", "path")):
        return (FileChange(calls.resolve(path, cwd), "created" if operation == "create" else "edited"),)
    return ()


def _reads(name: str, arguments: calls.Arguments, cwd: str | None) -> tuple[str, ...]:
    views = name == "str_replace_editor" and arguments.get("command") == "view"
    path = calls.string(arguments, "file_path", "path") if views or name in ("read", "read_image") else ""
    return (calls.resolve(path, cwd),) if path else ()


def _with_changes(result: ToolReturned, call: _Open) -> ToolReturned:
    changed = () if result.failed else call.changes
    if call.name == "apply_patch" and "Patch stopped after" in result.text[:100]:
        listed = _PATCHED.findall(result.text.partition("\nFailed:")[0])
        done = {calls.resolve(path, call.cwd) for line in listed for path in line.split(" -> ")}
        changed = tuple(change for change in call.changes if change.path in done)
    unchanged = calls.paths(sorted(set(call.changes) - set(changed), key=lambda change: change.path))
    if call.name == "write" and "\nCreated file\n" in result.text:
        changed = tuple(FileChange(change.path, "created") for change in changed)
    return replace(result, changed=changed, unchanged=unchanged)


def _markers(text: str) -> str:
    """The last two lines, once the notices that DSH puts after a command's status are taken off."""
    lines = text[-_TAIL:].rsplit("\n", 5)
    if _SPILL_NOTICE.fullmatch(lines[-1]):
        lines = lines[:-2]  # With the blank line before it.
    if lines and _SHELL_RESET.match(lines[-1]):
        lines.pop()
    return "\n".join(lines[-2:])


def _job_result(job: Job) -> ToolReturned:
    exited = _JOB_EXIT.match(job.detail) if job.status == "completed" else None
    text = "" if exited else f"[background job {job.status}: {job.detail}]"  # `job_output` has its output.
    return ToolReturned(job.tool_call.call_id, text, not exited, int(exited[1]) if exited else None)


def _spills(text: str) -> tuple[str, ...]:
    if " result stored at: " not in text and "; full output: " not in text:
        return ()
    found = (path for whole, streams in _SPILL.findall(text) for path in (whole, *streams.split(", ")))
    return tuple(dict.fromkeys(path for path in found if path and path != "(unavailable)"))
