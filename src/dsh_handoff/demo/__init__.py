"""A scripted model and a client for DSH, with which the demo runs a real handoff."""
