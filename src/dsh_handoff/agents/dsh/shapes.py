"""The fields that we read from DSH's events. All others are skipped without being built."""

from typing import Any

from msgspec import Raw, Struct, field


class Shape(Struct, rename="camel"):
    pass


class Envelope(Shape):
    type: str
    data: Raw = Raw(b"{}")
    time: float = 0
    surface_op: Any = "append"
    ignorable: bool = False


class Attachment(Shape):
    name: str = ""


class Block(Shape):
    type: str
    text: str = ""
    attachment: Attachment | None = None
    # Until v4, a tool's result is a block inside a user message.
    content: list["Block"] = field(default_factory=list)
    tool_call_id: str = ""
    is_error: bool = False


class Source(Shape):
    kind: str = ""
    plugin: str = ""  # Until v4, the kind is `plugin` and this names it.
    call_id: str = ""
    handoff_id: str = ""
    document: str = ""  # Set where a brief is a saved document that the user loaded.
    level: str = ""
    sender_session_id: str = ""
    sender_name: str = ""
    rpc_id: Any = None  # Set where a person sent it.
    sections: Any = None  # The named parts of a runtime context. Other kinds may use the name otherwise.


class Message(Shape):
    content: list[Block] = field(default_factory=list)
    source: Source = field(default_factory=Source)
    message: "Message | None" = None  # Early v0 has the fields in place; later formats wrap them.
    tool_call_id: str = ""
    is_error: bool = False


class Usage(Shape):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class Step(Shape):
    message: Message | None = None
    content: list[Block] = field(default_factory=list)
    usage: Usage | None = None


class Failure(Shape):
    code: str = ""


class Call(Shape):
    name: str
    call_id: str = ""
    sub_call_id: str = ""
    arguments: Any = None


class Result(Message):
    call_id: str = ""
    sub_call_id: str = ""
    error: Failure | None = None


class JobCall(Shape):
    call_id: str = ""


class Job(Shape):
    status: str = ""
    detail: str = ""
    tool_call: JobCall = field(default_factory=JobCall)


class Goal(Shape):
    objective: str
    phase: str = "active"


class GoalChange(Shape):
    goal: Goal | None = None


class Summary(Shape):
    summary: list[Block]
    shadowed_token_count: int = 0


class Splice(Shape):
    target: str
    start: int
    removed_count: int = 0
    inserted: list[Message] = field(default_factory=list)


class Route(Shape):
    context_window: int = 0


def text_of(blocks: list[Block]) -> str:
    """Attachments are named, since their bytes are kept outside the log."""
    return "\n".join(block.text if block.type == "text" else _placeholder(block) for block in blocks)


def _placeholder(block: Block) -> str:
    name = block.attachment.name if block.attachment else ""
    return f"[{block.type}: {name}]" if name else f"[{block.type}]"
