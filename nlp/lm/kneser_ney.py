"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), as KenLM estimates it (Heafield et al. 2013)."""

import numpy as np
from pydantic import Field

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.lm.katz import counts_of_counts
from baseliner.nlp.lm.mixing import following, lower
from baseliner.nlp.lm.model import Learner, Tree
from baseliner.nlp.lm.sample import Sample

_FALLBACK = np.array([0, 0.5, 1, 1.5])


@kernel
def _adjusted_counts(tree: Tree, top: int) -> Array:
    """Below the top order, the distinct words seen before an n-gram, unless it starts a sentence."""
    adjusted = tree.counts.copy()
    for node in range(top):
        adjusted[node] *= tree.anchored[node]
    for node in range(tree.starts[1], len(adjusted)):
        adjusted[np.uint32(tree.suffixes[node])] += tree.counts[node] > 0
    return adjusted


def discounts(adjusted: Array) -> Array:
    """For counts of 0, 1, 2, and 3 or more. They are fixed where the corpus is too small or too regular."""
    n, k = counts_of_counts(adjusted, 4), np.arange(1, 4)
    if not n[1:4].all():
        return _FALLBACK
    estimated = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
    return np.append(0, estimated) if (estimated > 0).all() else _FALLBACK


@kernel
def _interpolate(tree: Tree, first: int, stop: int, discounts: Array) -> None:
    for context in range(first, stop):
        total, freed = 0, 0.0
        for node in following(tree, context):
            total += tree.counts[node]
            freed += discounts[np.uint32(min(tree.counts[node], 3))]
        unit = 1 / max(total, 1)
        gamma = tree.backoffs[context] = freed * unit if total else 1.0
        for node in following(tree, context):
            count = tree.counts[node]
            tree.probabilities[node] = (count - discounts[np.uint32(min(count, 3))]) * unit + gamma * lower(
                tree, node
            )


class KneserNey(Learner):
    discount: float | None = Field(default=None, gt=0, le=1)
    """One discount for every count, instead of three estimated for each order."""

    def smooth(self, sample: Sample, tree: Tree, levels: list[int]) -> dict[str, float]:
        tree = tree._replace(counts=_adjusted_counts(tree, levels[-2]))
        for n in range(1, self.order + 1):
            own = tree.counts[levels[n] : levels[n + 1]]
            taken = np.array([0, 1, 1, 1]) * self.discount if self.discount else discounts(own)
            _interpolate(tree, levels[n - 1], levels[n], taken)
        return {}
