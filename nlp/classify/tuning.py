"""Choosing one setting on an inner hold-out."""

from collections.abc import Callable, Iterable

import numpy as np

from baseliner.nlp.kernel import Array

_SOFTNESS = 0.2


def soft_accuracy(scores: Array, targets: Array, balanced: bool) -> float:
    """Accuracy in which a close call counts as partly right, whatever the scale of the scores.

    Plain accuracy on a small hold-out is too noisy to rank neighbouring settings, and a loss would
    favour calibration over right answers.
    """
    rows = np.arange(len(targets))
    rivals = scores.copy()
    rivals[rows, targets] = -np.inf
    lead = scores[rows, targets].astype(np.float64) - rivals.max(axis=1)
    credit = 0.5 + 0.5 * np.tanh(lead / (_SOFTNESS * np.abs(lead).mean() + 1e-12))
    return float(np.average(credit, weights=1 / np.bincount(targets)[targets] if balanced else None))


def climb[T](
    values: Iterable[float], attempt: Callable[[float], tuple[float, T]], gain: float
) -> tuple[float, T]:
    """Try `values` in turn until the score rises by at most `gain`: (the best, what its attempt left)."""
    values = iter(values)
    best = next(values)
    top, kept = attempt(best)
    for value in values:
        score, state = attempt(value)
        rise = score - top
        if rise > 0:
            best, top, kept = value, score, state
        if rise <= gain:
            break
    return best, kept
