"""Regular expressions that are compiled when first used.

A log needs only some of our hundreds, and compiling them all takes longer than parsing it.
"""

import re
from typing import Any, AnyStr, cast


class _LazyPattern:
    def __init__(self, pattern: Any, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)  # So later uses cost what a compiled pattern's do.
        return found


def lazy_pattern(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Call its methods: `re`'s own functions do not take it, and it is not a match's `re`."""
    return cast(re.Pattern[AnyStr], _LazyPattern(pattern, flags))
