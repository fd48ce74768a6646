"""Vectors that were trained elsewhere."""

from baseliner.nlp.embed.model import Learner, Sample
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.errors import InputError


class Pretrained(Learner):
    """Cut down to the corpus's vocabulary, so that every model chooses among the same words."""

    def fit(self, sample: Sample) -> Vectors:
        if sample.given is None:
            raise InputError("The model 'pretrained' needs vectors: give --set vectors_file=FILE.")
        matrix = sample.given.of(sample.text.words)
        if not (known := matrix.any(axis=1)).any():
            raise InputError("The vectors file has none of the corpus's words.")
        return Vectors(sample.text.words.filter(known), matrix[known])
