"""DeepSeek Harness sessions, live or stored, in formats v0 to v4."""

from dsh_handoff.agents.dsh.reader import DshReader, recognise

__all__ = ["DshReader", "recognise"]
