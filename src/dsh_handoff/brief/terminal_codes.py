"""Removing the codes by which programs colour their output and move the cursor."""

from dsh_handoff.patterns import lazy_pattern

# Such as "\x1b[31m", a link ("\x1b]8;;URL\x07"), and "\x1b(B".
_CODES = lazy_pattern(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\]8;[^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)")


def without_terminal_codes(text: str) -> str:
    return _CODES.sub("", text)
