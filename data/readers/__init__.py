"""Files to tables of text cells."""
