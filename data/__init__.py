"""What a corpus is: file readers, schemas and data checks."""
