"""Codex's rollout files, from version 0.39 on."""

from dsh_handoff.agents.codex.reader import CodexReader, recognise

__all__ = ["CodexReader", "recognise"]
