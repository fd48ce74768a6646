"""The forward and backward passes of a hidden Markov model. Each step is rescaled against underflow.

`chain` is laid out as in `viterbi`, but holds probabilities; `emissions` has a padded row for each symbol.
"""

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.lanes import blocks, load, store, total

_TINY = 1e-290
_FILTERED, _POSTERIOR, _RATIO, SCRATCH_ROWS = range(4)


@step
def _times(vectors: Array, row: int, matrix: Array, states: int, j: int) -> Array:
    """The lanes at `j` of vectors[row] @ matrix, as two sums so that neither waits for the other."""
    even, odd = load(matrix, 0, j) * (vectors[row, 0] * (states & 1)), load(matrix, 0, j) * 0.0
    for i in range(states & 1, states, 2):
        even += load(matrix, i, j) * vectors[row, np.uint64(i)]
        odd += load(matrix, i + 1, j) * vectors[row, np.uint64(i + 1)]
    return even + odd


@step
def _observe(scratch: Array, predicted: Array, t: int, emissions: Array, symbol: int) -> float:
    """P(state and symbol at t | earlier symbols) goes to the filtered row; returns its sum."""
    mass = load(predicted, t, 0) * 0.0
    for j in blocks(predicted):
        joint = load(predicted, t, j) * load(emissions, symbol, j)
        store(scratch, _FILTERED, j, joint)
        mass += joint
    return total(mass)


@step
def _forward(predicted: Array, scratch: Array, symbols: Array, emissions: Array, chain: Array) -> float:
    """predicted[t] = P(state at t | earlier symbols). Returns the log likelihood."""
    states, log_likelihood, product = len(chain) - 2, 0.0, 1.0
    for j in blocks(chain):
        store(predicted, 0, j, load(chain, states, j))
    for t in range(len(symbols)):
        mass = _observe(scratch, predicted, t, emissions, symbols[t])
        if mass < _TINY:
            return -np.inf
        if product * mass < _TINY:  # a logarithm at every step would cost as much as the rest
            log_likelihood, product = log_likelihood + np.log(product), 1.0
        product *= mass
        if t + 1 < len(symbols):
            for j in blocks(chain):
                store(predicted, t + 1, j, _times(scratch, _FILTERED, chain, states, j) * (1 / mass))
    return log_likelihood + np.log(product)


@step
def _backward(
    predicted: Array, scratch: Array, symbols: Array, emissions: Array, transposed: Array, flows: Array
) -> None:
    """Turn `predicted` into posteriors, and add expected transitions / their probabilities to `flows`.

    posterior[t] = filtered[t] * (transitions @ (posterior[t + 1] / predicted[t + 1])), which cannot overflow.
    """
    states = len(transposed)
    for t in range(len(symbols) - 1, -1, -1):
        scale = 1 / _observe(scratch, predicted, t, emissions, symbols[t])
        for j in blocks(transposed):
            posterior = load(scratch, _FILTERED, j) * scale
            if t + 1 < len(symbols):
                posterior *= _times(scratch, _RATIO, transposed, states, j)
            store(scratch, _POSTERIOR, j, posterior)
        for j in blocks(transposed):
            if t + 1 < len(symbols):
                ratio = load(scratch, _RATIO, j) * scale
                for i in range(states):
                    store(flows, i, j, load(flows, i, j) + ratio * scratch[_FILTERED, i])
            posterior = load(scratch, _POSTERIOR, j)
            store(scratch, _RATIO, j, posterior / (load(predicted, t, j) + _TINY))
            store(predicted, t, j, posterior)


@kernel
def log_likelihoods(
    symbols: Array, offsets: Array, emissions: Array, chain: Array, lattice: Array, scratch: Array
) -> Array:
    scores = np.zeros(len(offsets) - 1)
    for row in range(len(scores)):
        if offsets[row + 1] > offsets[row]:
            scores[row] = _forward(
                lattice, scratch, symbols[offsets[row] : offsets[row + 1]], emissions, chain
            )
    return scores


@kernel
def expect(
    symbols: Array,
    offsets: Array,
    emissions: Array,
    chain: Array,
    transposed: Array,
    lattice: Array,
    scratch: Array,
    flows: Array,
    emitted: Array,
) -> float:
    """The E step: adds to `flows` (shaped as `chain`) and `emitted`, and returns the log likelihood.

    The last sequence's posteriors are left in `lattice`.
    """
    states, log_likelihood = len(transposed), 0.0
    for row in range(len(offsets) - 1):
        own = symbols[offsets[row] : offsets[row + 1]]
        if len(own):
            log_likelihood += _forward(lattice, scratch, own, emissions, chain)
            if log_likelihood == -np.inf:
                break
            _backward(lattice, scratch, own, emissions, transposed, flows)
            for j in blocks(chain):
                store(flows, states, j, load(flows, states, j) + load(lattice, 0, j))
                for t in range(len(own)):
                    store(emitted, own[t], j, load(emitted, own[t], j) + load(lattice, t, j))
    return log_likelihood
