"""The lm job: what each stage does for plain sentences."""
