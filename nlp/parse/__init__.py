"""Dependency parsing. Heads count words from 1, and 0 is the root."""
