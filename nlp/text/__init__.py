"""Text to integers: tokens, normalisation and n-gram counts."""
