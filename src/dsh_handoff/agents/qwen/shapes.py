"""The fields that we read from Qwen Code's records."""

from typing import Any

from msgspec import Raw, Struct, field


class FunctionCall(Struct):
    id: str = ""
    name: str = ""
    args: Any = None


class FunctionResponse(Struct):
    id: str = ""
    name: str = ""
    response: dict[str, Any] = {}


class Part(Struct, rename="camel"):
    text: str | None = None
    thought: bool = False
    function_call: FunctionCall | None = None
    function_response: FunctionResponse | None = None


class Message(Struct):
    parts: list[Part] = []


class Usage(Struct, rename="camel"):
    prompt_token_count: int = 0  # With the cached ones.
    cached_content_token_count: int = 0
    candidates_token_count: int = 0


class Outcome(Struct, rename="camel"):
    status: str = ""
    result_display: Any = None


class Link(Struct, rename="camel"):
    """A record's place in the session."""

    type: str
    subtype: str = ""
    uuid: str = ""
    parent_uuid: str | None = None


class Record(Link, rename="camel"):
    provenance: str = "real_user"  # Older versions have none.
    timestamp: str = ""
    cwd: str = ""
    git_branch: str | None = None
    message: Message = field(default_factory=Message)
    usage_metadata: Usage | None = None
    context_window_size: int = 0
    tool_call_result: Outcome = field(default_factory=Outcome)
    system_payload: Raw = Raw(b"null")
