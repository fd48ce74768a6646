"""The match job: what each stage does for pairs of texts, or texts that are grouped by label."""
