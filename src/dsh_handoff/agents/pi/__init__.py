"""pi, in session formats 1 to 3."""
