"""Putting the plugin into a DSH profile and taking it out, with no Node or pnpm."""
