"""Checking the settings form before DSH saves it."""

from msgspec.structs import fields

from dsh_handoff.config import Config, parse_config
from dsh_handoff.errors import BadInput
from dsh_handoff.validation import Camel


class Refusal(Camel, frozen=True):
    keys: tuple[str, ...]
    message: str


def refusal(values: object) -> Refusal | None:
    try:
        parse_config(values)
    except BadInput as error:
        keys = (field.encode_name for field in fields(Config))
        return Refusal(tuple(key for key in keys if f"`{key}`" in str(error)), str(error))
    return None
