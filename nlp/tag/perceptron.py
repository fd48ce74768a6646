"""The averaged structured perceptron (Collins 2002), trained with a margin and with dropout.

A feature gets a row of weights only once a mistake involves it. Row 0 stays zero.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from baseliner.nlp.evaluate.spans import scheme_of
from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.keys import find, merge, mix, number, table_of
from baseliner.nlp.lanes import blocks, load, padded, store, zeros
from baseliner.nlp.tag.features import feature_keys
from baseliner.nlp.tag.model import Learner, Model, Sample, Sentences
from baseliner.nlp.tag.viterbi import best_path, lattice_for
from baseliner.nlp.threads import in_parallel, shards

_SHARD_TOKENS = 1 << 12
_FORBIDDEN = -1e30


@step
def _score(lattice: Array, rows: Array, weights: Array) -> None:
    """lattice[t] = the sum of the weights in rows[t]"""
    for t in range(len(rows)):
        for j in blocks(weights):
            score = load(weights, 0, j)
            for f in range(rows.shape[1]):
                score += load(weights, rows[t, f], j)
            store(lattice, t, j, score)


@kernel
def _tag(rows: Array, offsets: Array, weights: Array, chain: Array, lattice: Array) -> Array:
    paths = np.empty(len(rows), np.int32)
    for row in range(len(offsets) - 1):
        start, stop = offsets[row] - offsets[0], offsets[row + 1] - offsets[0]
        _score(lattice, rows[start:stop], weights)
        best_path(paths[start:stop], lattice, chain)
    return paths


@step
def nudge(weights: Array, lagged: Array, row: int, tag: int, change: float, clock: float) -> None:
    """The average of all weights so far is weights - lagged / clock."""
    weights[row, tag] += change
    lagged[row, tag] += change * clock


@step
def _nudge_chain(chain: Array, lagged: Array, path: Array, other: Array, change: float, clock: float) -> None:
    """The transitions of `path` that `other` does not share."""
    states, last = len(chain) - 2, len(path) - 1
    for t in range(len(path)):
        if path[t] != other[t] or (t > 0 and path[t - 1] != other[t - 1]):
            nudge(chain, lagged, path[t - 1] if t else states, path[t], change, clock)
    if path[last] != other[last]:
        nudge(chain, lagged, states + 1, path[last], change, clock)


@kernel
def _train(
    order: Array,
    text: tuple[Array, Array, Array, Array],
    model: tuple[Array, Array, Array, Array, Array],
    lattice: Array,
    margins: Array,
    dropout: int,
) -> int:
    """Learn from the sentences in `order`, and return how many rows of weights are in use."""
    (features, starts, offsets, tags), (row_of, weights, lagged, chain, chain_lagged) = text, model
    rows, path = np.empty((len(lattice), features.shape[1]), np.uint32), np.empty(len(lattice), np.int32)
    used, dropped = 1, np.empty(rows.shape, np.bool_)
    for clock in range(len(order)):
        gold = tags[offsets[order[clock]] : offsets[order[clock] + 1]]
        own, n, noise = features[starts[order[clock]] :], len(gold), np.uint64(0)
        for t in range(n):
            for f in range(rows.shape[1]):
                noise = noise >> np.uint64(8) if f & 7 else mix(np.uint64(clock), np.uint64(t << 16 | f))
                dropped[t, f] = np.int64(noise & np.uint64(255)) < dropout
                rows[t, f] = row_of[own[t, f]] * (not dropped[t, f])
        _score(lattice, rows[:n], weights)
        for t in range(n):
            lattice[t, gold[t]] -= margins[gold[t]]
        best_path(path[:n], lattice, chain)
        for t in range(n):
            if path[t] != gold[t]:
                for f in range(rows.shape[1]):
                    if not dropped[t, f]:
                        if not row_of[own[t, f]]:
                            row_of[own[t, f]], used = used, used + 1
                        nudge(weights, lagged, row_of[own[t, f]], gold[t], 1.0, clock)
                        nudge(weights, lagged, row_of[own[t, f]], path[t], -1.0, clock)
        if n:
            _nudge_chain(chain, chain_lagged, gold, path[:n], 1.0, clock)
            _nudge_chain(chain, chain_lagged, path[:n], gold, -1.0, clock)
    return used


def _numbered_features(sentences: Sentences) -> tuple[Array, Array]:
    """(tokens x templates of feature ids, the key of each id)"""

    def of_shard(offsets: Array) -> tuple[Array, Array]:
        keys = feature_keys(sentences, offsets)
        ids, first = number(keys.ravel(), keys.size // 4)
        return ids.reshape(keys.shape), keys.ravel()[first]

    ids, keys = zip(*in_parallel(of_shard, shards(sentences.offsets, _SHARD_TOKENS)), strict=True)
    merged, first = merge(list(keys))
    features = np.concatenate([new.take(old) for new, old in zip(merged, ids, strict=True)])
    return features.view(np.uint32), np.concatenate(keys)[first]


@dataclass(frozen=True)
class Weights(Model):
    """The weights that are not zero: `values` at `cells` of a matrix with a row for each key."""

    keys: Array
    cells: Array
    values: Array
    chain: Array

    @cached_property
    def _loaded(self) -> tuple[Array, Array, Array]:
        tags = self.chain.shape[1]
        weights = zeros(len(self.keys) + 1, tags, np.float32)
        weights[self.cells // tags + 1, self.cells % tags] = self.values
        return table_of(self.keys, len(self.keys)), weights, padded(self.chain, np.float32)

    def tag(self, sentences: Sentences) -> Array:
        table, weights, chain = self._loaded

        def of_shard(offsets: Array) -> Array:
            keys = feature_keys(sentences, offsets)
            rows = find(table, keys.ravel()).reshape(keys.shape) + 1
            return _tag(rows, offsets, weights, chain, lattice_for(offsets, chain))

        return np.concatenate(in_parallel(of_shard, shards(sentences.offsets, _SHARD_TOKENS)))

    def is_whole(self, tags: int) -> bool:
        inside = self.cells.min(initial=0) >= 0 and self.cells.max(initial=-1) < len(self.keys) * tags
        return inside and self.cells.shape == self.values.shape and self.chain.shape == (tags + 2, tags)


class Perceptron(Learner):
    epochs: int = Field(default=10, ge=1, le=1000)
    margin: float = Field(default=10, ge=0)
    """In training, a token's right tag must win by this much; one update adds 1 for each feature."""
    dropout: float = Field(default=0.2, ge=0, lt=1)
    """The share of features hidden in training, so that spelling and context learn to stand in for a word."""
    recall: float = Field(default=4, gt=0)
    """With span tags, how many times wider the margin is inside a span."""

    model = Weights
    uses_extras = True

    def fit(self, sample: Sample) -> Weights:
        (features, keys), names = sample.sentences.derived(_numbered_features), sample.names
        # Pages that are never written take no memory.
        weights, lagged = (zeros(len(keys) + 1, len(names), np.float32) for _ in range(2))
        chain, chain_lagged = (zeros(len(names) + 2, len(names), np.float32) for _ in range(2))
        margins = np.full(len(names), self.margin, np.float32)
        if scheme_of(names):
            for j, name in enumerate(names):
                margins[j] *= 1 if name == "O" else self.recall
                if name[0] == "I":
                    chain[:-1, j] = [
                        0 if own in (name, f"B{name[1:]}") else _FORBIDDEN for own in [*names, ""]
                    ]
        random, row_of = np.random.default_rng(sample.seed), np.zeros(len(keys), np.uint32)
        order = np.concatenate([random.permutation(len(sample.rows)) for _ in range(self.epochs)])
        text = features, sample.sentences.offsets[sample.rows], sample.offsets, sample.tags
        model, lattice = (row_of, weights, lagged, chain, chain_lagged), lattice_for(sample.offsets, chain)
        used = _train(order, text, model, lattice, margins, round(256 * self.dropout))

        clock, in_order = np.float32(len(order)), np.empty(used, np.uint64)
        in_order[row_of] = keys
        averaged = (weights[1:used, : len(names)] - lagged[1:used, : len(names)] / clock).ravel()
        cells = np.flatnonzero(averaged != 0)
        return Weights(in_order[1:], cells, averaged[cells], (chain - chain_lagged / clock)[:, : len(names)])
