"""CBOW: the mean of the context predicts the centre word, by negative sampling or by a full softmax."""

from typing import Literal

import numpy as np

from baseliner.nlp.embed.examples import Batch, make_batch, segments
from baseliner.nlp.embed.model import Sample
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.embed.word2vec import Predictive, cbow
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.threads import offsets_of, single_blas_thread

MOST_SOFTMAX_WORDS = 10_000
_EXAMPLES = 256


def softmax_gradients(contexts: Array, centres: Array, weights: list[Array]) -> tuple[float, list[Array]]:
    """(the mean cross-entropy, its gradients) for a sparse matrix of contexts whose rows sum to 1.

    `weights` are the inputs, the hidden bias, the outputs and the output bias.
    """
    inputs, hidden_bias, outputs, output_bias = weights
    before = contexts @ inputs + hidden_bias
    hidden = np.maximum(before, 0)
    scores = hidden @ outputs.T + output_bias
    errors, rows = np.exp(scores - scores.max(axis=1, keepdims=True)), np.arange(len(centres))
    errors /= errors.sum(axis=1, keepdims=True) * len(centres)
    loss = -np.log(errors[rows, centres] * len(centres) + 1e-30).mean()
    errors[rows, centres] -= 1 / len(centres)
    back = errors @ outputs * (before > 0)
    return loss, [contexts.T @ back, back.sum(axis=0), errors.T @ hidden, errors.sum(axis=0)]


class Cbow(Predictive):
    form: Literal["sampled", "softmax"] = "sampled"
    """Negative sampling, or for a small vocabulary, a ReLU layer and a full softmax, by AdaGrad."""
    distance_weighted: bool = False
    """A context word at distance d counts 1 / d."""

    def _weights(self) -> Array:
        return np.append(0, np.arange(1, self.window + 1) ** -float(self.distance_weighted)).astype(
            np.float32
        )

    def learn(self, batch: Batch, inputs: Array, outputs: Array, rate: np.float32) -> None:
        cbow(batch, inputs, outputs, rate, self._weights())

    def fit(self, sample: Sample) -> Vectors:
        if self.form == "sampled":
            return super().fit(sample)
        if (size := len(sample.text.words)) > MOST_SOFTMAX_WORDS:
            raise InputError(
                f"A full softmax takes at most {MOST_SOFTMAX_WORDS:,} words, not {size:,}: set max_size."
            )
        with single_blas_thread():
            inputs, _, outputs, _ = self._softmax(sample)
        return self.vectors(sample.text, inputs, outputs)

    def _contexts(self, batch: Batch, size: int) -> Array:
        from scipy.sparse import csr_array

        centres, firsts, stops = batch.windows.T
        ends, lengths = offsets_of(stops - firsts), stops - firsts
        positions = np.arange(ends[-1]) + np.repeat(firsts - ends[:-1], lengths)
        weights = self._weights()[abs(positions - np.repeat(centres, lengths))]
        weights /= np.repeat(np.add.reduceat(weights, ends[:-1]), lengths)
        return csr_array((weights, batch.words[batch.stream[positions]], ends), (len(centres), size))

    def _softmax(self, sample: Sample) -> list[Array]:
        text, random, size = sample.text, np.random.default_rng(sample.seed), len(sample.text.words)
        inputs, outputs = random.normal(0, 0.1, (2, size, self.dimensions))
        start = inputs, np.full(self.dimensions, 0.1), outputs, np.log(text.counts)
        weights = [own.astype(np.float32) for own in start]
        squares, spans = [np.full_like(own, 1e-6) for own in weights], segments(text.offsets, self.window)
        kept, odds = self.subsampling(text)
        for _ in range(self.epochs or 5):
            seed, parts = random.integers(2**64, dtype=np.uint64), -(-len(text.ids) // _EXAMPLES)
            for own in np.array_split(random.permutation(spans), min(parts, len(spans))):
                batch = make_batch(
                    text.ids, own, kept, odds, np.full(size, -1, np.int32), self.window, 0, seed
                )
                if len(batch.windows):
                    centres = batch.words[batch.targets[:, 0]]
                    gradients = softmax_gradients(self._contexts(batch, size), centres, weights)[1]
                    for weight, square, gradient in zip(weights, squares, gradients, strict=True):
                        square += gradient**2
                        weight -= self.learning_rate * gradient / np.sqrt(square)
        return weights
