"""The fields that we read from Copilot CLI's events. Each type of event has some of `Data`'s."""

from typing import Any

from msgspec import Raw, Struct


class Record(Struct, rename="camel"):
    type: str
    data: Raw = Raw(b"{}")
    timestamp: str = ""
    agent_id: str | None = None  # Set on a subagent's events.


class Place(Struct):
    cwd: str = ""
    branch: str | None = None


class Usage(Struct, rename="camel"):
    input_tokens: int = 0  # With the cached ones.
    cache_read_tokens: int = 0
    output_tokens: int = 0
    max_prompt_tokens: int = 0


class Output(Struct):
    content: str = ""
    kind: str = ""
    feedback: str | None = None


class Error(Struct):
    message: str = ""
    code: str | None = None


class FileEdit(Struct):
    path: str
    kind: str


class Data(Place, rename="camel"):
    content: str = ""
    source: str | None = None
    delivery: str | None = None
    is_autopilot_continuation: bool = False
    tool_requests: list[Raw] = []
    reasoning_text: str | None = None
    parent_tool_call_id: str | None = None
    context: Place | None = None
    usage: Usage | None = None
    success: bool = False
    summary_content: str | None = None
    tokens_removed: int | None = None
    summary: str = ""
    tool_call_id: str = ""
    tool_name: str = ""
    arguments: Any = None
    result: Output | None = None
    error: Error | str | None = None
    shell_execution: Any = None
    file_edits: list[FileEdit] = []
    is_user_requested: bool = False
    kind: Any = None
    response: Any = None
    actor: str = ""
    agent_description: str = ""
    execution_mode: str = "sync"
