"""The fields that we read from pi's entries."""

from typing import Any

from msgspec import Raw, Struct, field


class Block(Struct):
    type: str
    text: str = ""
    thinking: str = ""
    id: str = ""
    name: str = ""
    arguments: Any = None


class Usage(Struct, rename="camel"):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class Tool(Struct):
    name: str


class Message(Struct, rename="camel"):
    role: str = ""
    content: str | list[Block] = ""
    usage: Usage | None = None
    stop_reason: str = ""
    tool_call_id: str = ""
    is_error: bool = False
    details: Raw = Raw(b"null")
    custom_type: str = ""
    command: str = ""
    output: str = ""
    exclude_from_context: bool = False
    tools_added: list[Tool] = []
    tools_removed: list[Tool] = []


class Link(Struct, rename="camel"):
    """An entry's place in the tree."""

    type: str
    id: str = ""
    parent_id: str | None = None


class Entry(Link, rename="camel"):
    timestamp: str = ""
    message: Message = field(default_factory=Message)
    summary: str = ""
    custom_type: str = ""
    content: str | list[Block] = ""
    name: str | None = None
    data: Any = None


def text_of(content: str | list[Block]) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block.text if block.type == "text" else f"[{block.type}]" for block in content)
