"""Taking this machine's paths out of text that will be committed."""

import re
from collections.abc import Callable, Mapping
from pathlib import PurePath

# Not in the middle of another path or a URL, but after an option such as -I or an escaped line break.
_STARTS = r"(?:(?<![\w.~-])|(?<=\s-\w)|(?<=\\n))"
_ENDS = r"(?![\w-]|\.\w)"
_SLASH = r"(?:/|\\{1,2})"
# Without the closing slash this would also take a route such as /home/feed.
_ANY_HOME = rf"(?:/home|(?:[A-Za-z]:)?{_SLASH}Users){_SLASH}[^\s/\\]{{1,64}}(?={_SLASH})"


def renamer(names: Mapping[PurePath, str]) -> Callable[[str], str]:
    """Gives each folder its name, the deepest first, and any other user's home the name `~user`."""
    folders = sorted((folder for folder in names if folder.name), key=lambda folder: -len(folder.parts))
    spellings = [
        f"({_SLASH.join(map(re.escape, folder.as_posix().split('/')))}){_ENDS}" for folder in folders
    ]
    pattern = re.compile(f"{_STARTS}(?:{'|'.join([*spellings, _ANY_HOME])})", re.ASCII)

    def name(found: re.Match[str]) -> str:
        return names[folders[found.lastindex - 1]] if found.lastindex else "~user"

    return lambda text: pattern.sub(name, text)
