"""Dual coordinate descent for L2-regularised linear classifiers.

It minimises |W|²/2 + C Σ loss(x_i W, y_i), where each row has one more feature, a constant, for
the bias. Throughout, W = Xᵀ A: `duals` is A (rows x classes), and each step changes one row of it.
Hinge losses train one class against the rest (Hsieh et al. 2008), all classes in one pass; the
logistic loss is multinomial. Two classes need one column.
"""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from baseliner.nlp.classify.model import FEW_CLASSES, score_row
from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.sparse import Rows

Loss = Literal["hinge", "squared-hinge", "logistic"]
_HINGE, _SQUARED_HINGE, _LOGISTIC = range(len(get_args(Loss)))

# Rows come shuffled, and each pass visits runs of them in a new order: memory is then read in streams.
_RUNS = 1024
_MOST_PASSES = 1000
BIAS_FEATURE = 0.25
"""At 1, the bias would soak up half of each step and pass it on to the other rows as noise."""
_BIAS_SQUARED = np.float32(BIAS_FEATURE**2)
NO_STRETCH = np.empty((0, 0), np.float32)
_0, _1 = np.float32(0), np.float32(1)


@step
def _exp(x: np.float32) -> np.float32:
    """exp(x) for x <= 0 as (exp(x / 32))^32, which vectorises. Its error is under 1e-5."""
    y = max(x, np.float32(-30)) * np.float32(1 / 32)
    y = _1 + y * (_1 + y * (np.float32(1 / 2) + y * (np.float32(1 / 6) + y * np.float32(1 / 24))))
    for _ in range(5):
        y *= y
    return y


@step
def _hinge_step(
    delta: Array, scores: Array, duals: Array, target: int, norms: Array, c: np.float32, hard: bool
) -> None:
    """The exact minimum along each class's coordinate."""
    ridge, ceiling = (_0, c) if hard else (np.float32(0.5) / c, np.float32(np.inf))
    for k in range(len(delta)):
        sign = _1 if k == target else -_1
        alpha = sign * duals[k]
        gradient = sign * scores[k] - _1 + ridge * alpha
        delta[k] = sign * (min(max(alpha - gradient / (norms[k] + ridge), _0), ceiling) - alpha)


@step
def _sigmoid_step(
    delta: Array, scores: Array, duals: Array, target: int, norms: Array, c: np.float32
) -> None:
    """`_softmax_step` for one column."""
    small = _exp(-abs(scores[0]))
    wanted = (_1 if scores[0] > 0 else small) / (_1 + small)
    held = np.float32(target == 0) - duals[0] / c
    nearest_half = min(max(np.float32(0.5), min(wanted, held)), max(wanted, held))
    delta[0] = c * (held - wanted) / (_1 + c * norms[0] * nearest_half * (_1 - nearest_half))


@step
def _softmax_step(
    delta: Array, scores: Array, duals: Array, target: int, norms: Array, c: np.float32
) -> None:
    """Move the probabilities that the duals stand for towards softmax(scores); overwrites `scores`.

    A Newton step that takes the greater curvature of the two ends, so it does not overshoot.
    """
    top, total = scores[0], _0
    for k in range(len(delta)):
        top = max(top, scores[k])
    for k in range(len(delta)):
        scores[k] = _exp(scores[k] - top)
        total += scores[k]
    excess, room = _0, _0
    for k in range(len(delta)):
        wanted, held = scores[k] / total, np.float32(k == target) - duals[k] / c
        curvature = max(wanted, held)
        damping = _1 / (_1 + c * norms[k] * curvature)
        delta[k], scores[k] = damping * (held - wanted), damping * curvature
        excess += delta[k] - (held - wanted)
        room += scores[k]
    for k in range(len(delta)):  # the probabilities end up summing to 1
        delta[k] = c * (delta[k] - scores[k] * excess / room)


@step
def _add_row(weights: Array, bias: Array, features: Rows, row: int, delta: Array, stretch: Array) -> None:
    """W += x_rowᵀ delta. Most steps move just a few classes."""
    offsets, columns, values = features
    start, stop = np.uint64(offsets[row]), np.uint64(offsets[row + 1])
    moving = 0
    for k in range(len(bias)):
        bias[k] += _BIAS_SQUARED * delta[k]
        moving += delta[k] != 0
    if moving >= 2 * FEW_CLASSES:
        for j in range(start, stop):
            column, value = columns[j], values[j]
            for k in range(len(bias)):
                weights[column, k] += value * delta[k] * (stretch[column, k] ** 2 if len(stretch) else _1)
    elif moving:
        for k in range(len(bias)):
            change = delta[k]
            if change != 0:
                for j in range(start, stop):
                    column = columns[j]
                    weights[column, k] += (
                        values[j] * change * (stretch[column, k] ** 2 if len(stretch) else _1)
                    )


@kernel
def _norms(features: Rows, stretch: Array, width: int) -> Array:
    """|x_i|² with the bias feature, as each class sees it."""
    offsets, columns, values = features
    norms = np.full((len(offsets) - 1, width), _BIAS_SQUARED, np.float32)
    for row in range(len(norms)):
        plain = _0
        for j in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            if len(stretch):
                for k in range(width):
                    norms[row, k] += (values[j] * stretch[columns[j], k]) ** 2
            else:
                plain += values[j] * values[j]
        for k in range(width):
            norms[row, k] += plain
    return norms


@kernel
def _rebuild(weights: Array, bias: Array, features: Rows, duals: Array, stretch: Array) -> None:
    for row in range(len(duals)):
        _add_row(weights, bias, features, row, duals[row], stretch)


@kernel
def _sweep(
    features: Rows,
    targets: Array,
    runs: Array,
    norms: Array,
    stretch: Array,
    duals: Array,
    weights: Array,
    bias: Array,
    loss: int,
    c: np.float32,
    negligible: np.float32,
) -> float:
    """One pass over the rows. Returns the mean square of each step's change to its row's scores."""
    scores, delta = np.empty(len(bias), np.float32), np.empty(len(bias), np.float32)
    moved = np.float64(0)
    for run in runs:
        for row in range(run * len(targets) // len(runs), (run + 1) * len(targets) // len(runs)):
            score_row(scores, features, row, weights, bias)
            if loss != _LOGISTIC:
                _hinge_step(delta, scores, duals[row], targets[row], norms[row], c, loss == _HINGE)
            elif len(bias) == 1:
                _sigmoid_step(delta, scores, duals[row], targets[row], norms[row], c)
            else:
                _softmax_step(delta, scores, duals[row], targets[row], norms[row], c)
            change = _0
            for k in range(len(bias)):
                square = (delta[k] * norms[row, k]) ** 2
                taken = delta[k] if square > negligible else _0
                change += square if square > negligible else _0
                duals[row, k] += taken
                delta[k] = taken
            moved += change
            _add_row(weights, bias, features, row, delta, stretch)
    return float(moved / len(targets))


@dataclass(frozen=True)
class Solution:
    duals: Array
    weights: Array
    bias: Array


class Problem:
    """Rows in random order with their targets, ready to be solved for one C after another.

    With `stretch` (terms x columns), each class sees every feature multiplied by its own factor, and the
    weights returned already include that factor.
    """

    def __init__(
        self,
        features: Rows,
        targets: Array,
        terms: int,
        classes: int,
        loss: Loss,
        stretch: Array = NO_STRETCH,
    ) -> None:
        self.features, self.stretch, self.loss = features, stretch, get_args(Loss).index(loss)
        self.targets = 1 - targets if classes == 2 else targets  # the lone column is the second class
        self.shape = terms, 1 if classes == 2 else classes
        self.norms = _norms(features, stretch, self.shape[1])
        self.mean_norm = float(self.norms.mean(dtype=np.float64))

    def start(self, earlier: Solution | None) -> Solution:
        """Zeros, or `earlier`, which may come from just the first rows and another stretch."""
        duals = np.zeros_like(self.norms)
        if earlier:
            duals[: len(earlier.duals)] = earlier.duals
            if not len(self.stretch):
                return Solution(duals, earlier.weights.copy(), earlier.bias.copy())
        start = Solution(duals, np.zeros(self.shape, np.float32), np.zeros(self.shape[1], np.float32))
        if earlier:
            _rebuild(start.weights, start.bias, self.features, earlier.duals, self.stretch)
        return start

    def solve(self, c: float, tolerance: float, seed: int, earlier: Solution | None = None) -> Solution:
        """Sweep until a typical step moves its row's scores by less than `tolerance`."""
        at = self.start(earlier)
        tolerance *= min(1, c * self.mean_norm)  # a small C makes all steps and scores small
        random = np.random.default_rng(seed)
        for _ in range(_MOST_PASSES):
            runs = random.permutation(min(len(self.targets), _RUNS))
            moved = _sweep(
                *(self.features, self.targets, runs, self.norms, self.stretch, at.duals, at.weights, at.bias),
                *(self.loss, np.float32(c), np.float32((tolerance / 4) ** 2)),
            )
            if moved < tolerance**2:
                break
        return at
