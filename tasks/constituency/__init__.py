"""The constituency job's part in each stage."""
