"""How free a Qwen Code session was. Its log does not name its mode, so this goes by the last signs of it.

Plan mode that was set with a flag or a key leaves no sign until a tool is blocked, or the model presents its
plan. But it edits nothing either, and a session counts as free only once it has edited unasked.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from dsh_handoff.agents.protocol import Asks, Restriction, told_to_ask
from dsh_handoff.agents.qwen.shapes import Record
from dsh_handoff.agents.qwen.tools import is_approval
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.records import DAMAGE, decode

_BLOCKED = ("Tool blocked by plan mode", "Plan mode is active")
_EDITORS = ("write_file", "edit")


def restriction(lines: Iterable[bytes], set_mode: str) -> Restriction:
    """`set_mode` is the one in the user's settings."""
    planning = edits_unasked = False
    may_run_anything = set_mode == "yolo"
    for line in lines:
        with suppress(*DAMAGE):
            if any(word in line for word in (b"lan_mode", b"lan mode", b"rawCommand", b"fileDiff")):
                planning = [planning, *_signs(decode(line, Record))][-1]
            if b'"qwen-code.tool_call"' in line:
                call = calls.member(decode(decode(line, Record).system_payload, object), "uiEvent")
                decision = calls.string(call, "decision")
                if decision and call.get("function_name") in _EDITORS:
                    edits_unasked = decision == "auto_accept"
                may_run_anything &= (
                    decision in ("", "auto_accept") or call.get("function_name") != "run_shell_command"
                )
        may_run_anything &= told_to_ask(line) == "never"
    asks: Asks = "always" if not edits_unasked else "never" if may_run_anything else "beyond_workspace"
    return Restriction(plan_mode=planning, asks=asks)


def mode_for(restriction: Restriction, set_mode: str) -> str:
    """The mode to start a successor in, or nothing for the one that is set. It is never wider than that."""
    if restriction.forbids_changes or set_mode == "plan":
        return "plan"
    if restriction.asks == "never":
        return ""
    return "default" if restriction.asks == "always" or set_mode == "default" else "auto-edit"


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
            elif output and answer.name in ("enter_plan_mode", *_EDITORS):
                yield answer.name == "enter_plan_mode"
