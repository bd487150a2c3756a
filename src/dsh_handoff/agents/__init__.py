"""All that is particular to one agent: where its sessions are, how they read, how it starts.

`protocol.py` says what an agent provides, and `registry.py` lists the agents. Each has a folder. The other
modules here work on any of them.
"""
