"""What the scripted model can answer, and its form on the wire (Anthropic Messages, streamed)."""

import json
import sys
import threading
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Mapping[str, object]


def call(name: str, /, **arguments: object) -> Call:
    return Call(name, arguments)


def bash(command: str, **more: object) -> Call:
    shell = "pwsh" if sys.platform == "win32" else "bash"
    return call(shell, command=command, description="Run a command", **more)


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: Sequence[Call] = ()
    reasoning: str = ""
    input_tokens: int = 100
    output_tokens: int = 20
    cache_read_tokens: int = 0
    status: int = 200  # Any other is an HTTP error, with `text` as its message.
    stop_reason: str | None = None  # "max_tokens" is a reply that ran out of room.
    torn: bool = False  # The stream ends before its closing events.
    gate: threading.Event | None = None  # The reply is held until this is set.

    def body(self) -> bytes:
        if self.status != 200:
            return json.dumps(
                {"type": "error", "error": {"type": "api_error", "message": self.text}}
            ).encode()
        return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in self._events()).encode()

    def _events(self) -> Iterator[dict[str, Any]]:
        usage = {
            "input_tokens": self.input_tokens,
            "cache_read_input_tokens": self.cache_read_tokens,
            "output_tokens": 0,
        }
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "content": []}
        yield {"type": "message_start", "message": {**message, "model": "scripted", "usage": usage}}
        for index, (block, delta) in enumerate(self._blocks()):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        if not self.torn:
            ending = {"stop_reason": self.stop_reason or ("tool_use" if self.calls else "end_turn")}
            yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": self.output_tokens}}
            yield {"type": "message_stop"}

    def _blocks(self) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        if self.reasoning:
            yield {"type": "thinking", "thinking": ""}, {"type": "thinking_delta", "thinking": self.reasoning}
        if self.text:
            yield {"type": "text", "text": ""}, {"type": "text_delta", "text": self.text}
        for each in self.calls:
            block = {
                "type": "tool_use",
                "id": f"call_{uuid.uuid4().hex[:24]}",
                "name": each.name,
                "input": {},
            }
            yield block, {"type": "input_json_delta", "partial_json": json.dumps(each.arguments)}
