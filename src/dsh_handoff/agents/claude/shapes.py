"""The fields that we read from Claude Code's records."""

from typing import Any

from msgspec import Raw, Struct, field


class Block(Struct):
    type: str
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    input: Any = None
    tool_use_id: str = ""
    content: "str | list[Block] | dict[str, Any] | None" = None
    is_error: bool | None = None


class Usage(Struct):
    input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    output_tokens: int | None = None


class Message(Struct):
    content: str | list[Block] = ""
    id: str = ""
    model: str = ""
    usage: Usage | None = None


class Origin(Struct):
    kind: str = "human"


class Attachment(Struct, rename="camel"):
    type: str = ""
    prompt: Raw = Raw(b'""')
    command_mode: str = "prompt"
    origin: Origin | None = None
    is_meta: bool = False


class Position(Struct, rename="camel"):
    prompt_index: int = 0


class Record(Struct, rename="camel"):
    type: str
    uuid: str = ""
    parent_uuid: str | None = None
    cwd: str = ""
    message: Raw = Raw(b"{}")
    attachment: Attachment = field(default_factory=Attachment)
    origin: Origin | None = None
    turn_position: Position | None = None
    is_meta: bool = False
    is_sidechain: bool = False
    is_compact_summary: bool = False
    tool_use_result: Raw = Raw(b"null")
    user_feedback: str = ""
    custom_title: str = ""
    ai_title: str = ""


def blocks(content: str | list[Block] | dict[str, Any] | None) -> list[Block]:
    if isinstance(content, str):
        return [Block("text", content)]
    return content if isinstance(content, list) else []


def text_of(content: list[Block]) -> str:
    return "\n".join(block.text if block.type == "text" else f"[{block.type}]" for block in content)
