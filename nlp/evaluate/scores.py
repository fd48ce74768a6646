"""What one model did on each held-out item, in a form that serves every job's statistics."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import hash_strings, number


def is_cost(metric: str) -> bool:
    """Lower is better, and there is no ceiling."""
    return metric.endswith("perplexity")


def is_share(metric: str) -> bool:
    """It runs from 0 to 1, and is shown as a percentage. The rest are costs, or run from -1 to 1."""
    return not is_cost(metric) and metric not in ("similarity", "coherence")


@dataclass(frozen=True)
class Metric:
    """A function of summed tallies (their last axis)."""

    of: Callable[[Array], Array]
    counts_right_items: bool = False
    """It is the share of items that are right, so McNemar's test is about this very metric."""
    suits_fold: Callable[[Array], bool] = lambda totals: True
    """False for a fold that is too thin to average over, such as one that lacks a class."""
    exists: Callable[[Array], bool] = lambda totals: True
    """False where there is nothing to measure it on; it is then null."""
    among: int | None = None
    """The tally that counts the items which it is about, where that is not all of them."""

    def at(self, totals: Array) -> float | None:
        return float(self.of(totals)) if self.exists(totals) else None


@dataclass(frozen=True)
class Scores:
    """Item `i` adds row `kinds[i]` of `tallies` to the totals. Equal items share a row."""

    kinds: Array
    tallies: Any  # a SciPy sparse array
    right: Array | None  # bool: the whole item is right; None where that means nothing
    metrics: Mapping[str, Metric]

    @classmethod
    def of_items(cls, tallies: Array, right: Array | None, metrics: Mapping[str, Metric]) -> Scores:
        """From a row of tallies for each item."""
        from scipy.sparse import csr_array

        tallies = np.ascontiguousarray(tallies, np.float64)
        size = tallies.shape[1] * tallies.itemsize
        kinds, first = number(
            hash_strings(tallies.view(np.uint8).ravel(), np.arange(len(tallies) + 1) * size, 0)
        )
        return cls(kinds, csr_array(tallies[first]), right, metrics)

    def totals(self, items: Array | slice = slice(None)) -> Array:
        return np.bincount(self.kinds[items], minlength=self.tallies.shape[0]) @ self.tallies

    def merits(self, metric: str) -> Array:
        """For each item, what McNemar's test compares: whether it is right, or else its own score."""
        if self.right is not None:
            return self.right
        return (-1 if is_cost(metric) else 1) * self.metrics[metric].of(self.tallies.toarray())[self.kinds]

    def value(self, metric: str) -> float | None:
        return self.metrics[metric].at(self.totals()) if metric in self.metrics else None


def share(part: Array, whole: Array) -> Array:
    """part / whole, and 0 where there is no whole."""
    return part / np.where(whole == 0, 1, whole)
