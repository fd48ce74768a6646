"""The parse job's part in each stage."""
