"""N-gram language models: counted once, smoothed in several ways, stored in one form."""
