"""Finding many strings in one pass over a text, with Hyperscan."""

from collections.abc import Sequence
from functools import partial

import hyperscan

from dsh_handoff.redaction.cache import cache_path, cached

# Hyperscan refuses very long strings, and its binding ends one at a NUL.
LONGEST_CUE = 256


class Finder:
    """Any number of threads may share one."""

    def __init__(self, cues: Sequence[bytes], *, ignore_case: bool = False, cache_as: str = "") -> None:
        """Takes at least one cue. None is empty, longer than `LONGEST_CUE`, or holds a NUL."""
        self._lengths = list(map(len, cues))
        build = partial(_compile, cues, ignore_case)
        self._database = cached(cache_path(cache_as, (cues, ignore_case)), build) if cache_as else build()

    def find(self, data: bytes) -> list[tuple[int, int]]:
        """The number and start of each cue in the data, overlapping ones too, in order of their ends."""
        found: list[tuple[int, int]] = []
        lengths = self._lengths
        self._database.scan(
            data,
            lambda number, _start, end, _flags, _context: found.append((number, end - lengths[number])),
            scratch=hyperscan.Scratch(self._database),
        )
        return found


def _compile(cues: Sequence[bytes], ignore_case: bool) -> hyperscan.Database:
    database = hyperscan.Database()
    flags = hyperscan.HS_FLAG_CASELESS if ignore_case else 0
    database.compile(expressions=cues, ids=list(range(len(cues))), flags=flags, literal=True)
    return database
