"""Logistic regression on one feature per class: how often that class uses the document's words."""

import numpy as np

from baseliner.nlp.classify.dual import Loss, Problem
from baseliner.nlp.classify.model import linear_scores
from baseliner.nlp.classify.regularised import Design, Regularised
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.weighting import Weighting
from baseliner.nlp.kernel import Array
from baseliner.nlp.sparse import Rows
from baseliner.nlp.text.terms import WORD
from baseliner.nlp.threads import single_blas_thread


def frequency_features(words: Weighting, totals: Array, matrix: Rows, rows: Array) -> Array:
    """For each class, the sum over a document's distinct words of that word's count in the class."""
    classes = totals.shape[1]
    return linear_scores(words(matrix, rows), totals, np.zeros(classes, np.float32), classes)


class FrequencyLogisticRegression(Regularised):
    path = (2, 8)

    def objective(self) -> Loss:
        return "logistic"

    def path_unit(self, problem: Problem) -> float:
        """With few weights and many rows the penalty hardly matters, and a small C is solved much sooner."""
        return problem.shape[0] / problem.features.height**0.5

    def design(self, sample: Sample, rows: Array) -> Design:
        matrix, classes = sample.counts.matrix, len(sample.classes)
        words = Weighting.fit(sample, "binary", self.min_count)
        words.scale[sample.counts.kinds != WORD] = 0
        totals = sample.class_totals("counts", sample.classes).astype(np.float32)
        sums = frequency_features(words, totals, matrix, rows).astype(np.float64)

        # A training row's own words would give its label away, so they are left out.
        lengths = linear_scores(matrix, words.scale[:, None].copy(), np.zeros(1, np.float32), 1)
        sums[np.arange(len(rows)), sample.targets(rows)] -= lengths[rows, 0]

        # Common words make the sums rise and fall together. Whitened, they suit the solver and one penalty.
        mean = sums.mean(axis=0)
        sums -= mean
        with single_blas_thread():
            variances, axes = np.linalg.eigh(sums.T @ sums / len(rows))
            whiten = axes / np.sqrt(classes * (variances + 1e-9 * variances[-1] + 1e-9))
            features = Rows.of_dense(sums @ whiten)

        def to_terms(weights: Array, bias: Array) -> tuple[Array, Array]:
            used = np.flatnonzero(words.scale)
            of_terms = np.zeros((len(totals), len(bias)), np.float32)
            with single_blas_thread():
                of_sums = whiten @ weights
                of_terms[used] = totals[used] @ of_sums
                return of_terms, (bias - mean @ of_sums).astype(np.float32)

        return Design(words, features, classes, to_terms)
