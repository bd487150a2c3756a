"""The questions that Codex asks through a tool, and the three ways in which it logs their answers."""

from collections.abc import Iterator
from typing import Any

from dsh_handoff.agents.codex.prompts import element
from dsh_handoff.sessions import calls
from dsh_handoff.sessions.events import Answered, Asked, Event
from dsh_handoff.sessions.records import decode_or_none

TOOLS = ("request_user_input", "request_user_input_async")
_NOTE = "user_note: "  # Opens what was typed beside a choice.


class Questions:
    def __init__(self) -> None:
        self._ids: dict[str, list[str]] = {}  # By the call that asked them.
        self._verified: dict[str, list[Any]] = {}

    def asked(self, call_id: str, arguments: calls.Arguments) -> Iterator[Event]:
        ids = self._ids[call_id] = []
        for index, question in enumerate(calls.items(arguments, "questions")):
            ids.append(f"{call_id}/{calls.string(question, 'id') or index}")
            yield Asked(ids[-1], calls.question_text(question))

    def verified(self, record: dict[str, Any]) -> None:
        """Notes Codex's own copy of the answers. It may be shortened, so the call's result comes first."""
        self._verified[calls.string(record, "call_id")] = calls.items(record, "questions")

    def returned(self, call_id: str, output: str) -> Iterator[Event]:
        """Closes the call's questions, answered or dismissed, unless it only put them on the screen."""
        result = decode_or_none(output, dict) or {}
        if result.get("accepted"):
            return
        answers = {f"{call_id}/{key}": answer for key, answer in calls.member(result, "answers").items()}
        if answers:
            self._verified.pop(call_id, None)
        for question in dict.fromkeys([*self._ids.pop(call_id, ()), *answers]):
            parts = calls.items(answers.get(question), "answers")
            yield Answered(question, "; ".join(str(part).removeprefix(_NOTE) for part in parts))

    def unreturned(self) -> Iterator[Event]:
        """The answers that no result repeated."""
        verified, self._verified = self._verified, {}
        for call_id, rows in verified.items():
            yield from (Answered(question, "") for question in self._ids.pop(call_id, ()))
            for row in rows:
                yield Asked(call_id, calls.string(row, "question").partition("\n")[0])
                yield Answered(call_id, calls.string(row, "answer").replace(f"\n{_NOTE}", "; "))

    def replied(self, message: str) -> Iterator[Event]:
        """The answers in a `<send_user_message_question_reply>`, if the message is one."""
        tag = "send_user_message_question_reply"
        rows = (
            decode_or_none(element(message, tag), object) if message.lstrip().startswith(f"<{tag}>") else ()
        )
        for row in [rows] if isinstance(rows, dict) else rows if isinstance(rows, list) else ():
            question = "reply"
            match decode_or_none(calls.string(row, "questionItemId"), list):
                case [_, str(call_id), int(index)] if 0 <= index < len(self._ids.get(call_id, ())):
                    question = self._ids[call_id][index]
            # Asked again, since any message in between has closed it.
            yield Asked(question, calls.string(row, "question"))
            yield Answered(question, calls.string(row, "answer"))
