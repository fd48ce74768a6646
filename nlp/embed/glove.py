"""GloVe (Pennington et al. 2014): weighted least squares on log co-occurrence counts, by AdaGrad.

The matrix is cut into blocks. Those on one diagonal share no word and no context, so threads train them at
once.
"""

from functools import partial

import numpy as np
from pydantic import Field

from baseliner.nlp.embed.cooccurrence import Distance
from baseliner.nlp.embed.model import Sample, Trained
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.keys import mix
from baseliner.nlp.lanes import blocks, fetch, load, padded, store, total
from baseliner.nlp.threads import in_parallel, offsets_of

_SIDE = 32
CELL = np.dtype([("word", "u4"), ("context", "u4"), ("log", "f4"), ("weight", "f4")])


@kernel
def unseen_pairs(words: Array, contexts: Array, size: int, seed: int) -> Array:
    """For each cell, a random context that its word never meets, or -1 where the draw is one that it does."""
    drawn, met, first = np.empty(len(words), np.int32), np.full(size, -1, np.int64), 0
    while first < len(words):
        word, stop = words[first], first
        while stop < len(words) and words[stop] == word:
            met[contexts[stop]] = word
            stop += 1
        for i in range(first, stop):  # the cells so far hold just the words of the lower triangle's row
            bits = mix(np.uint64(i), ~np.uint64(seed))
            cell = (bits >> np.uint64(1)) % np.uint64(stop)
            other = words[cell] if bits & np.uint64(1) else contexts[cell]
            drawn[i] = -1 if met[other] == word else np.int64(other)
        first = stop
    return drawn


@kernel
def _deal(
    cells: Array, starts: Array, sizes: Array, pairs: tuple[Array, Array, Array], weigh: Array, seed: int
) -> None:
    """Add (words, contexts, counts) to their blocks in a random order. `weigh` is the least count to weigh
    by, x_max and the power."""
    words, contexts, counts = pairs
    for i in range(len(words)):
        block = words[i] % _SIDE * _SIDE + contexts[i] % _SIDE
        last = starts[block] + sizes[block]
        sizes[block] += 1
        place = starts[block] + np.int64(mix(np.uint64(last), np.uint64(seed)) % np.uint64(sizes[block]))
        cells[last] = cells[place]
        cell = cells[place]
        cell.word, cell.context, cell.log = words[i], contexts[i], np.log(counts[i])
        share = min(max(counts[i], weigh[0]) / weigh[1], 1)
        cell.weight = share ** weigh[2] / (1 + (cell.word == cell.context))


@kernel
def descend(
    cells: Array,
    left: Array,
    left_own: Array,
    right: Array,
    right_own: Array,
    rate: np.float32,
    penalty: np.float32,
) -> None:
    """For each cell, a step down weight ((w . c + b_w + b_c - log)² + penalty (w . w + c . c)) / 2.

    The two `own` hold, for each row, its bias and the summed squared gradients of it and of an average
    element.
    """
    width = np.float32(left.shape[1])
    for i in range(len(cells)):
        ahead = cells[min(i + 4, len(cells) - 1)]
        fetch(left, ahead.word)
        fetch(right, ahead.context)
        w, c = cells[i].word, cells[i].context
        both = of_left = of_right = load(left, w, 0) * 0
        for b in blocks(left):
            x, y = load(left, w, b), load(right, c, b)
            both, of_left, of_right = both + x * y, of_left + x * x, of_right + y * y
        error = cells[i].weight * (total(both) + left_own[w, 0] + right_own[c, 0] - cells[i].log)
        square = error * error
        left_own[w, 2] += square * total(of_right) / width
        right_own[c, 2] += square * total(of_left) / width
        left_own[w, 1] += square
        right_own[c, 1] += square
        left_own[w, 0] -= rate * error / np.sqrt(left_own[w, 1])
        right_own[c, 0] -= rate * error / np.sqrt(right_own[c, 1])
        shrink = penalty * cells[i].weight
        to_left, to_right = rate / np.sqrt(left_own[w, 2]), rate / np.sqrt(right_own[c, 2])
        for b in blocks(left):
            x, y = load(left, w, b), load(right, c, b)
            store(left, w, b, x - (y * error + x * shrink) * to_left)
            store(right, c, b, y - (x * error + y * shrink) * to_right)


class Glove(Trained):
    """The defaults are for corpora of millions of words. The paper's, for billions, are `distance=harmonic`,
    `x_max=100`, `unseen=0`, `penalty=0`, `drop_axes=0` and `whiten=0`."""

    epochs: int = Field(default=15, ge=1, le=10_000)
    learning_rate: float = Field(default=0.05, gt=0, le=1)
    distance: Distance = "flat"
    x_max: float = Field(default=10, gt=0)
    """A pair seen less often than this weighs (count / x_max) to the `power`."""
    power: float = Field(default=0.75, ge=0, le=2)
    penalty: float = Field(default=0.02, ge=0, le=1)
    """L2, without which a rare word's vector learns its few counts by heart."""
    unseen: float = Field(default=0.2, ge=0, le=1)
    """A sample of the pairs that never occur is learned too, with this share of the smallest count. Nearly
    all the counts of a rare word are the same, so without these they say little."""
    drop_axes: int = Field(default=2, ge=0)
    whiten: float = Field(default=0.6, ge=0, le=1)

    def cells(self, sample: Sample) -> tuple[Array, Array]:
        """(the cells, where each block of them starts)"""
        pairs = sample.cooccurrences()
        counts = getattr(pairs, self.distance)
        parts, least = [(pairs.word, pairs.context, counts)], counts.min() if len(counts) else 1
        if self.unseen:
            drawn = unseen_pairs(pairs.word, pairs.context, len(sample.text.words), sample.seed)
            words, contexts = pairs.word[drawn >= 0], drawn[drawn >= 0].view(np.uint32)
            parts.append((words, contexts, np.full(len(words), self.unseen * least, np.float32)))
        sizes = [np.bincount(w % _SIDE * _SIDE + c % _SIDE, minlength=_SIDE**2) for w, c, _ in parts]
        starts, filled = offsets_of(np.sum(sizes, axis=0)), np.zeros(_SIDE**2, np.int64)
        cells = np.zeros(starts[-1], CELL)
        for part in parts:
            _deal(cells, starts, filled, part, np.array([least, self.x_max, self.power]), sample.seed)
        return cells, starts

    def fit(self, sample: Sample) -> Vectors:
        cells, starts = self.cells(sample)
        random, size = np.random.default_rng(sample.seed), len(sample.text.words)
        own = np.ones((size, 3), np.float32)
        own[:, 0] = (
            np.log(sample.text.counts) - np.log(len(sample.text.ids) / 4) / 2
        )  # as if words were independent
        start = (random.random((2, size, self.dimensions), np.float32) - 0.5) / self.dimensions**0.5
        words, contexts = ((padded(matrix, np.float32), own.copy()) for matrix in start)
        rate, penalty = np.float32(self.learning_rate), np.float32(self.penalty)

        def train(shift: int, row: int) -> None:
            """Only the lower triangle is stored: the upper one is its cells with the two matrices swapped."""
            column = (row + shift) % _SIDE
            for block, sides in (
                (row * _SIDE + column, words + contexts),
                (column * _SIDE + row, contexts + words),
            ):
                descend(cells[starts[block] : starts[block + 1]], *sides, rate, penalty)

        for _ in range(self.epochs):
            for shift in random.permutation(_SIDE).tolist():
                in_parallel(partial(train, shift), range(_SIDE))
        return self.vectors(sample.text, words[0], contexts[0])
