"""The tag job: what each stage does for tagged sentences."""
