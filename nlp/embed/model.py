"""What every embedding is: a learner holds settings, and fitting it gives vectors."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from baseliner.nlp.embed.cooccurrence import Cooccurrences
from baseliner.nlp.embed.text import Cutoff, Text
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options
from baseliner.nlp.text.tokens import Tokens
from baseliner.nlp.threads import single_blas_thread

MOST_WINDOW = 100
_FAINTEST = 0.005  # of the leading axis's variance: fainter axes are noise, and are stretched no further
Side = Literal["input", "output", "mean"]


class Counting(Cutoff):
    window: int = Field(default=10, ge=1, le=MOST_WINDOW)
    """Words on each side."""


class Sample(NamedTuple):
    text: Text
    seed: int
    pairs: Callable[[], Cooccurrences] | None = None
    given: Vectors | None = None
    tokens: Callable[[], Tokens] | None = None  # the text with its rare words

    def cooccurrences(self) -> Cooccurrences:
        return self.pairs() if self.pairs else Cooccurrences.of(self.text, Counting().window)


class Learner(Options):
    @abstractmethod
    def fit(self, sample: Sample) -> Vectors: ...


class Trained(Learner):
    dimensions: int = Field(default=100, ge=1, le=4096)
    matrix: Side = "mean"
    """Which of the model's two matrices gives the vectors."""
    centre: bool = True
    """Take away the mean vector, which all words share and which so tells none apart."""
    drop_axes: int = Field(default=0, ge=0)
    """Then take away this many principal axes, which mostly tell frequency (Mu and Viswanath 2018)."""
    whiten: float = Field(default=0, ge=0, le=1)
    """Then even out the other axes: each is divided by its spread to this power."""

    def vectors(self, text: Text, inputs: Array, outputs: Array) -> Vectors:
        matrix = self.chosen(inputs, outputs)
        return Vectors(text.words, self.cleaned(matrix, matrix))

    def cleaned(self, matrix: Array, of_words: Array) -> Array:
        """`matrix`, less the mean of `of_words`, with its principal axes dropped or evened out."""
        mean = of_words.mean(axis=0, dtype=np.float64).astype(np.float32) * self.centre
        dropped = min(self.drop_axes, min(of_words.shape) // 4)
        if not dropped and not self.whiten:
            return matrix - mean
        with single_blas_thread():
            variances, axes = np.linalg.eigh((of_words - mean).T @ (of_words - mean))
            variances, axes = variances[: len(axes) - dropped], axes[:, : len(axes) - dropped]
            shares = (variances / max(variances[-1], np.float32(1e-30))).clip(_FAINTEST)
            return (matrix - mean) @ (axes * shares ** (-self.whiten / 2) @ axes.T)

    def chosen(self, inputs: Array, outputs: Array) -> Array:
        inputs, outputs = (own[:, : self.dimensions].astype("float32") for own in (inputs, outputs))
        return (
            inputs
            if self.matrix == "input"
            else outputs
            if self.matrix == "output"
            else (inputs + outputs) / 2
        )
