"""Saving a session to a document that is committed with the code, and loading that document."""
