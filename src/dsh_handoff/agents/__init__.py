"""All that is particular to one agent: where its sessions are, how they read, how it starts."""
