"""Codex, from version 0.39 on."""
