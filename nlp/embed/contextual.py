"""Embeddings that keep an encoder, and so can give a word's vector in its sentence."""

from baseliner.nlp.embed.model import Learner, Sample
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.encoders import Encoder
from baseliner.nlp.neural_settings import BiLm


def of_encoder(encoder: Encoder, sample: Sample) -> Vectors:
    """Out of context, a word's vector is that of the word alone, less the mean of all words."""
    matrix = encoder.texts(sample.text.words)
    return Vectors(sample.text.words, matrix - matrix.mean(axis=0), encoder=encoder)


class Elmo(Learner, BiLm):
    def fit(self, sample: Sample) -> Vectors:
        from baseliner.nlp.neural import elmo

        assert sample.tokens is not None
        return of_encoder(elmo.Elmo.fit(sample.tokens(), self, sample.seed), sample)
