"""All that needs a live DSH."""
