"""The translate job: what each stage does for a dictionary and two sets of vectors."""
