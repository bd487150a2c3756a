"""Outside data becomes typed data here, or an error that names the field."""

from typing import TypeVar

import msgspec

from dsh_handoff.errors import BadInput

T = TypeVar("T")


class Camel(msgspec.Struct, frozen=True, rename="camel"):
    """Data that crosses to or from JavaScript."""


def checked(values: object, shape: type[T], problem: str) -> T:
    try:
        return msgspec.convert(values, shape)
    except msgspec.ValidationError as error:
        raise BadInput(f"{problem}: {str(error).replace('`$.', '`')}.") from None
