"""Multinomial Naive Bayes: P(w|c) = (count(w, c) + α) / (N_c + αV). Unseen words are ignored."""

import numpy as np
from pydantic import Field

from baseliner.nlp.classify.model import Linear, Model, TermLearner
from baseliner.nlp.classify.sample import Sample, add_rows
from baseliner.nlp.classify.tuning import climb, soft_accuracy
from baseliner.nlp.classify.weighting import Scheme, Weighting
from baseliner.nlp.kernel import Array, kernel

ALPHAS = (1.0, 0.5, 0.25, 0.1, 0.05, 0.02, 0.01)
_MOST_JUDGED = 100_000


@kernel
def class_mass(totals: Array, scale: Array) -> tuple[Array, int]:
    """(N_c, V), over the terms in the vocabulary."""
    mass, vocabulary = np.zeros(totals.shape[1]), 0
    for term in range(len(totals)):
        known = scale[term] != 0
        vocabulary += known
        for k in range(len(mass)):
            mass[k] += known * totals[term, k]
    return mass, vocabulary


class NaiveBayes(TermLearner):
    alpha: float | None = Field(default=None, gt=0)
    """Additive smoothing; tuned unless given."""
    weighting: Scheme = "binary"
    threshold: float = Field(default=0, ge=0)
    """Drop words whose |λ|, the widest gap in log P(w|c) between two classes, is under this."""

    def learn(self, sample: Sample) -> Model:
        split = sample.tuning_split() if self.alpha is None else None
        alpha = self._tune(sample, *split) if split else self.alpha or ALPHAS[0]
        weighting = Weighting.fit(sample, self.weighting, self.min_count)
        return self._estimate(sample, weighting, self._totals(sample, weighting), alpha)

    def _tune(self, sample: Sample, fitted: Array, judged: Array) -> float:
        inner = sample.subset(fitted)
        judged = judged[inner.sizes[sample.labels[judged]] > 0][:: len(judged) // _MOST_JUDGED + 1]
        if not len(judged):
            return ALPHAS[0]
        weighting = Weighting.fit(inner, self.weighting, self.min_count)
        totals, features = self._totals(inner, weighting), weighting(sample.counts.matrix, judged)

        def attempt(alpha: float) -> tuple[float, None]:
            scores = self._estimate(inner, weighting, totals, alpha).margins(features)
            return soft_accuracy(scores, inner.targets(judged), self.balanced_tuning), None

        return climb(ALPHAS, attempt, gain=0)[0]

    def _totals(self, sample: Sample, weighting: Weighting) -> Array:
        """count(w, c)"""
        if self.weighting == "counts" or self.weighting == "binary":
            return sample.class_totals(self.weighting, sample.classes)
        totals = np.zeros((len(weighting.scale), len(sample.classes)), np.float64)
        features = weighting(sample.counts.matrix, sample.rows)
        add_rows(totals, features, np.arange(features.height), sample.targets(sample.rows), False, 1)
        return totals

    def _estimate(self, sample: Sample, weighting: Weighting, totals: Array, alpha: float) -> Linear:
        mass, vocabulary = class_mass(totals, weighting.scale)
        log_mass = np.log(mass + alpha * max(vocabulary, 1)).astype(np.float32)
        bias = np.log(sample.sizes[sample.classes] / len(sample.rows)).astype(np.float32)

        def logs(counts: Array) -> Array:
            smoothed = np.add(counts, alpha, dtype=np.float32)
            return np.log(smoothed, out=smoothed)

        if len(bias) == 2:  # λ(w), and the log prior ratio
            weights, bias, log_mass = logs(totals[:, 1:]), np.diff(bias), np.diff(log_mass)
            weights -= logs(totals[:, :1])
        else:
            weights = logs(totals)
        weights -= log_mass
        if self.threshold:
            gap = np.abs(weights[:, 0]) if len(bias) == 1 else np.ptp(weights, axis=1)
            weights[gap < self.threshold] = 0
        return Linear(sample.classes, weighting, weights, bias, tuned={"alpha": alpha})
