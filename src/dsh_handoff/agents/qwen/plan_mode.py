"""Whether a Qwen Code session ended in plan mode. Its log does not say, so this goes by the last sign of it.

A session that was put into plan mode with a flag or a key leaves no sign until a tool is blocked, or the
model presents its plan.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from dsh_handoff.agents.qwen.shapes import Record
from dsh_handoff.agents.qwen.tools import is_approval
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.records import DAMAGE, decode

_BLOCKED = ("Tool blocked by plan mode", "Plan mode is active")


def ends_in_plan_mode(lines: Iterable[bytes]) -> bool:
    planning = False
    for line in lines:
        if any(word in line for word in (b"lan_mode", b"lan mode", b"rawCommand", b"fileDiff")):
            with suppress(*DAMAGE):
                planning = [planning, *_signs(decode(line, Record))][-1]
    return planning


def _signs(record: Record) -> Iterator[bool]:
    if record.subtype == "slash_command":
        command, _, argument = calls.string(decode(record.system_payload, object), "rawCommand").partition(
            " "
        )
        if command == "/plan":
            yield argument.strip() != "exit"
        elif command == "/approval-mode" and argument:
            yield argument.strip() == "plan"
    for part in record.message.parts:
        if part.function_call and part.function_call.name == "exit_plan_mode":
            yield True
        elif answer := part.function_response:
            output = calls.string(answer.response, "output")
            if answer.name == "exit_plan_mode":
                yield not (
                    is_approval(output) or "not in plan mode" in calls.string(answer.response, "error")
                )
            elif calls.string(answer.response, "error").startswith(_BLOCKED):
                yield True
            elif output and answer.name in ("enter_plan_mode", "write_file", "edit"):
                yield answer.name == "enter_plan_mode"
