"""Logistic regression on a frozen encoder's vector of each text."""

from dataclasses import dataclass
from typing import Any, Self

import pyarrow as pa
from pydantic import Field

from baseliner.nlp.classify.model import Learner
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.vectors import OverVectors, regress
from baseliner.nlp.encoders import Encoder, encoder_named
from baseliner.nlp.kernel import Array
from baseliner.nlp.neural_settings import Frozen
from baseliner.nlp.saved import ENCODER
from baseliner.nlp.search.points import unit_rows


@dataclass(frozen=True)
class OnEncoder(OverVectors):
    """It reads raw text: the encoder has a tokenizer of its own."""

    encoder: Encoder

    def margins(self, texts: pa.LargeStringArray) -> Array:
        return self.of_vectors(self.encoder.texts(texts))

    def on(self, sample: Sample, rows: Array) -> Array:
        assert sample.encoded is not None
        return self.of_vectors(sample.encoded[rows])

    def arrays(self) -> dict[str, Any]:
        return {ENCODER: self.encoder, **super().arrays()}

    @classmethod
    def from_arrays(cls, classes: Array, arrays: dict[str, Any]) -> Self:
        return cls(*cls.layer(classes, arrays, arrays[ENCODER].dimensions), arrays[ENCODER])


class Pretrained(Learner, Frozen):
    c: float | None = Field(default=None, gt=0)

    def learn(self, sample: Sample) -> OnEncoder:
        assert sample.encoded is not None
        linear = regress(sample, unit_rows(sample.encoded[sample.rows]), self.c)
        encoder = encoder_named(self.encoder)
        return OnEncoder(sample.classes, linear.weights, linear.bias, encoder, tuned=linear.tuned)
