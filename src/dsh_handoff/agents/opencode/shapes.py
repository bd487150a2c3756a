"""The fields that we read from the JSON in OpenCode's rows."""

from typing import Any

from msgspec import Raw, Struct, field


class Cache(Struct):
    read: int = 0
    write: int = 0


class Tokens(Struct):
    input: int = 0
    output: int = 0
    reasoning: int = 0
    cache: Cache = field(default_factory=Cache)


class Times(Struct):
    end: float = 0  # In milliseconds.


class State(Struct):
    status: str = ""
    input: Any = None
    output: str = ""
    error: str = ""
    metadata: Any = None
    time: Times = field(default_factory=Times)


class Message(Struct):
    role: str
    agent: str = ""
    summary: Raw = Raw(b"false")  # True on a compaction's summary. A user's message has its diffs here.
    finish: str = ""
    error: Any = None
    path: Any = None

    @property
    def is_summary(self) -> bool:
        return bytes(self.summary) == b"true"


class Part(Struct):
    type: str
    text: str = ""
    synthetic: bool = False
    ignored: bool = False
    command: str = ""
    prompt: str = ""
    tool: str = ""
    call_id: str = field(default="", name="callID")
    state: State = field(default_factory=State)
    tokens: Tokens = field(default_factory=Tokens)
