"""Expected failures. Each entry point translates them once; anything else is a bug and surfaces."""

import errno

from dsh_handoff.phrase import Phrase

_SYSTEM_CAUSES_IN_CHINESE = {
    errno.EACCES: "没有权限",
    errno.EPERM: "没有权限",
    errno.ENOENT: "文件或目录不存在",
    errno.ENOSPC: "磁盘空间不足",
    errno.ENOTDIR: "路径中有一段不是目录",
    errno.EROFS: "文件系统只读",
}


class HandoffError(Exception):
    """A failure that the user can act on. Its message names the cause and never quotes session text.

    What a user of DSH can meet is raised in both languages: `HandoffError("English", "中文")`, or
    `HandoffError(*phrase)`. `str(error)` is the English.
    """

    def __init__(self, en: str = "", zh: str | None = None) -> None:
        super().__init__(en)
        self.phrase = Phrase(en, zh or en)


class BadInput(HandoffError):
    """An argument, a setting or a file was refused, and nothing was changed."""


def phrase_of(error: HandoffError | OSError) -> Phrase:
    """Returns the cause of a failure as a sentence, in both languages."""
    if isinstance(error, HandoffError):
        return error.phrase
    cause = error.strerror or str(error)
    return Phrase(f"{cause}.", f"{_SYSTEM_CAUSES_IN_CHINESE.get(error.errno or 0, cause)}。")
