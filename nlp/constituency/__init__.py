"""Phrase-structure trees, probabilistic context-free grammars, and CKY."""
