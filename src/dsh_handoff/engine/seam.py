"""How the engine's calls to the host are declared.

A method marked `@operation` has no body: its signature is the operation's one declaration. Here it becomes
the call, which mypy checks. `engine/seam_types.py` writes it out as TypeScript, which `tsc` holds the
plugin to. Names cross in camel case.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

T = TypeVar("T")
P = ParamSpec("P")
Self = TypeVar("Self", bound="Operations")

DECLARED: dict[str, Callable[..., object]] = {}


class Connection(Protocol):
    def call(self, method: str, shape: type[T], /, **params: object) -> T: ...


class Operations:
    """A group of the host's operations."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection


def operation(declaration: Callable[Concatenate[Self, P], T]) -> Callable[Concatenate[Self, P], T]:
    name, signature = wire_name(declaration.__name__), inspect.signature(declaration)
    assert name not in DECLARED, f"{name} is declared twice"
    DECLARED[name] = declaration
    # Whatever the host returns from an operation with no result is ignored.
    shape = object if signature.return_annotation is None else signature.return_annotation

    @functools.wraps(declaration)
    def call(self: Self, /, *arguments: P.args, **options: P.kwargs) -> T:
        bound = signature.bind(self, *arguments, **options)
        bound.apply_defaults()
        params = {wire_name(key): value for key, value in bound.arguments.items() if key != "self"}
        return cast(T, self.connection.call(name, cast(Any, shape), **params))

    return call


def wire_name(name: str) -> str:
    """The name as JavaScript spells it: `_take_queued` is `takeQueued`."""
    first, *others = name.lstrip("_").split("_")
    return first + "".join(word.capitalize() for word in others)
