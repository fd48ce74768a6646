"""The pipeline's stages, their store and the report."""
