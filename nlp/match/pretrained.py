"""The cosine of a frozen encoder's vectors."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from baseliner.nlp.encoders import Encoder, encoder_named
from baseliner.nlp.match.examples import Examples, Texts
from baseliner.nlp.match.model import Learner, Model, Points
from baseliner.nlp.neural_settings import Frozen
from baseliner.nlp.saved import ENCODER
from baseliner.nlp.search.points import unit_rows


@dataclass(frozen=True)
class OnEncoder(Model):
    encoder: Encoder

    def points(self, texts: Texts) -> Points:
        return unit_rows(self.encoder.texts(texts.raw) if texts.encoded is None else texts.encoded)

    def arrays(self) -> dict[str, Any]:
        return {ENCODER: self.encoder}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        return cls(arrays[ENCODER])


class Pretrained(Learner, Frozen):
    model = OnEncoder

    def fit(self, examples: Examples, seed: int) -> OnEncoder:
        pairs = examples.pairs(np.random.default_rng(seed))
        return OnEncoder(encoder_named(self.encoder)).with_threshold(examples.texts, pairs)
