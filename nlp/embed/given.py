"""The settings of a model that can start from word vectors."""

from typing import Any

from pydantic import Field

from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.options import Options


class WithVectors(Options):
    embedding: Any = Field(default=None, exclude=True)
    """In Python, what `baseliner.load` gives for a vector file or a model from the embed job."""
    dimensions: int = Field(default=100, ge=1, le=4096)
    """Where no vectors are given."""

    @property
    def given(self) -> Vectors | None:
        return None if self.embedding is None else self.embedding.vectors_
