"""The topics job: what each stage does for topic models."""
