"""Finding the path in an entry of the narrative's key files."""

import re

from dsh_handoff.patterns import lazy_pattern

# "`my docs/a.md` holds…", or "src/a.py: the parser".
_KEY_FILE = lazy_pattern(r"`([^`\n]+)`|([^\s:：,，、；;。#(（]+)(?=$|[:：,，、；;。#(（]|\s+[-–—(（])")
_FILE_NAME = lazy_pattern(r"(?!\w+://)[^*?{}<>$|()]*(?:/[^*?{}<>$|()]*|\.[A-Za-z]\w{0,5})")


def named_file(entry: str) -> str | None:
    """The path that an entry of the key files opens with, if it clearly is one."""
    found = _KEY_FILE.match(entry.strip())
    path = re.sub(r"(?::\d+(?:[-:]\d+)?|#.*|::.*)$", "", found[1] or found[2]) if found else ""
    return path if _FILE_NAME.fullmatch(path) and "..." not in path else None
