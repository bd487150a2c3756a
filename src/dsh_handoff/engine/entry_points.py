"""What a tool and a word of `/handoff` are, for the modules that define one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dsh_handoff.engine.operation_registry import OperationRegistry
from dsh_handoff.engine.services import Services
from dsh_handoff.phrase import Language, Phrase
from dsh_handoff.store.operations import OperationKind
from dsh_handoff.validation import Camel


class ToolCall(Camel, frozen=True):
    name: str
    session_id: str
    arguments: Any
    call: int
    more_calls_follow: bool


class ToolAnswer(Camel, frozen=True):
    value: object
    conclude_turn: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[Any]
    returns: dict[str, str]
    run: Callable[[Services, ToolCall, Any], ToolAnswer]


class CommandCall(Camel, frozen=True):
    session_id: str
    input: str
    id: str  # DSH's, by which the page finds the command's card.
    page_language: Language | None = None  # Of the page that last showed the session.


@dataclass(frozen=True)
class Invocation:
    services: Services
    session_id: str
    argument: str
    language: Language
    operations: OperationRegistry


@dataclass(frozen=True)
class Subcommand:
    usage: str  # Its word, then its argument if it takes one.
    purpose: Phrase
    run: Callable[[Invocation], str]
    operation: OperationKind | None = None  # For one that takes time, and so is shown and can be cancelled.
