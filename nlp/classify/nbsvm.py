"""An SVM on binary features scaled by Naive Bayes log-count ratios (Wang and Manning 2012)."""

import numpy as np
from pydantic import Field

from baseliner.nlp.classify.dual import Problem, Solution
from baseliner.nlp.classify.nb import class_mass
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.svm import Svm
from baseliner.nlp.classify.weighting import Scheme, Weighting
from baseliner.nlp.kernel import Array, kernel


@kernel
def _count_ratios(
    totals: Array, frequencies: Array, scale: Array, alpha: np.float32, balance: Array
) -> Array:
    """(p / |p|) / (q / |q|) for the last `len(balance)` classes, and 1 for terms that were not seen."""
    ratios = np.ones((len(totals), len(balance)), np.float32)
    first = np.uint64(totals.shape[1] - len(balance))
    for term in range(len(totals)):
        if scale[term] != 0 and frequencies[term] > 0:
            for k in range(np.uint64(len(balance))):
                inside = np.float32(totals[term, first + k])
                ratios[term, k] = (
                    balance[k] * (inside + alpha) / (np.float32(frequencies[term]) - inside + alpha)
                )
    return ratios


@kernel
def _interpolate(weights: Array, ratios: Array, beta: np.float32) -> Array:
    """r ((1 - β) mean|w| + β w), from `weights` that hold r w."""
    size, used = np.zeros(weights.shape[1]), np.zeros(weights.shape[1])
    for term in range(len(weights)):
        for k in range(len(size)):
            size[k] += abs(weights[term, k]) / max(abs(ratios[term, k]), np.float32(1e-12))
            used[k] += ratios[term, k] != 0
    mean = np.empty(len(size), np.float32)
    for k in range(len(size)):
        mean[k] = (1 - beta) * size[k] / max(used[k], 1)
    mixed = np.empty_like(weights)
    for term in range(len(weights)):
        for k in range(len(size)):
            mixed[term, k] = mean[k] * ratios[term, k] + beta * weights[term, k]
    return mixed


class NbSvm(Svm):
    weighting: Scheme = "binary"
    tolerance: float = Field(default=0.1, gt=0)
    smoothing: float = Field(default=1, gt=0)
    """Added to the counts in the ratios."""
    beta: float = Field(default=0.25, gt=0, le=1)
    """The SVM's share of each weight; the rest is Naive Bayes."""

    path = (0.3, 1, 3, 10)

    def stretch(self, sample: Sample, classes: Array, weighting: Weighting) -> Array:
        totals = sample.class_totals("binary", classes)
        mass, vocabulary = class_mass(totals, weighting.scale)
        smoothed = self.smoothing * max(vocabulary, 1)
        balance = ((mass.sum() - mass + smoothed) / (mass + smoothed)).astype(np.float32)
        columns = balance[1:] if len(classes) == 2 else balance
        ratios = _count_ratios(
            totals, sample.frequencies, weighting.scale, np.float32(self.smoothing), columns
        )
        return np.log(ratios, out=ratios)

    def adjust(self, problem: Problem, solution: Solution) -> tuple[Array, Array]:
        beta = np.float32(self.beta)
        return _interpolate(solution.weights, problem.stretch, beta), beta * solution.bias
