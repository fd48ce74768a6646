"""Word vectors: counted, predicted or read from a file."""
