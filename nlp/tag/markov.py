"""A general hidden Markov model over discrete symbols."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.lanes import padded, zeros
from baseliner.nlp.tag.forward_backward import SCRATCH_ROWS, expect, log_likelihoods
from baseliner.nlp.tag.viterbi import SHARD_TOKENS, chain_of, decode, lattice_for
from baseliner.nlp.threads import in_parallel, offsets_of, shards

_MOST_SHARDS = 16
Symbols = Sequence[int] | Array


def smoothed(counts: Any, epsilon: float = 0) -> Array:
    """(count + ε) / (row total + ε · row length). A row of zeros becomes uniform."""
    counts = np.asarray(counts, np.float64) + epsilon
    counts = counts + (counts.sum(axis=-1, keepdims=True) == 0)
    return counts / counts.sum(axis=-1, keepdims=True)


def _distributions(name: str, values: Any, dimensions: int, states: int | None) -> Array:
    try:
        rows = np.array(values, np.float64)
    except ValueError, TypeError:
        raise InputError(f"The {name} must be numbers, in rows of equal length.") from None
    if rows.ndim != dimensions or not rows.size or len(rows) != (states or len(rows)):
        raise InputError(f"The {name} have the shape {rows.shape}, which does not give each state one entry.")
    if not (rows.min() >= 0 and np.allclose(rows.sum(axis=-1), 1, atol=1e-6)):
        raise InputError(
            f"The {name} must be probabilities that sum to 1 in each row; from_counts takes counts."
        )
    rows.flags.writeable = False
    return rows


@kernel
def _draw(states: Array, symbols: Array, leaving: Array, emitting: Array, draws: Array) -> None:
    """The matrices hold cumulative probabilities; the last row of `leaving` is the start."""
    state = len(leaving) - 1
    for t in range(len(states)):
        state = np.searchsorted(leaving[state], draws[t, 0] * leaving[state, -1], side="right")
        states[t] = state
        symbols[t] = np.searchsorted(emitting[state], draws[t, 1] * emitting[state, -1], side="right")


class HMM:
    """States and symbols are numbered from 0, and logarithms are natural. A model never changes.

    The methods take one sequence of symbols, or several joined end to end with their `lengths`.
    """

    def __init__(self, start: Any, transitions: Any, emissions: Any) -> None:
        """start[s], transitions[s, t] and emissions[s, symbol] are probabilities."""
        self.start = _distributions("start probabilities", start, 1, None)
        self.transitions = _distributions("transitions", transitions, 2, len(self.start))
        self.emissions = _distributions("emissions", emissions, 2, len(self.start))
        if self.transitions.shape[1] != len(self.start):
            raise InputError(f"The transitions have the shape {self.transitions.shape}, but must be square.")

    @classmethod
    def from_counts(cls, start: Any, transitions: Any, emissions: Any, epsilon: float = 0) -> Self:
        """`epsilon` is added to every count."""
        return cls(*(smoothed(counts, epsilon) for counts in (start, transitions, emissions)))

    @cached_property
    def _probabilities(self) -> tuple[Array, Array]:
        ends = np.ones(len(self.start))
        return padded(self.emissions.T, np.float64), chain_of(self.transitions, self.start, ends, np.float64)

    @cached_property
    def _logarithms(self) -> tuple[Array, Array]:
        with np.errstate(divide="ignore"):
            emissions, chain = (padded(np.log(part), np.float64) for part in self._probabilities)
        return emissions, chain

    def _sequences(self, symbols: Symbols, lengths: Symbols | None) -> tuple[Array, Array]:
        symbols, size = np.asarray(symbols), self.emissions.shape[1]
        whole = symbols.ndim == 1 and (symbols.dtype.kind in "iu" or not symbols.size)
        if not whole or (symbols.size and not 0 <= symbols.min() <= symbols.max() < size):
            raise InputError(
                f"Expected a flat sequence of symbols, each a whole number from 0 to {size - 1}."
            )
        lengths = np.asarray([len(symbols)] if lengths is None else lengths, np.int64)
        if lengths.sum() != len(symbols) or lengths.min(initial=0) < 0:
            raise InputError(
                f"The lengths add up to {lengths.sum():,}, but there are {len(symbols):,} symbols."
            )
        return symbols.astype(np.int32), offsets_of(lengths)

    def _scratch(self) -> Array:
        return zeros(SCRATCH_ROWS, len(self.start), np.float64)

    def viterbi(self, symbols: Symbols, lengths: Symbols | None = None) -> tuple[Array, float]:
        """(the likeliest states, the log probability of them and the symbols together)"""
        states, scores = decode(*self._sequences(symbols, lengths), *self._logarithms)
        return states, float(scores.sum())

    def log_likelihood(self, symbols: Symbols, lengths: Symbols | None = None) -> float:
        """Over all paths; minus infinity for an impossible sequence."""
        (symbols, offsets), (emissions, chain) = self._sequences(symbols, lengths), self._probabilities

        def score(shard: Array) -> Array:
            return log_likelihoods(
                symbols, shard, emissions, chain, lattice_for(shard, chain), self._scratch()
            )

        return float(np.concatenate(in_parallel(score, shards(offsets, SHARD_TOKENS))).sum())

    def _expect(self, symbols: Array, offsets: Array) -> tuple[float, Array, Array, Array]:
        """(log likelihood, flows, emitted, the last sequence's posteriors): see `expect`."""
        emissions, chain = self._probabilities
        flows, emitted = (zeros(len(part), len(self.start), np.float64) for part in (chain, emissions))
        lattice, transposed = lattice_for(offsets, chain), padded(self.transitions.T, np.float64)
        score = expect(
            symbols, offsets, emissions, chain, transposed, lattice, self._scratch(), flows, emitted
        )
        if score == -np.inf:
            raise InputError("A sequence is impossible under this model: no path emits its symbols.")
        return score, flows, emitted, lattice

    def posteriors(self, symbols: Symbols) -> Array:
        """P(state at t | the whole sequence), as positions x states."""
        return self._expect(*self._sequences(symbols, None))[3][:, : len(self.start)]

    def baum_welch(
        self, symbols: Symbols, lengths: Symbols | None = None, iterations: int = 10, tolerance: float = 0
    ) -> tuple[Self, list[float]]:
        """(the re-estimated model, the log likelihood before each iteration).

        It stops early at a gain under `tolerance`. A row that the data says nothing about is kept.
        """
        symbols, offsets = self._sequences(symbols, lengths)
        states, size = self.emissions.shape
        # Each shard fills a whole emission matrix, so it must be long enough to pay for one.
        parts = shards(offsets, max(SHARD_TOKENS, 3 * size, len(symbols) // _MOST_SHARDS))
        model, history = self, list[float]()
        for _ in range(iterations):
            counted = in_parallel(lambda shard, model=model: model._expect(symbols, shard)[:3], parts)  # type: ignore[misc]
            score, flows, emitted = counted[0]
            for more in counted[1:]:
                score, flows, emitted = (
                    score + more[0],
                    flows + more[1],
                    np.add(emitted, more[2], out=emitted),
                )
            history.append(score)
            if tolerance and len(history) > 1 and score - history[-2] < tolerance:
                break
            model = model._maximised(flows[:, :states], emitted)
        return model, history

    def _maximised(self, flows: Array, emitted: Array) -> Self:
        """The M step. `emitted` becomes the new model's matrix, in the layout that the kernels read."""

        def normalise(counts: Array, before: Array) -> Array:
            totals = counts.sum(axis=1)
            counts[totals == 0] = before[totals == 0]
            counts *= 1 / np.where(totals == 0, 1, totals)[:, None]
            return counts

        states, model = len(self.start), object.__new__(type(self))
        model.start = normalise(flows[states : states + 1], self.start[None])[0]
        model.transitions = normalise(flows[:states] * self.transitions, self.transitions)
        model.emissions = normalise(emitted[:, :states].T, self.emissions)
        model._probabilities = emitted, chain_of(model.transitions, model.start, np.ones(states), np.float64)
        return model

    def sample(self, length: int, seed: int = 0) -> tuple[Array, Array]:
        """(states, symbols)"""
        states, symbols = np.empty((2, length), np.int64)
        leaving = np.vstack([self.transitions, self.start]).cumsum(axis=1)
        emitting = np.ascontiguousarray(self.emissions.cumsum(axis=1))
        _draw(states, symbols, leaving, emitting, np.random.default_rng(seed).random((length, 2)))
        return states, symbols
