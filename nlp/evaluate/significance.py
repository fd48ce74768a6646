"""Paired tests and intervals. docs/statistics.md says when each one decides."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from baseliner.nlp.evaluate.scores import Scores
from baseliner.nlp.kernel import Array

_DRAWS_AT_ONCE = 1 << 21
_MOST_BLOCKS = 2048


def mcnemar(only_a: int, only_b: int) -> float:
    """The exact two-sided p, from the items that only one of two models got right."""
    from scipy.special import betainc

    fewer, more = sorted((only_a, only_b))
    return 1.0 if more - fewer < 2 else min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))


def smallest_mcnemar_lead(disagreements: int, alpha: float) -> int:
    """The least `only_a - only_b` that is significant among this many disagreements, or more if it must."""
    n = max(disagreements, int(np.log2(2 / alpha)) + 1)
    wins = bisect_left(range(n + 1), True, lo=n // 2 + 1, key=lambda wins: mcnemar(wins, n - wins) < alpha)
    return 2 * wins - n


def holm_factors(p_values: Sequence[float]) -> Array:
    """What Holm multiplies each p by: the number of tests for the smallest, 1 for the largest."""
    return len(p_values) - np.argsort(np.argsort(p_values, kind="stable"))


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate((holm_factors(p_values) * p_values)[order])
    return np.minimum(adjusted, 1).tolist()


class FoldTest(NamedTuple):
    t: float
    p: float
    margin: float  # half the width of the confidence interval


def corrected_t(values: Array, alpha: float = 0.05) -> FoldTest:
    """Is the mean over K folds zero? Nadeau and Bengio's variance allows for shared training data."""
    from scipy.special import stdtr, stdtrit

    k, mean = len(values), float(np.mean(values))
    error = float(np.sqrt(np.var(values, ddof=1) * (1 / k + 1 / (k - 1))))
    t = mean / max(error, 1e-15)
    return FoldTest(t, float(2 * stdtr(k - 1, -abs(t))), error * float(stdtrit(k - 1, 1 - alpha / 2)))


def _pairs(a: Scores, b: Scores, seed: int) -> tuple[Any, Any, Array]:
    """Items by what both models did: (a's tallies, b's tallies, how many items did that).

    Where too many are unlike any other, they are dealt into random blocks, swapped and drawn whole.
    """
    from scipy.sparse import csr_array

    width = b.tallies.shape[0]
    pairs, sizes = np.unique(a.kinds.astype(np.int64) * width + b.kinds, return_counts=True)
    if len(pairs) <= _MOST_BLOCKS:
        return a.tallies[pairs // width], b.tallies[pairs % width], sizes
    blocks = np.random.default_rng(seed).permutation(len(a.kinds)) % _MOST_BLOCKS
    of_a, of_b = (csr_array((np.ones(len(blocks)), (blocks, own.kinds))) @ own.tallies for own in (a, b))
    return of_a, of_b, np.ones(_MOST_BLOCKS, np.int64)


def _batches(rounds: int, width: int) -> Iterator[int]:
    most = max(1, _DRAWS_AT_ONCE // max(width, 1))
    return (min(most, rounds - done) for done in range(0, rounds, most))


def permutation_test(a: Scores, b: Scores, metric: str, rounds: int, seed: int) -> float:
    """The two-sided p from swapping the two models' answers on random items."""
    of_a, of_b, sizes = _pairs(a, b, seed)
    moved = of_a - of_b
    differ = np.flatnonzero(abs(moved).sum(axis=1))
    moved, sizes = moved[differ], sizes[differ]
    function, total_a, total_b = a.metrics[metric].of, a.totals(), b.totals()
    observed = abs(function(total_a) - function(total_b))
    random, as_large = np.random.default_rng(seed), 0
    for batch in _batches(rounds, max(moved.shape)):
        swapped = random.binomial(sizes, 0.5, (batch, len(sizes))) @ moved
        gaps = abs(function(total_a - swapped) - function(total_b + swapped))
        as_large += int(np.sum(gaps >= observed - 1e-12))
    return float((as_large + 1) / (rounds + 1))


def bootstrap(a: Scores, b: Scores, metric: str, rounds: int, seed: int) -> tuple[Array, Array]:
    """Both models' values on the same resamples of the items."""
    of_a, of_b, sizes = _pairs(a, b, seed)
    function, random = a.metrics[metric].of, np.random.default_rng(seed)
    values = []
    for batch in _batches(rounds, max(len(sizes), a.tallies.shape[1])):
        drawn = random.multinomial(sizes.sum(), sizes / sizes.sum(), batch)
        values.append([function(drawn @ of_a), function(drawn @ of_b)])
    values_a, values_b = np.concatenate(values, axis=1)
    return values_a, values_b
