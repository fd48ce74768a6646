"""Training on all cores with the same result on any number of them.

In each round, a fixed number of shards each take a batch, copy the rows that it touches from the frozen
matrices, and train on their copies. Then their changes are merged, row by row and in order.
"""

from collections.abc import Callable

import numpy as np

from baseliner.nlp.embed.examples import Batch
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.lanes import add, dot, fetch, put, zeros
from baseliner.nlp.sparse import Rows
from baseliner.nlp.threads import in_parallel, thread_count


@kernel
def gather(copies: Array, matrix: Array, parts: Rows, words: Array, sign: float) -> None:
    """With sign 1, copies[i] becomes the mean of the parts of words[i]. With -1, that is taken away."""
    offsets, rows, _ = parts
    for i in range(len(words)):
        ahead = words[min(i + 4, len(words) - 1)]
        for j in range(offsets[ahead], offsets[ahead + 1]):
            fetch(matrix, rows[j])
        first, stop = offsets[words[i]], offsets[words[i] + 1]
        for j in range(first, stop):
            if sign > 0 and j == first:
                put(copies, i, matrix, rows[j], 1 / (stop - first))
            else:
                add(copies, i, matrix, rows[j], sign / (stop - first))


@kernel
def _merge(matrix: Array, users: Rows, changes: Array, slots: Array, first: int, stop: int) -> None:
    """Changes at right angles add up, as they would one after another. Like ones are averaged: each shard
    made the same correction, and their sum would overshoot."""
    shards, joint = len(slots), np.empty((1, matrix.shape[1]), np.float32)
    room, most = len(changes) // shards, 0
    for row in range(first, stop):
        most = max(most, users.offsets[row + 1] - users.offsets[row])
    found = np.empty(shards * most + 1, np.int64)
    for row in range(first, stop):
        n = 0
        for j in range(users.offsets[row], users.offsets[row + 1]):
            for shard in range(shards):
                slot = slots[shard, users.columns[j]]
                found[n] = shard * room + slot
                n += slot >= 0
        if n:
            put(joint, 0, changes, found[0], 1)
            apart = dot(joint, 0, joint, 0)
            for i in range(1, n):
                add(joint, 0, changes, found[i], 1)
                apart += dot(changes, found[i], changes, found[i])
            add(matrix, row, joint, 0, min(1.5 * apart / (dot(joint, 0, joint, 0) + 1e-30), 1))


def whole_words(size: int) -> Rows:
    return Rows(np.arange(size + 1), np.arange(size, dtype=np.uint32), np.ones(size, np.float32))


class Matrix:
    """A word's vector is the mean of its `parts`, and a change to it goes to each of them."""

    def __init__(self, rows: Array, parts: Rows, shards: int, room: int) -> None:
        self.rows, self.parts, self.room = rows, parts, room
        self.users = Rows.of_scipy(parts.to_scipy(len(rows)).T)
        self.changes = zeros(shards * room, rows.shape[1], np.float32)
        shares = np.linspace(0, 1, 4 * thread_count() + 1) ** 2  # common words come first, and change most
        self.cuts = np.unique((shares * len(rows)).round().astype(np.int64))


class Rounds:
    def __init__(self, inputs: Array, outputs: Array, parts: Rows, shards: int, room: int) -> None:
        """No batch has more than `room` distinct words."""
        own = (inputs, parts), (outputs, whole_words(len(outputs)))
        self.matrices = [Matrix(*pair, shards, room) for pair in own]
        self.slots = np.empty((shards, len(outputs)), np.int32)

    def run(
        self, batch_of: Callable[[int, Array], Batch | None], learn: Callable[[Batch, Array, Array], None]
    ) -> None:
        """`batch_of(shard, slots)` gives a shard's work, and `learn(batch, inputs, outputs)` does it."""

        def train(shard: int) -> None:
            self.slots[shard] = -1
            if batch := batch_of(shard, self.slots[shard]):
                copies = [own.changes[shard * own.room :][: len(batch.words)] for own in self.matrices]
                for sign in (1.0, -1.0):
                    for own, copy in zip(self.matrices, copies, strict=True):
                        gather(copy, own.rows, own.parts, batch.words, sign)
                    if sign > 0:
                        learn(batch, *copies)

        def merge(turn: int) -> None:
            for own in self.matrices:
                if turn < len(own.cuts) - 1:
                    _merge(own.rows, own.users, own.changes, self.slots, *own.cuts[turn : turn + 2])

        in_parallel(train, range(len(self.slots)))
        in_parallel(merge, range(max(len(own.cuts) for own in self.matrices) - 1))
