"""What the plugin must know before the engine is up: tools, the command and the settings schema.

`python -m dsh_handoff.engine.surface > plugin/surface.json` writes it; a test fails when it is out of date.
"""

import json
from typing import Any

import msgspec

from dsh_handoff.config import Config
from dsh_handoff.engine.features import METHODS_BY_SERVICE
from dsh_handoff.engine.slash import SUBCOMMANDS
from dsh_handoff.engine.tools import TOOLS


def surface() -> str:
    tools = [
        {
            "name": t.name,
            "description": t.description,
            "parameters": _parameters(t.arguments),
            "returns": t.returns,
        }
        for t in TOOLS
    ]
    command = {
        "name": "handoff",
        # DSH translates only its own commands, and shows one text to pages of every language.
        "description": "Hand this session off, or show its pressure · 交接本会话，或查看压力",
        "input": {"hint": " | ".join(subcommand.usage for subcommand in SUBCOMMANDS)},
    }
    settings = _schema(Config)["properties"]
    return (
        json.dumps(
            {"tools": tools, "command": command, "settings": settings, "services": METHODS_BY_SERVICE},
            indent=2,
        )
        + "\n"
    )


def _schema(shape: type[Any]) -> dict[str, Any]:
    schema: dict[str, Any] = msgspec.json.schema(shape)["$defs"][shape.__name__]
    return schema


def _parameters(shape: type[Any]) -> dict[str, Any]:
    """Models send null for what they leave out. That is accepted, but not worth its bytes in the schema."""
    schema = _schema(shape)
    properties = {}
    for name, field in schema["properties"].items():
        not_null: dict[str, Any] = next(
            (option for option in field.pop("anyOf", []) if option.get("type") != "null"), {}
        )
        field.pop("default", None)
        properties[name] = {"type": "string"} | not_null | field
    required = {"required": schema["required"]} if schema["required"] else {}
    return {"type": "object", "properties": properties, **required}


if __name__ == "__main__":
    print(surface(), end="")
