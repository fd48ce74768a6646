"""The search job: what each stage does for an index of documents."""
