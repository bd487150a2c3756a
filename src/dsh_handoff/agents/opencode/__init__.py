"""OpenCode, which keeps all its sessions in one SQLite database."""
