"""The fields that we read from Claude Code's records."""

from typing import Any

from msgspec import Raw, Struct, field

from dsh_handoff.sessions.records import decode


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
    stop_reason: str | None = None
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


class Progress(Struct):
    type: str = ""
    message: Raw = Raw(b'{"type":""}')  # A subagent's record.


class Node(Struct, rename="camel"):
    """A record's place in the tree."""

    type: str
    uuid: str = ""
    parent_uuid: str | None = None
    logical_parent_uuid: str | None = None  # A compaction starts a new root, and names its parent here.
    session_id: str = ""
    version: str = ""
    turn_position: Position | None = None
    is_meta: bool = False
    is_sidechain: bool = False
    explicit: bool = False  # Of a `last-prompt` record: the user chose where the conversation goes on.


class Record(Node, rename="camel"):
    """A field that is only compared takes any type, so that a change to it cannot cost the record."""

    subtype: Any = ""
    timestamp: Any = ""
    cwd: str = ""
    git_branch: str | None = None
    message: Raw = Raw(b"{}")
    attachment: Attachment = field(default_factory=Attachment)
    is_api_error_message: bool = False
    # Of a prompt.
    origin: Origin | None = None
    prompt_source: Any = ""
    turn_origin: Any = ""
    permission_mode: Any = ""
    is_compact_summary: bool = False
    plan_content: str = ""
    # Of a tool's result.
    tool_use_result: Raw = Raw(b"null")
    user_feedback: str = ""
    tool_denial_kind: Any = ""
    tool_call_ended: Any = ""
    permission_decision: Any = None
    # Of a change to the queue.
    operation: Any = ""
    content: Raw = Raw(b'""')
    reason: Any = ""
    # Of a call's progress.
    data: Raw = Raw(b"{}")
    parent_tool_use_id: str | None = field(default=None, name="parentToolUseID")
    # Of the session.
    custom_title: str = ""
    ai_title: str = ""
    pr_url: str = ""


def blocks_in(content: Raw) -> list[Block]:
    """The blocks of a field that holds text or a list of them."""
    return blocks(decode(b'{"content":%s}' % bytes(content), Message).content)


def blocks(content: str | list[Block] | dict[str, Any] | None) -> list[Block]:
    if isinstance(content, str):
        return [Block("text", content)]
    return content if isinstance(content, list) else []


def text_of(content: list[Block]) -> str:
    return "\n".join(block.text if block.type == "text" else f"[{block.type}]" for block in content)
