"""Vectors that were trained elsewhere."""

from pydantic import Field

from baseliner.nlp.embed.contextual import of_encoder
from baseliner.nlp.embed.model import Learner, Sample
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.encoders import encoder_named
from baseliner.nlp.errors import InputError


class Pretrained(Learner):
    """Cut down to the corpus's vocabulary, so that every model chooses among the same words."""

    encoder: str | None = Field(default=None, min_length=1)

    def fit(self, sample: Sample) -> Vectors:
        if self.encoder:
            return of_encoder(encoder_named(self.encoder), sample)
        if sample.given is None:
            raise InputError("The model 'pretrained' needs an embedding to start from, or an encoder.")
        matrix = sample.given.of(sample.text.words)
        if not (known := matrix.any(axis=1)).any():
            raise InputError("The vectors file has none of the corpus's words.")
        return Vectors(sample.text.words.filter(known), matrix[known])
