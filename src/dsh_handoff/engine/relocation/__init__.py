"""Copying or moving a session to another workspace."""
