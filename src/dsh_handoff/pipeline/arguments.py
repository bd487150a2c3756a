"""The arguments of a handoff, as a model gives them."""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from dsh_handoff.brief.narrative import Narrative
from dsh_handoff.errors import BadInput
from dsh_handoff.validation import checked

# Several times what a model can write in one reply.
MAX_ARGUMENT_BYTES = 2**20
T = TypeVar("T")


class NarrativeArguments(Struct, frozen=True, kw_only=True, rename="camel", forbid_unknown_fields=True):
    summary: Annotated[str, Meta(description="Where the work stands. Self-contained.")]
    next_prompt: Annotated[str, Meta(description="What the new session should do first.")]
    goal: str | None = None
    reason: Annotated[str | None, Meta(description="Why hand off now.")] = None
    completed: tuple[str, ...] | None = None
    remaining: tuple[str, ...] | None = None
    decisions: Annotated[tuple[str, ...] | None, Meta(description="With reasons; dead ends too.")] = None
    files: Annotated[tuple[str, ...] | None, Meta(description="Key files, as `path: why`.")] = None
    verification: Annotated[tuple[str, ...] | None, Meta(description="Commands run, with results.")] = None

    def __post_init__(self) -> None:
        for name, text in (("summary", self.summary), ("nextPrompt", self.next_prompt)):
            if not text.strip():
                raise ValueError(f"`{name}` is empty")

    def narrative(self) -> Narrative:
        given = {name: getattr(self, name) for name in NarrativeArguments.__struct_fields__}
        return Narrative(**{name: value for name, value in given.items() if value})


class HandoffArguments(NarrativeArguments, frozen=True, kw_only=True):
    agent_preset: Annotated[str | None, Meta(description="Only if the user asked for another preset.")] = None
    force_new: Annotated[bool | None, Meta(description="Make a new session though one exists.")] = None


def parse_arguments(values: object, shape: type[T]) -> T:
    if len(msgspec.json.encode(values)) > MAX_ARGUMENT_BYTES:
        raise BadInput(f"The arguments are larger than {MAX_ARGUMENT_BYTES >> 20} MB. Shorten them.")
    return checked(values, shape, "Nothing was done. Wrong arguments")
