"""The report's frame and charts."""
