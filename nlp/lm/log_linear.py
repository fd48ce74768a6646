"""A softmax over the vocabulary, with a feature for each n-gram seen in training, L2, and L-BFGS.

The features nest, so a context's normaliser is that of its suffix, corrected for its own children (Wu and
Khudanpur 2002). An exact gradient then takes one pass over the n-grams, not one over the vocabulary for each.
"""

import numpy as np
from pydantic import Field

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.lm.mixing import context_count, following
from baseliner.nlp.lm.model import Learner, Tree
from baseliner.nlp.lm.sample import Sample
from baseliner.nlp.threads import single_blas_thread


@kernel
def _normalise(tree: Tree, factors: Array, size: int) -> Array:
    """Turn exp(weight) into exp(score) in place, and return each context's sum over the vocabulary."""
    sums = np.empty(len(tree.backoffs))
    for context in range(len(sums)):
        total = sums[tree.suffixes[context]] if context else float(size)
        for node in following(tree, context):
            shorter = factors[np.uint32(tree.suffixes[node])]
            factors[node] *= shorter
            total += factors[node] - shorter
        sums[context] = max(total, 1e-300)
    return sums


@kernel
def _expected_counts(tree: Tree, scores: Array, sums: Array, top: int) -> tuple[Array, float]:
    """(each feature's expected count in the training text, the sum of the log normalisers)"""
    expected, mass, log_sums = np.zeros(len(scores)), np.zeros(len(sums)), 0.0
    for context in range(len(sums) - 1, -1, -1):
        if context >= top or tree.anchored[context]:  # the whole history of some training words
            words = context_count(tree, context)
            mass[context] += words / sums[context]
            log_sums += words * np.log(sums[context])
        for node in following(tree, context):
            suffix = np.uint32(tree.suffixes[node])
            expected[node] += mass[context] * scores[node]
            expected[suffix] += expected[node] - mass[context] * scores[suffix]
        mass[tree.suffixes[context]] += mass[context]
    return expected, log_sums


class LogLinear(Learner):
    variance: float = Field(default=2, gt=0)
    """Of the Gaussian prior on each weight: the L2 penalty is 1 / (2 variance)."""
    iterations: int = Field(default=60, ge=1)

    def smooth(self, sample: Sample, tree: Tree, levels: list[int]) -> dict[str, float]:
        from scipy.optimize import minimize

        features = 1 + np.flatnonzero(tree.counts[1:])
        counts = tree.counts[features].astype(np.float64)
        scale = (counts + 1 / self.variance) ** -0.5  # by curvature, so that all weights converge together

        def scores_of(weights: Array) -> tuple[Array, Array]:
            scores = np.ones(len(tree.counts))
            scores[features] = np.exp(weights.clip(-30, 30))
            return scores, _normalise(tree, scores, sample.size)

        def loss_and_gradient(scaled: Array) -> tuple[float, Array]:
            weights = scaled * scale
            expected, log_sums = _expected_counts(tree, *scores_of(weights), levels[-3])
            loss = log_sums - counts @ weights + weights @ weights / (2 * self.variance)
            return float(loss), scale * (expected[features] - counts + weights / self.variance)

        start = np.where(features < levels[2], np.log(counts), 0) / scale
        with single_blas_thread():
            limits = {"maxiter": self.iterations, "maxcor": 5}
            found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=limits)
        scores, sums = scores_of(found.x * scale)
        tree.probabilities[1:] = scores[1:] / np.repeat(sums, np.diff(tree.starts))
        tree.backoffs[:] = sums[tree.suffixes[: len(sums)]] / sums
        return {}
