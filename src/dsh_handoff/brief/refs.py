"""Pointers into a chain: `a1b2c3#12` is a passage of one session, `a1b2c3#todos` a whole section."""

import hashlib
import secrets
from typing import NamedTuple

from dsh_handoff.patterns import lazy_pattern

TAG_CHARS = 6
_REF = lazy_pattern(r"([0-9a-f]{6}#[a-z_\d]+)(?:/([1-9]\d{0,8}))?")


class Ref(NamedTuple):
    passage: str
    page: int


def session_tag(session_id: str) -> str:
    return hashlib.sha256(session_id.encode()).hexdigest()[:TAG_CHARS]


def new_tag() -> str:
    return secrets.token_hex(TAG_CHARS // 2)


def parse_ref(text: str) -> Ref | None:
    """Forgives the brackets and quotes that a pointer gets copied with."""
    found = _REF.search(text.lower())
    return Ref(found[1], int(found[2] or 1)) if found else None


def pointer(ref: str) -> str:
    """The ref as it stands after an entry; nothing where the passage was not kept."""
    return f" (ref {ref})" if ref else ""
