"""Logistic regression on the mean of a text's word vectors."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field

from baseliner.nlp.classify.logreg import LogisticRegression
from baseliner.nlp.classify.model import Learner, Linear, SequenceModel, linear_scores
from baseliner.nlp.classify.regularised import Design
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.weighting import Weighting
from baseliner.nlp.embed import model as embed
from baseliner.nlp.embed.given import WithVectors
from baseliner.nlp.embed.text import Cutoff, Text
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.embed.word2vec import Skipgram
from baseliner.nlp.kernel import Array
from baseliner.nlp.search.points import unit_rows
from baseliner.nlp.sparse import Rows
from baseliner.nlp.text.tokens import Tokens


class _OnFeatures(LogisticRegression):
    features: Any

    def design(self, sample: Sample, rows: Array) -> Design:
        own = self.features[np.searchsorted(sample.rows, rows)]
        mean = own.mean(axis=0, dtype=np.float64)
        scale = 1 / np.sqrt(own.var(axis=0, dtype=np.float64).sum() + 1e-12)

        def undone(weights: Array, bias: Array) -> tuple[Array, Array]:
            return weights * np.float32(scale), (bias - scale * np.einsum("i,ik->k", mean, weights)).astype(
                np.float32
            )

        return Design(
            Weighting("counts", np.ones(len(mean), np.float32)),
            Rows.of_dense((own - mean) * scale),
            len(mean),
            undone,
        )


def regress(sample: Sample, features: Array, c: float | None) -> Linear:
    """Logistic regression on dense `features`, a row for each of the sample's rows."""
    model = _OnFeatures(features=features, c=c).learn(sample)
    assert isinstance(model, Linear)
    return model


@dataclass(frozen=True)
class OverVectors(SequenceModel):
    """A linear layer on one vector for each text."""

    weights: Array
    bias: Array

    def of_vectors(self, vectors: Array) -> Array:
        return linear_scores(Rows.of_dense(unit_rows(vectors)), self.weights, self.bias, len(self.classes))

    def arrays(self) -> dict[str, Any]:
        return {"weights": self.weights, "bias": self.bias}

    @staticmethod
    def layer(classes: Array, arrays: dict[str, Any], width: int) -> tuple[Array, Array, Array]:
        bias = arrays["bias"].reshape(len(classes) - (len(classes) == 2))
        return classes, arrays["weights"].reshape(width, len(bias)), bias


@dataclass(frozen=True)
class MeanVectors(OverVectors):
    vectors: Vectors

    def margins(self, tokens: Tokens) -> Array:
        return self.of_vectors(self.vectors.means(tokens))

    def arrays(self) -> dict[str, Any]:
        return self.vectors.arrays() | super().arrays()

    @classmethod
    def from_arrays(cls, classes: Array, arrays: dict[str, Array]) -> Self:
        vectors = Vectors.from_arrays(arrays)
        return cls(*cls.layer(classes, arrays, vectors.matrix.shape[1]), vectors)


class OnVectors(Learner, WithVectors):
    """Without given vectors, skip-gram learns some from the training texts."""

    c: float | None = Field(default=None, gt=0)

    def learn(self, sample: Sample) -> MeanVectors:
        assert sample.tokens is not None
        tokens = sample.tokens.take(sample.rows)
        if (vectors := self.given) is None:
            text = Text.of(tokens, Cutoff(min_count=1 + (len(tokens.ids) > 1000)))
            vectors = Skipgram(dimensions=self.dimensions, subsample=1e-3, window=10).fit(
                embed.Sample(text, sample.seed)
            )
        linear = regress(sample, unit_rows(vectors.means(tokens)), self.c)
        return MeanVectors(sample.classes, linear.weights, linear.bias, vectors, tuned=linear.tuned)
