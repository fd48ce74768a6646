"""Splits, metrics and significance tests, for every job."""
