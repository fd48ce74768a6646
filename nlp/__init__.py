"""The algorithms, usable as a plain library."""
