"""Multinomial logistic regression with an L2 penalty."""

from typing import Literal

import numpy as np

from baseliner.nlp.classify.dual import BIAS_FEATURE, Loss, Problem, Solution
from baseliner.nlp.classify.model import probabilities
from baseliner.nlp.classify.regularised import Design, Regularised, weighted
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.weighting import Scheme, Weighting
from baseliner.nlp.kernel import Array
from baseliner.nlp.threads import single_blas_thread


class LogisticRegression(Regularised):
    weighting: Scheme = "log-tfidf"
    solver: Literal["dual", "lbfgs"] = "dual"
    """Stochastic dual coordinate descent, or SciPy's L-BFGS on the same objective."""

    path = (2, 8, 32, 120)

    def design(self, sample: Sample, rows: Array) -> Design:
        return weighted(sample, rows, Weighting.fit(sample, self.weighting, self.min_count))

    def objective(self) -> Loss:
        return "logistic"

    def solve(
        self, problem: Problem, c: float, tolerance: float, seed: int, earlier: Solution | None
    ) -> Solution:
        if self.solver == "lbfgs":
            return _lbfgs(problem, c, tolerance, earlier)
        return super().solve(problem, c, tolerance, seed, earlier)


def _lbfgs(problem: Problem, c: float, tolerance: float, earlier: Solution | None) -> Solution:
    from scipy.optimize import minimize

    terms, width = problem.shape
    x, at = problem.features.to_scipy(terms).astype(np.float64), problem.start(earlier)
    rows = np.arange(x.shape[0])

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(terms + 1, width)
        scores = x @ weights[:-1] + BIAS_FEATURE * weights[-1]
        errors = probabilities(np.column_stack([scores, np.zeros(len(rows))]) if width == 1 else scores)
        loss = -np.log(errors[rows, problem.targets] + 1e-300).sum()
        errors[rows, problem.targets] -= 1
        gradient = np.vstack([x.T @ errors[:, :width], BIAS_FEATURE * errors[:, :width].sum(axis=0)])
        return flat @ flat / 2 + c * loss, flat + c * gradient.ravel()

    start = np.vstack([at.weights, at.bias / BIAS_FEATURE]).ravel().astype(np.float64)
    with single_blas_thread():
        found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"gtol": tolerance})
    weights = found.x.reshape(terms + 1, width).astype(np.float32)
    return Solution(at.duals, weights[:-1], BIAS_FEATURE * weights[-1])
