"""The spell job: what each stage does for spelling correctors. Its text is counted as the lm job's is."""
