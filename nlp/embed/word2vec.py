"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013). A window shares its negatives."""

from abc import abstractmethod
from functools import partial

import numpy as np
from pydantic import Field

from baseliner.nlp.embed.examples import KEPT_SCALE, Batch, kept_shares, make_batch, noise, segments
from baseliner.nlp.embed.model import MOST_WINDOW, Sample, Trained
from baseliner.nlp.embed.rounds import Rounds, whole_words
from baseliner.nlp.embed.text import Text
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array, Real, kernel, step
from baseliner.nlp.lanes import add, blocks, dot, fetch, load, padded, put, store, zeros
from baseliner.nlp.sparse import Rows
from baseliner.nlp.threads import offsets_of

_REACH, _CELLS = 8, 2048
SIGMOID = (1 / (1 + np.exp(-np.linspace(-_REACH, _REACH, _CELLS + 1)))).astype(np.float32)
_BATCH_TOKENS, _FEWEST_ROUNDS = 1 << 13, 64
_TOKENS_SEEN = 30_000_000  # over all epochs, where their number is not given


@step
def _descend(
    hidden: Array, row: int, moved: Array, to: int, outputs: Array, targets: Array, errors: Array, rate: Real
) -> None:
    """One step down -log σ(h . target) - Σ log σ(-h . negative), for h = hidden[row]. Its own step is added
    to moved[to]."""
    for j in range(len(targets)):
        cell = (dot(hidden, row, outputs, targets[j]) + np.float32(_REACH)) * np.float32(_CELLS / _REACH / 2)
        chance = SIGMOID[np.uint32(min(cell, np.float32(_CELLS)) + np.float32(0.5) if cell > 0 else 0)]
        errors[j] = rate * (np.float32(j == 0) - chance) * np.float32((j == 0) | (targets[j] != targets[0]))
    for b in blocks(outputs):
        own, result = load(hidden, row, b), load(moved, to, b)
        for j in range(len(targets)):
            output = load(outputs, targets[j], b)
            result += output * errors[j]
            store(outputs, targets[j], b, output + own * errors[j])
        store(moved, to, b, result)


@step
def _look_ahead(batch: Batch, i: int, inputs: Array, outputs: Array) -> None:
    ahead = min(i + 1, len(batch.targets) - 1)
    fetch(inputs, batch.targets[min(i + 8, len(batch.targets) - 1), 0])
    for j in range(batch.targets.shape[1]):
        fetch(outputs, batch.targets[ahead, j])


@kernel
def skipgram(batch: Batch, inputs: Array, outputs: Array, rate: np.float32) -> None:
    """Pairs are symmetric, so each context word predicts the centre, as in the original program."""
    errors = np.empty(batch.targets.shape[1], np.float32)
    for i in range(len(batch.windows)):
        _look_ahead(batch, i, inputs, outputs)
        for position in range(np.uint64(batch.windows[i, 1]), np.uint64(batch.windows[i, 2])):
            if position != batch.windows[i, 0]:
                word = batch.stream[position]
                _descend(inputs, word, inputs, word, outputs, batch.targets[i], errors, rate)


@kernel
def cbow(batch: Batch, inputs: Array, outputs: Array, rate: np.float32, weights: Array) -> None:
    """`weights` go by distance, from 0. As in the original program, the mean's step is not divided among the
    context: each word takes all of it, times its weight."""
    errors, own = np.empty(batch.targets.shape[1], np.float32), np.zeros((3, inputs.shape[1]), np.float32)
    for i in range(len(batch.windows)):
        _look_ahead(batch, i, inputs, outputs)
        centre, first, stop = batch.windows[i, 0], batch.windows[i, 1], batch.windows[i, 2]
        total = np.float32(0)
        put(own, 0, own, 2, 1)
        put(own, 1, own, 2, 1)
        for position in range(first, stop):
            weight = weights[np.uint64(abs(position - centre))]
            add(own, 0, inputs, batch.stream[np.uint64(position)], weight)
            total += weight
        put(own, 0, own, 0, 1 / total)
        _descend(own, 0, own, 1, outputs, batch.targets[i], errors, rate)
        for position in range(first, stop):
            add(inputs, batch.stream[np.uint64(position)], own, 1, weights[np.uint64(abs(position - centre))])


class Predictive(Trained):
    window: int = Field(default=5, ge=1, le=MOST_WINDOW)
    """Each example reaches up to this far on each side, at random."""
    epochs: int | None = Field(default=None, ge=1, le=10_000)
    """5, and up to 30 for a small corpus."""
    learning_rate: float = Field(default=0.05, gt=0, le=1)
    """At the start; it falls in a straight line."""
    negatives: int = Field(default=5, ge=1, le=100)
    subsample: float = Field(default=1e-4, ge=0, le=1)
    """Words commoner than this share are thinned out. 0 keeps all."""
    shards: int = Field(default=8, ge=1, le=1024)
    """The most threads that can work at once. The vectors depend on this, and not on the threads."""

    @abstractmethod
    def learn(self, batch: Batch, inputs: Array, outputs: Array, rate: np.float32) -> None: ...

    def passes(self, text: Text) -> int:
        return self.epochs or int(np.clip(_TOKENS_SEEN // len(text.ids), 5, 30))

    def subsampling(self, text: Text) -> tuple[Array, Array]:
        """`kept` and `odds` for `make_batch`."""
        shares = kept_shares(text.counts, self.subsample)
        return np.ceil(shares * KEPT_SCALE).astype(np.uint32), noise(text.counts) / (shares * text.counts)

    def train(self, sample: Sample, parts: Rows) -> tuple[Array, Array]:
        """(a row for each part of a word, an output row for each word)"""
        text, random, epochs = sample.text, np.random.default_rng(sample.seed), self.passes(sample.text)
        inputs = random.random((parts.columns.max() + 1, self.dimensions), np.float32)
        inputs = padded((2 * inputs - 1) / self.dimensions**0.5, np.float32)
        outputs, spans = (
            zeros(len(text.words), self.dimensions, np.float32),
            segments(text.offsets, self.window),
        )
        kept, odds = self.subsampling(text)

        # Merging visits every word, so batches grow with the vocabulary.
        usual = max(_BATCH_TOKENS / np.average(kept / KEPT_SCALE, weights=text.counts), len(text.words) / 4)
        count = max(int(len(text.ids) / usual / self.shards), -(-_FEWEST_ROUNDS // epochs), 1)
        batches = count * self.shards
        lengths = spans[:, 3] - spans[:, 0]
        rounds = Rounds(
            inputs,
            outputs,
            parts,
            self.shards,
            min(len(outputs), lengths.sum() // batches + 2 * lengths.max() + 1),
        )

        def batch_of(order: Array, cuts: Array, seed: np.uint64, shard: int, slots: Array) -> Batch | None:
            own = spans[order[cuts[shard] : cuts[shard + 1]]]
            return (
                make_batch(text.ids, own, kept, odds, slots, self.window, self.negatives, seed)
                if len(own)
                else None
            )

        for epoch in range(epochs):
            order, seed = random.permutation(len(spans)), random.integers(2**64, dtype=np.uint64)
            cuts = np.searchsorted(offsets_of(lengths[order]), np.linspace(0, lengths.sum(), batches + 1))
            for turn in range(count):
                rate = np.float32(self.learning_rate * (1 - (epoch + (turn + 0.5) / count) / epochs))
                rounds.run(
                    partial(batch_of, order, cuts[turn * self.shards :], seed), partial(self.learn, rate=rate)
                )
        if not np.isfinite(inputs.sum() + outputs.sum()):
            raise InputError(f"Training diverged with learning_rate={self.learning_rate}. Lower it.")
        return inputs, outputs

    def fit(self, sample: Sample) -> Vectors:
        return self.vectors(sample.text, *self.train(sample, whole_words(len(sample.text.words))))


class Skipgram(Predictive):
    def learn(self, batch: Batch, inputs: Array, outputs: Array, rate: np.float32) -> None:
        skipgram(batch, inputs, outputs, rate)
