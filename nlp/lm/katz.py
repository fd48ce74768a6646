"""Katz back-off with Good-Turing discounts. What single words give up is spread over the vocabulary."""

import numpy as np

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.lm.mixing import following, lower
from baseliner.nlp.lm.model import Learner, Tree
from baseliner.nlp.lm.sample import Sample

RELIABLE = 5
"""Larger counts are not discounted."""


@kernel
def counts_of_counts(counts: Array, most: int) -> Array:
    """How many counts are 0, 1, … `most`, and how many are larger."""
    sizes = np.zeros((4, most + 2))  # four tallies, so that a run of equal counts does not wait on one
    for i in range(len(counts)):
        sizes[i & 3, np.uint32(min(counts[i], most + 1))] += 1
    for size in range(most + 2):
        sizes[0, size] += sizes[1, size] + sizes[2, size] + sizes[3, size]
    return sizes[0]


def good_turing(counts: Array) -> Array:
    """What is taken from a count of 0 to RELIABLE + 1. Where the estimate is unusable, a half."""
    n, r = counts_of_counts(counts, RELIABLE + 1), np.arange(1, RELIABLE + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        common = (RELIABLE + 1) * n[RELIABLE + 1] / n[1]
        kept = ((r + 1) * n[r + 1] / (r * n[r]) - common) / (1 - common)
    return np.concatenate([[0], np.where((kept > 0) & (kept < 1) & (common < 1), r * (1 - kept), 0.5), [0]])


@kernel
def _back_off(tree: Tree, first: int, stop: int, discounts: Array, size: int) -> None:
    for context in range(first, stop):
        total, freed, covered, seen = 0.0, 0.0, 0.0, 0
        for node in following(tree, context):
            count = tree.counts[node]
            total, freed = total + count, freed + discounts[np.uint32(min(count, RELIABLE + 1))]
            covered, seen = covered + (count > 0) * lower(tree, node), seen + (count > 0)
        if not freed:  # nothing was discounted, and an unseen word must stay possible
            total, freed = total + 1, 1.0
        if context and seen == size:  # or there is no unseen word
            total, freed = total - freed, 0.0
        alpha = tree.backoffs[context] = freed / total / (max(1 - covered, 1e-15) if context else 1)
        for node in following(tree, context):
            count = tree.counts[node]
            own = (count - discounts[np.uint32(min(count, RELIABLE + 1))]) / total
            tree.probabilities[node] = own + (not (count and context)) * alpha * lower(tree, node)


class Katz(Learner):
    precision = np.float64  # a backoff divides by the difference of two numbers near 1

    def smooth(self, sample: Sample, tree: Tree, levels: list[int]) -> dict[str, float]:
        for n in range(1, self.order + 1):
            _back_off(
                tree,
                levels[n - 1],
                levels[n],
                good_turing(tree.counts[levels[n] : levels[n + 1]]),
                sample.size,
            )
        return {}
