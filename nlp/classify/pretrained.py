"""Logistic regression on a frozen encoder's vector of each text."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pydantic import Field

from baseliner.nlp.classify.model import Learner, SequenceModel, linear_scores
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.vectors import regress
from baseliner.nlp.encoders import Encoder, encoder_named
from baseliner.nlp.kernel import Array
from baseliner.nlp.neural_settings import Frozen
from baseliner.nlp.saved import ENCODER
from baseliner.nlp.search.points import unit_rows
from baseliner.nlp.sparse import Rows


@dataclass(frozen=True)
class OnEncoder(SequenceModel):
    """It reads raw text: the encoder has a tokenizer of its own."""

    encoder: Encoder
    weights: Array
    bias: Array

    def margins(self, texts: pa.LargeStringArray) -> Array:
        return self.of_vectors(self.encoder.texts(texts))

    def of_vectors(self, vectors: Array) -> Array:
        return linear_scores(Rows.of_dense(unit_rows(vectors)), self.weights, self.bias, len(self.classes))

    def arrays(self) -> dict[str, Any]:
        return {ENCODER: self.encoder, "weights": self.weights, "bias": self.bias}

    @classmethod
    def from_arrays(cls, classes: Array, arrays: dict[str, Any]) -> Self:
        bias, width = arrays["bias"].reshape(len(classes) - (len(classes) == 2)), arrays[ENCODER].dimensions
        return cls(classes, arrays[ENCODER], np.reshape(arrays["weights"], (width, len(bias))), bias)


class Pretrained(Learner, Frozen):
    c: float | None = Field(default=None, gt=0)

    def learn(self, sample: Sample) -> OnEncoder:
        assert sample.encoded is not None
        linear = regress(sample, unit_rows(sample.encoded[sample.rows]), self.c)
        encoder = encoder_named(self.encoder)
        return OnEncoder(sample.classes, encoder, linear.weights, linear.bias, tuned=linear.tuned)
