"""Accuracy, precision, recall and F1 over a fixed set of labels.

Tallies are three blocks with a column for each label: right, gold, predicted. A prediction outside the
set is wrong, and counts towards no label's precision.
"""

from collections.abc import Callable

import numpy as np

from baseliner.nlp.evaluate.scores import Metric, Scores, share
from baseliner.nlp.kernel import Array

FIGURES: dict[str, Callable[[Array, Array, Array], Array]] = {
    "precision": lambda right, gold, predicted: share(right, predicted),
    "recall": lambda right, gold, predicted: share(right, gold),
    "f1": lambda right, gold, predicted: share(2 * right, gold + predicted),
}


def blocks(totals: Array) -> list[Array]:
    return np.split(totals, 3, axis=-1)


def _macro(figure: str) -> Metric:
    return Metric(
        lambda totals: FIGURES[figure](*blocks(totals)).mean(axis=-1),
        suits_fold=lambda totals: bool(blocks(totals)[1].all()),
    )


def _micro(figure: str) -> Metric:
    return Metric(
        lambda totals: FIGURES[figure](*(block.sum(axis=-1) for block in blocks(totals))),
        counts_right_items=figure == "recall",
    )


METRICS = {
    "accuracy": _micro("recall"),
    **{f"macro_{figure}": _macro(figure) for figure in ("f1", "precision", "recall")},
    **{f"micro_{figure}": _micro(figure) for figure in ("f1", "precision", "recall")},
}


def class_scores(gold: Array, predicted: Array, labels: int) -> Scores:
    """From label codes below `labels`; a predicted code of -1 stands for any other answer."""
    from scipy.sparse import csr_array

    cells, kinds = np.unique(gold.astype(np.int64) * (labels + 1) + predicted + 1, return_inverse=True)
    truth, answer = cells // (labels + 1), cells % (labels + 1) - 1
    values = np.concatenate([truth == answer, np.ones(len(cells)), answer >= 0])
    columns = np.concatenate([truth, labels + truth, 2 * labels + np.maximum(answer, 0)])
    tallies = csr_array((values, (np.tile(np.arange(len(cells)), 3), columns)), (len(cells), 3 * labels))
    return Scores(kinds, tallies, gold == predicted, METRICS)


def per_class(totals: Array, labels: list[str]) -> dict[str, dict[str, float]]:
    """Each label's figures, from counts pooled over all folds."""
    right, gold, predicted = blocks(totals)
    figures = {name: figure(right, gold, predicted) for name, figure in FIGURES.items()}
    return {
        label: {**{name: float(values[i]) for name, values in figures.items()}, "support": int(gold[i])}
        for i, label in enumerate(labels)
    }
