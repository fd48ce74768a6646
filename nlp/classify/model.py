"""What every classifier is: a learner holds settings, and fitting it gives a model made of plain arrays."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from pydantic import Field

from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.weighting import Weighting
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.options import Options
from baseliner.nlp.sparse import Rows
from baseliner.nlp.spill import spans

MOST_WEIGHTS = 10**9
FEW_CLASSES = 8
"""Below this, one class at a time is faster than all at once."""


@dataclass(frozen=True)
class Model(ABC):
    """A fitted classifier over the columns of a count matrix."""

    classes: Array  # the labels that it saw in training
    weighting: Weighting
    tuned: dict[str, float] = field(default_factory=dict, kw_only=True)

    @abstractmethod
    def margins(self, features: Rows) -> Array:
        """Log probabilities up to a constant a row, for each of `classes`."""

    @abstractmethod
    def restrict(self, terms: Array) -> Self:
        """The same model over a matrix whose columns are `terms`."""

    @abstractmethod
    def is_whole(self) -> bool:
        """Whether the arrays agree with each other, so that no kernel reads outside them."""

    def scores(self, matrix: Rows, rows: Array) -> Array:
        parts = spans(len(rows), len(matrix.values))
        return np.concatenate([self.margins(self.weighting(matrix, rows[span])) for span in parts])

    def on(self, sample: Sample, rows: Array) -> Array:
        """The margins of some rows of a prepared corpus."""
        return self.scores(sample.counts.matrix, rows)

    def _weighting_of(self, terms: Array) -> Weighting:
        return replace(self.weighting, scale=self.weighting.scale[terms])


@dataclass(frozen=True)
class SequenceModel(ABC):
    """A fitted classifier that reads the tokens in order."""

    classes: Array
    tuned: dict[str, float] = field(default_factory=dict, kw_only=True)

    @abstractmethod
    def margins(self, tokens: Any, /) -> Array: ...

    def on(self, sample: Sample, rows: Array) -> Array:
        assert sample.tokens is not None
        return self.margins(sample.tokens.take(rows))

    @abstractmethod
    def arrays(self) -> dict[str, Array]: ...

    @classmethod
    @abstractmethod
    def from_arrays(cls, classes: Array, arrays: dict[str, Array]) -> Self:
        """Raises ValueError if they do not fit together."""


@step
def score_row(scores: Array, features: Rows, row: int, weights: Array, bias: Array) -> None:
    """scores = row . weights + bias"""
    offsets, columns, values = features
    start, stop = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
    if len(bias) < FEW_CLASSES:
        for k in range(len(bias)):
            total = bias[k]
            for j in range(start, stop):
                total += values[j] * weights[columns[j], k]
            scores[k] = total
        return
    for k in range(len(bias)):
        scores[k] = bias[k]
    # The loop over classes is the one that vectorises. Four terms a turn pay for setting it up.
    one, two, three, four = np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4)
    while start + four <= stop:
        a, b, c, d = columns[start], columns[start + one], columns[start + two], columns[start + three]
        va, vb, vc, vd = values[start], values[start + one], values[start + two], values[start + three]
        for k in range(len(bias)):
            scores[k] += va * weights[a, k] + vb * weights[b, k] + vc * weights[c, k] + vd * weights[d, k]
        start += four
    for j in range(start, stop):
        a, va = columns[j], values[j]
        for k in range(len(bias)):
            scores[k] += va * weights[a, k]


@kernel
def _score(features: Rows, weights: Array, bias: Array) -> Array:
    scores = np.empty((len(features.offsets) - 1, len(bias)), np.float32)
    for row in range(len(scores)):
        score_row(scores[row], features, row, weights, bias)
    return scores


def linear_scores(features: Rows, weights: Array, bias: Array, classes: int) -> Array:
    """Rows x classes. Two classes may share one column of weights, which speaks for the second."""
    scores = _score(features, weights, bias)
    return scores * np.array([-0.5, 0.5], np.float32) if classes > len(bias) else scores


@dataclass(frozen=True)
class Linear(Model):
    weights: Array  # float32, terms x classes, or terms x 1 for two classes
    bias: Array

    def margins(self, features: Rows) -> Array:
        return linear_scores(features, self.weights, self.bias, len(self.classes))

    def restrict(self, terms: Array) -> Self:
        return replace(self, weighting=self._weighting_of(terms), weights=self.weights.take(terms, axis=0))

    def is_whole(self) -> bool:
        columns = (1, 2) if len(self.classes) == 2 else (len(self.classes),)
        return len(self.bias) in columns and self.weights.shape == (len(self.weighting.scale), len(self.bias))

    def class_weights(self, terms: Array) -> Array:
        """The weights of `terms`, with a column for each class."""
        weights = self.weights[terms]
        return weights * [-0.5, 0.5] if len(self.classes) > len(self.bias) else weights


def probabilities(margins: Array) -> Array:
    exponentials = np.exp(margins - margins.max(axis=1, keepdims=True), dtype=np.float64)
    return exponentials / exponentials.sum(axis=1, keepdims=True)


def prior(sample: Sample) -> Linear:
    """The model that knows only how common each class is."""
    terms, sizes = len(sample.counts.keys), sample.sizes[sample.classes]
    nothing = Weighting("counts", np.zeros(terms, np.float32))
    bias = np.log(sizes / sizes.sum()).astype(np.float32)
    return Linear(sample.classes, nothing, np.zeros((terms, len(sizes)), np.float32), bias)


class Learner(Options):
    """A kind of classifier, with its settings."""

    def fit(self, sample: Sample) -> Model | SequenceModel:
        terms = len(sample.counts.keys)
        if terms * sample.width > MOST_WEIGHTS:
            raise InputError(
                f"{sample.width:,} classes and {terms:,} terms need more than {MOST_WEIGHTS:,} weights. "
                "Check that the label column is the right one, or count fewer terms with --set ngrams=1."
            )
        return self.learn(sample) if len(sample.classes) > 1 else prior(sample)

    @abstractmethod
    def learn(self, sample: Sample) -> Model | SequenceModel:
        """Fit a sample of two classes or more."""


class TermLearner(Learner):
    """A learner that looks at the text."""

    min_count: int = Field(default=1, ge=1)
    """Ignore terms that are in fewer training documents."""
    balanced_tuning: bool = False
    """Tune as if all classes were equally common."""
