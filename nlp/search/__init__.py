"""Nearest neighbours by cosine, exact and hashed, of vectors and of documents."""
