"""What every entry point shares: from events to a stored brief."""
