"""Scores of word vectors.

An item is an analogy, a pair of words or a passage; each metric is about one kind.
"""

from functools import partial

import numpy as np

from baseliner.nlp.evaluate.scores import Metric, Scores, share
from baseliner.nlp.kernel import Array

KINDS = ("analogy", "pair", "passage")
_ASKED, _COVERED, _MERIT = range(3)


def _ratio(part: int, whole: int, totals: Array) -> Array:
    return share(totals[..., part], totals[..., whole])


def _metric(kind: str, part: int, whole: int, exact: bool = False) -> Metric:
    first = 3 * KINDS.index(kind)
    return Metric(
        partial(_ratio, first + part, first + whole),
        counts_right_items=exact,
        exists=lambda totals: totals[first + whole] > 0,
        among=first + whole,
    )


METRICS = {
    "analogy": {
        "analogy_accuracy": _metric("analogy", _MERIT, _COVERED, exact=True),
        "analogy_accuracy_of_all": _metric("analogy", _MERIT, _ASKED, exact=True),
        "analogy_coverage": _metric("analogy", _COVERED, _ASKED),
    },
    "pair": {
        "similarity": _metric("pair", _MERIT, _COVERED),
        "pair_coverage": _metric("pair", _COVERED, _ASKED),
    },
    "passage": {"passage_accuracy": _metric("passage", _MERIT, _COVERED, exact=True)},
}


def agreements(gold: Array, predicted: Array) -> Array:
    """Each pair's part in Spearman's correlation, which is their mean.

    It is 0 where either side is constant.
    """
    from scipy.stats import rankdata

    x, y = (rankdata(own) - (len(own) + 1) / 2 for own in (gold, predicted))
    return 1 - (x / x.std() - y / y.std()) ** 2 / 2 if x.any() and y.any() else np.zeros(len(x))


def word_scores(kinds: Array, covered: Array, merits: Array) -> Scores:
    """`kinds` index KINDS."""
    tallies = np.zeros((len(kinds), len(KINDS), 3))
    tallies[np.arange(len(kinds)), kinds] = np.column_stack([np.ones(len(kinds)), covered, merits * covered])
    metrics = {name: own for kind in np.unique(kinds) for name, own in METRICS[KINDS[kind]].items()}
    return Scores.of_items(tallies.reshape(len(kinds), -1), None, metrics)
