"""DeepSeek Harness sessions, live or stored, in formats v0 to v4."""
