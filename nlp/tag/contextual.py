"""A softmax over each token's frozen contextual vector."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from baseliner.nlp.encoders import Encoder, encoder_named
from baseliner.nlp.kernel import Array
from baseliner.nlp.neural_settings import BiLm, Frozen, Training
from baseliner.nlp.saved import ENCODER
from baseliner.nlp.tag.model import Learner, Model, Sample, Sentences
from baseliner.nlp.threads import single_blas_thread


@dataclass(frozen=True)
class OnEncoder(Model):
    encoder: Encoder
    weights: Array
    bias: Array

    @classmethod
    def fit(cls, encoder: Encoder, vectors: Array, sample: Sample) -> Self:
        from baseliner.nlp.neural.labelling import probe

        return cls(
            encoder, *probe(vectors, sample.tags, sample.offsets, sample.judged, Training(), sample.seed)
        )

    def tag(self, sentences: Sentences) -> Array:
        vectors = self.encoder.words(sentences.tokens) if sentences.encoded is None else sentences.encoded
        with single_blas_thread():
            return (vectors @ self.weights + self.bias).argmax(axis=1).astype(np.int32)

    def is_whole(self, tags: int) -> bool:
        return self.weights.shape == (self.encoder.dimensions, tags) and self.bias.shape == (tags,)

    def arrays(self) -> dict[str, Any]:
        return {ENCODER: self.encoder, "weights": self.weights, "bias": self.bias}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        return cls(arrays[ENCODER], arrays["weights"], arrays["bias"])


class Pretrained(Learner, Frozen):
    model = OnEncoder

    def fit(self, sample: Sample) -> OnEncoder:
        encoder, encoded = encoder_named(self.encoder), sample.sentences.encoded
        vectors = encoder.words(sample.tokens) if encoded is None else encoded[sample.positions]
        return OnEncoder.fit(encoder, vectors, sample)


class Elmo(Learner, BiLm):
    """Its language model is trained on the training sentences alone."""

    model = OnEncoder

    def fit(self, sample: Sample) -> OnEncoder:
        from baseliner.nlp.neural import elmo

        encoder = elmo.Elmo.fit(sample.tokens, self, sample.seed)
        return OnEncoder.fit(encoder, encoder.words(sample.tokens), sample)
