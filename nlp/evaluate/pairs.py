"""Scores of a matcher. An item is a pair that is the same or different."""

import numpy as np

from baseliner.nlp.evaluate.scores import Metric, Scores, share
from baseliner.nlp.kernel import Array

_SAME, _DIFFERENT, _RIGHT, _SAME_AUC, _DIFFERENT_AUC, _ASKED, _LABELLED = range(7)


def placements(similarities: Array, same: Array) -> Array:
    """For each pair, the share of the other kind that it is on the right side of. Their mean is the AUC."""
    from scipy.stats import rankdata

    below, found = rankdata(similarities), np.empty(len(same))
    for kind in (same, ~same):
        found[kind] = share(below[kind] - rankdata(similarities[kind]), np.sum(~kind))
    return np.where(same, found, 1 - found)


def auc_parts(similarities: Array, same: Array) -> Array:
    """Each pair's part in the AUC, which is their mean within either kind.

    A pair moves the AUC through both kinds, so its distance from the mean is doubled (DeLong 1988).
    """
    found = placements(similarities, same)
    return 2 * found - found.mean() if 0 < same.sum() < len(same) else np.full(len(same), 0.5)


METRICS = {
    "accuracy": Metric(
        lambda totals: share(totals[..., _RIGHT], totals[..., _SAME] + totals[..., _DIFFERENT]),
        counts_right_items=True,
    ),
    "auc": Metric(
        lambda totals: share(totals[..., [_SAME_AUC, _DIFFERENT_AUC]], totals[..., [_SAME, _DIFFERENT]]).mean(
            axis=-1
        ),
        suits_fold=lambda totals: totals[_SAME] > 0 and totals[_DIFFERENT] > 0,
    ),
    "one_shot_accuracy": Metric(
        lambda totals: share(totals[..., _LABELLED], totals[..., _ASKED]),
        exists=lambda totals: totals[_ASKED] > 0,
        among=_ASKED,
    ),
}


def pair_scores(same: Array, right: Array, auc: Array, one_shot: Array) -> Scores:
    """`one_shot` is 1 for a text that was labelled right, 0 for wrong, and -1 where none was asked."""
    columns = [same, ~same, right, auc * same, auc * ~same, one_shot >= 0, one_shot > 0]
    return Scores.of_items(np.column_stack(columns), right, METRICS)
