"""The embed job: what each stage does for word vectors."""
