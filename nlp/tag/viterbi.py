"""The best path through a first-order chain, for any scores that add.

A chain of S states is a padded (S + 2) x S matrix: the transitions, the start scores and the end scores.
"""

from typing import Any

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.lanes import blocks, load, maximum, padded, store, zeros
from baseliner.nlp.threads import in_parallel, shards

SHARD_TOKENS = 1 << 13


def chain_of(transitions: Array, start: Array, end: Array, dtype: Any) -> Array:
    return padded(np.vstack([transitions, start, end]), dtype)


@step
def _best_before(lattice: Array, t: int, chain: Array, row: int, column: int, down: int) -> tuple[int, float]:
    """The state at `t` that does best with the scores that run down a column of `chain`, or along a row.

    Ties break as in hmmlearn.
    """
    best, top = 0, lattice[t, 0] + chain[row, column]
    for i in range(1, len(chain) - 2):
        score = lattice[t, i] + chain[np.uint64(row + i * down), np.uint64(column + i * (1 - down))]
        best, top = (i, score) if score > top or (down and score == top) else (best, top)
    return best, top


@step
def best_path(path: Array, lattice: Array, chain: Array) -> float:
    """Fill `path` and return its score. `lattice[t]` comes with each state's own score, and is overwritten.

    No back-pointers are kept: the way back finds each predecessor again, for the states on the path alone.
    """
    states, last = len(chain) - 2, len(path) - 1
    if last < 0:
        return 0.0
    for j in blocks(chain):
        store(lattice, 0, j, load(lattice, 0, j) + load(chain, states, j))
    for t in range(last):
        for j in blocks(chain):
            # Two running maxima, from both ends, so that neither waits for the other.
            low = load(chain, 0, j) + lattice[t, 0]
            high = load(chain, states - 1, j) + lattice[t, np.uint64(states - 1)]
            for i in range(1, (states + 1) // 2):
                low = maximum(low, load(chain, i, j) + lattice[t, i])
                high = maximum(high, load(chain, states - 1 - i, j) + lattice[t, np.uint64(states - 1 - i)])
            store(lattice, t + 1, j, load(lattice, t + 1, j) + maximum(low, high))
    state, score = _best_before(lattice, last, chain, states + 1, 0, 0)
    path[last] = state
    for t in range(last - 1, -1, -1):
        state = _best_before(lattice, t, chain, 0, state, 1)[0]
        path[t] = state
    return score


@kernel
def _decode(
    paths: Array, symbols: Array, offsets: Array, emissions: Array, chain: Array, lattice: Array
) -> Array:
    scores = np.empty(len(offsets) - 1)
    for row in range(len(scores)):
        start, stop = offsets[row], offsets[row + 1]
        for t in range(stop - start):
            for j in blocks(chain):
                store(lattice, t, j, load(emissions, symbols[start + t], j))
        scores[row] = best_path(paths[start:stop], lattice, chain)
    return scores


def lattice_for(offsets: Array, like: Array) -> Array:
    """Room for the longest sequence."""
    return zeros(int(np.diff(offsets).max(initial=0)), like.shape[1], like.dtype)


def decode(symbols: Array, offsets: Array, emissions: Array, chain: Array) -> tuple[Array, Array]:
    """(a state for each symbol, each sequence's score). `emissions` has a padded row for each symbol."""
    paths = np.empty(len(symbols), np.int32)
    scores = in_parallel(
        lambda shard: _decode(paths, symbols, shard, emissions, chain, lattice_for(shard, chain)),
        shards(offsets, SHARD_TOKENS),
    )
    return paths, np.concatenate(scores)
