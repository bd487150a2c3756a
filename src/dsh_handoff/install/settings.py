"""The plugin's settings in a profile's patch file."""

from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

from dsh_handoff.config import parse_config
from dsh_handoff.errors import BadInput
from dsh_handoff.sessions import calls

_ROW = "handoff"
_COMPUTED = object()


class _Constructor(SafeConstructor):
    """Only DSH can tell the value of a `!!js` expression."""


_Constructor.add_constructor("tag:yaml.org,2002:js", lambda *_: _COMPUTED)


def check_settings(patch_file: Path) -> None:
    """Raises `BadInput` with the cause."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Constructor
    try:
        rows = yaml.load(patch_file) if patch_file.exists() else None
    except YAMLError as error:
        # Its own message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        raise BadInput(f"It is not valid YAML{f', at line {mark.line + 1}' if mark else ''}.") from None
    for row in rows if isinstance(rows, list) else ():
        values = calls.member(row, "config")
        if calls.string(row, "id") == _ROW and _COMPUTED not in values.values():
            parse_config(values)
