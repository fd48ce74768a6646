"""GloVe (Pennington et al. 2014): weighted least squares on log co-occurrence counts, by AdaGrad.

The matrix is cut into blocks. Those on one diagonal share no word and no context, so threads train them at
once.
"""

from functools import partial

import numpy as np
from pydantic import Field

from baseliner.nlp.embed.cooccurrence import Cooccurrences, Distance
from baseliner.nlp.embed.model import Sample, Trained
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.keys import mix
from baseliner.nlp.lanes import blocks, fetch, load, padded, store, total
from baseliner.nlp.threads import in_parallel, offsets_of

_SIDE = 32
CELL = np.dtype([("word", "u4"), ("context", "u4"), ("log", "f4"), ("weight", "f4")])


@kernel
def _deal(
    cells: Array, starts: Array, pairs: Cooccurrences, counts: Array, x_max: float, power: float, seed: int
) -> None:
    """Fill each block's cells in a random order."""
    sizes = np.zeros(len(starts), np.int64)
    for i in range(len(pairs.word)):
        block = pairs.word[i] % _SIDE * _SIDE + pairs.context[i] % _SIDE
        last = starts[block] + sizes[block]
        sizes[block] += 1
        place = starts[block] + np.int64(mix(np.uint64(i), np.uint64(seed)) % np.uint64(sizes[block]))
        cells[last] = cells[place]
        cell, log = cells[place], np.log(counts[i])
        cell.word, cell.context, cell.log = pairs.word[i], pairs.context[i], log
        cell.weight = min(np.exp(power * (log - np.log(x_max))), 1) / (1 + (cell.word == cell.context))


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
    `x_max=100`, `penalty=0` and `drop_axes=0`."""

    epochs: int = Field(default=25, ge=1, le=10_000)
    learning_rate: float = Field(default=0.05, gt=0, le=1)
    distance: Distance = "flat"
    x_max: float = Field(default=10, gt=0)
    """A pair seen less often than this weighs (count / x_max) to the `power`."""
    power: float = Field(default=0.75, ge=0, le=2)
    penalty: float = Field(default=0.02, ge=0, le=1)
    """L2, without which a rare word's vector learns its few counts by heart."""
    drop_axes: int = Field(default=2, ge=0)

    def fit(self, sample: Sample) -> Vectors:
        pairs, random, size = (
            sample.cooccurrences(),
            np.random.default_rng(sample.seed),
            len(sample.text.words),
        )
        starts = offsets_of(
            np.bincount(pairs.word % _SIDE * _SIDE + pairs.context % _SIDE, minlength=_SIDE**2)
        )
        cells = np.zeros(len(pairs.word), CELL)
        _deal(cells, starts, pairs, getattr(pairs, self.distance), self.x_max, self.power, sample.seed)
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
