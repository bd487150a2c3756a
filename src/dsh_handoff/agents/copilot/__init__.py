"""GitHub Copilot CLI, in session format 1."""
