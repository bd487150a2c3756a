"""Claude Code's session logs, versions 1.0 to 2.1."""

from dsh_handoff.agents.claude.reader import ClaudeReader, recognise

__all__ = ["ClaudeReader", "recognise"]
