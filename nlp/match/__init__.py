"""Telling whether two texts mean the same."""
