"""The exact values of the secrets in an environment and in DSH's home. No pattern is needed for these."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.names import Holds, holds
from dsh_handoff.redaction.spans import encode
from dsh_handoff.redaction.values import is_random

# `postgres://app:PASSWORD@db` and `Server=db;Password=PASSWORD;`
_EMBEDDED_PASSWORD = lazy_pattern(r"://[^\s/:@]*:([^\s/]+)@|(?i:\b(?:password|pwd)=)([^\s;&]+)")
# `~/keys/ci.pem`, `C:\keys` or `https://example.org/token`
_LOCATION = lazy_pattern(r"(?:~|\.{0,2})/[\w.@ -]+(?:/[\w.@ -]*)*|[A-Za-z]:[\\/].*|\w+://.*")
_SETTING = lazy_pattern(r"true|false|yes|no|on|off|none|null|enabled|disabled|required|\d{0,5}", re.I)
# Names that a shell or a desktop sets, and that only look like those of secrets.
_SYSTEM = lazy_pattern(r"PWD|OLDPWD|.*SESSION(?:_ID)?|.*_SIGNATURE|STARSHIP_SESSION_KEY|GIT_CONFIG_KEY_\d+")
# `export NAME="value"`, or `NAME=value # remark`
_DOTENV_ENTRY = lazy_pattern(
    r"""^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:(["'`])(.*?)\2|([^\r\n#]*))""", re.M | re.S
)
_YAML_LINE_VALUE = lazy_pattern(r""":[ \t]+["']?([^\s"']+)""")


def known_secrets(environ: Mapping[str, str], dsh_home: Path) -> list[str]:
    """Secrets among the variables, in DSH's `.credentials.yaml` and in the `.env` beside it."""
    values = [secret for name, value in environ.items() for secret in _secrets_of(name, value)]
    values += _read(dsh_home / ".credentials.yaml", _stored_credentials)
    values += _read(dsh_home / ".env", _dotenv_secrets)
    return list(dict.fromkeys(values))


@lru_cache(maxsize=2048)
def _secrets_of(name: str, value: str) -> tuple[str, ...]:
    embedded = tuple(match[1] or match[2] for match in _EMBEDDED_PASSWORD.finditer(value))
    meaning = holds(encode(name))
    if meaning is None or _SYSTEM.fullmatch(name) or _SETTING.fullmatch(value):
        return embedded
    # A base64 secret can start with a slash.
    if _LOCATION.fullmatch(value) and not (value[0] == "/" and "." not in value and _is_generated(value)):
        return embedded
    if meaning is Holds.MAYBE and not name.upper().endswith("_KEY") and not _is_generated(value):
        return embedded
    return (value, *embedded)


def _is_generated(value: str) -> bool:
    return is_random(encode(value), 16)


def _read(path: Path, parse: Callable[[str], tuple[str, ...]]) -> tuple[str, ...]:
    try:
        return parse(path.read_text("utf-8-sig", "replace"))
    except OSError:
        return ()  # Missing, or as closed to the session as it is to us.


@lru_cache(maxsize=4)
def _dotenv_secrets(text: str) -> tuple[str, ...]:
    entries = ((name, quoted or bare.strip()) for name, _, quoted, bare in _DOTENV_ENTRY.findall(text))
    return tuple(secret for name, value in entries for secret in _secrets_of(name, value))


@lru_cache(maxsize=4)
def _stored_credentials(text: str) -> tuple[str, ...]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        # The base loader keeps every scalar as it is spelled, so a numeric key keeps its leading zeros.
        return tuple(_credentials_in(YAML(typ="base").load(text), "", ""))
    except (YAMLError, RecursionError):
        # A file in the middle of an edit still holds live keys.
        return tuple(value for value in _YAML_LINE_VALUE.findall(text) if _is_generated(value))


def _credentials_in(node: object, parent: str, name: str) -> Iterator[str]:
    """Every value under `refs` is a secret; a record also holds its kind, regions and addresses."""
    if isinstance(node, dict):
        for key, child in node.items():
            yield from _credentials_in(child, name, str(key))
    elif isinstance(node, list):
        for child in node:
            yield from _credentials_in(child, parent, name)
    elif isinstance(node, str):
        if parent == "refs" or name in ("key", "access", "refresh"):
            yield node
        else:
            yield from _secrets_of(name, node)
