"""Finding passages in transcripts, ranking them, and presenting them."""
