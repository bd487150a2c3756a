"""Where a remembered value is the secret, and where it is a name that happens to be spelled the same.

A generated value is the secret wherever it stands. One that a person chose may also be what they called
their project or one of its files, and a brief without those names is of no use.
"""

import string
from collections.abc import Iterable

from dsh_handoff.patterns import lazy_pattern
from dsh_handoff.redaction.randomness import is_chosen
from dsh_handoff.redaction.spans import encode
from dsh_handoff.redaction.values import PIECE, is_wordy

# Shorter values are removed only as whole words: `hunter2` goes, and a hash that holds `a1b2c3` stays.
_MATCHES_INSIDE_WORDS = 10
# Between two letters or digits, except after `%3D` or a flag such as `-p`.
_INSIDE_WORD = lazy_pattern(rb"(?<=[A-Za-z0-9])(?<!%[0-9A-F]{2})(?<!\s-[A-Za-z])[A-Za-z0-9]")
_NAME = lazy_pattern(rb"[\w.-]+")
_NAME_BYTES = (string.ascii_letters + string.digits + "_.-").encode()
_SLASHES = (b"/", b"\\")
# What is left of a path after one of its names: `/api.py`, `_test.go`, `.toml`.
_REST_OF_A_PATH = lazy_pattern(rb"[\w-]{0,60}+(?:/|\\++\w|\.[a-z][a-z0-9]{0,5}\b(?!@))")
# A path up to one of its names: `src/app/`, `./test_`. With one bare slash it may be `user/password`.
_START_OF_A_PATH = lazy_pattern(rb"(?:(?:\A|[\s\"'`=(~.])/|[/\\][\w.-]++[/\\])[\w.-]*\Z")
# Slashes that are no path's: `https://host/`, and sed's `s/old/`.
_START_OF_NO_PATH = lazy_pattern(rb"(?:://|(?<![\w./-])s/)\S*\Z")
_REACH = 200


class Names:
    """The names of a session's project and of its files."""

    def __init__(self) -> None:
        self._project = b""
        self._files: set[bytes] = set()

    def set_project(self, directory: str) -> None:
        self._project = encode(directory).lower()

    def add_paths(self, paths: Iterable[str]) -> None:
        self._files.update(_NAME.findall(encode("/".join(paths))))

    def is_the_secret(self, data: bytes, start: int, end: int) -> bool:
        """Whether the remembered value at this place is to be removed."""
        value = data[start:end]
        is_in_a_word = _INSIDE_WORD.match(data, start) or _INSIDE_WORD.match(data, end)
        if is_in_a_word and len(value) < _MATCHES_INSIDE_WORDS:
            return False
        if not (_NAME.fullmatch(value) and (is_wordy(value, numbers=True) or is_chosen(value))):
            return True
        if value.lower() in self._project:
            return False
        before, after = data[max(0, start - _REACH) : start], data[end : end + _REACH]
        if _START_OF_NO_PATH.search(before) or after.startswith(b"@"):
            return True
        return not (self._is_in_a_known_name(before, value, after) or _is_in_a_path(before, value, after))

    def _is_in_a_known_name(self, before: bytes, value: bytes, after: bytes) -> bool:
        head = before[len(before.rstrip(_NAME_BYTES)) :]
        tail = after[: len(after) - len(after.lstrip(_NAME_BYTES))].rstrip(b".")
        # On its own, a folder's name may as well be the password.
        is_more = head or tail or before.endswith(_SLASHES) or _REST_OF_A_PATH.match(after)
        return bool(is_more) and head + value + tail in self._files


def _is_in_a_path(before: bytes, value: bytes, after: bytes) -> bool:
    """Whether a word or two stands in what looks like a path, such as a file that only a listing shows."""
    is_plain = is_wordy(value) and len(PIECE.findall(value)) <= 2
    return is_plain and bool(_REST_OF_A_PATH.match(after) or _START_OF_A_PATH.search(before))
