"""The R that minimises ‖XR − Y‖² over a seed dictionary."""

from abc import abstractmethod

import numpy as np
from pydantic import Field

from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options
from baseliner.nlp.threads import single_blas_thread


class Learner(Options):
    centre: bool = True
    """Take each language's mean direction away first."""

    def fit(self, x: Array, y: Array) -> Array:
        with single_blas_thread():
            x, y = x.astype(np.float64), y.astype(np.float64)
            return self.solve(x.T @ x / len(x), x.T @ y / len(x)).astype(np.float32)

    @abstractmethod
    def solve(self, xx: Array, xy: Array) -> Array:
        """From XᵀX / m and XᵀY / m, which are all that the loss needs."""


def gradient(r: Array, xx: Array, xy: Array) -> Array:
    """Of ‖XR − Y‖² / m."""
    return 2 * (xx @ r - xy)


class Gradient(Learner):
    """Any matrix, by gradient descent from zero with Nesterov's momentum."""

    steps: int = Field(default=100, ge=1, le=100_000)

    def solve(self, xx: Array, xy: Array) -> Array:
        rate, r = 0.5 / max(np.linalg.eigvalsh(xx)[-1], 1e-12), np.zeros_like(xy)
        ahead = r
        for step in range(self.steps):
            earlier, r = r, ahead - rate * gradient(ahead, xx, xy)
            ahead = r + step / (step + 3) * (r - earlier)
        return r


class Procrustes(Learner):
    """The best rotation or reflection, in closed form."""

    def solve(self, xx: Array, xy: Array) -> Array:
        u, _, vt = np.linalg.svd(xy, full_matrices=False)
        return u @ vt


LEARNERS: dict[str, type[Learner]] = {"gradient": Gradient, "procrustes": Procrustes}
