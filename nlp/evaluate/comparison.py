"""From each model's scores to a leaderboard, a test for every pair, and a verdict."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate import significance as tests
from baseliner.nlp.evaluate.scores import Scores, is_cost, is_share
from baseliner.nlp.evaluate.verdict import verdict
from baseliner.nlp.kernel import Array

ALPHA = 0.05
ROUNDS = 2000


def _summary(scores: Scores, folds: list[Array], primary: str, seed: int) -> dict[str, Any]:
    totals, summary = [scores.totals(fold) for fold in folds], {}
    for name, metric in scores.metrics.items():
        values, pooled = [metric.at(total) for total in totals], scores.value(name)
        known = np.array([value for value in values if value is not None])
        whole = len(known) == len(values) and all(map(metric.suits_fold, totals))
        mean, stderr, interval = float(known.mean()) if whole else pooled, None, None
        if mean is not None and len(known) > 1:
            margin = tests.corrected_t(known, ALPHA).margin
            stderr = float(known.std(ddof=1) / np.sqrt(len(known)))
            interval = [
                max(mean - margin, 0.0 if is_share(name) else -1.0),
                min(mean + margin, np.inf if is_cost(name) else 1.0),
            ]
        elif mean is not None and name == primary:
            interval = _middle(tests.bootstrap(scores, scores, name, ROUNDS, seed)[0])
        summary[name] = {
            "mean": mean,
            "stderr": stderr,
            "folds": values,
            "pooled": pooled,
            "interval": interval,
        }
    return summary


def _middle(values: Array) -> list[float]:
    return np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2]).tolist()


def _pair(
    a: str,
    b: str,
    scores: Mapping[str, Scores],
    figures: Mapping[str, Any],
    metric: str,
    rounds: int,
    seed: int,
) -> dict[str, Any]:
    of_a, of_b = scores[a].merits(metric), scores[b].merits(metric)
    only_a, only_b = int(np.sum(of_a > of_b)), int(np.sum(of_b > of_a))
    p_mcnemar, exact = tests.mcnemar(only_a, only_b), scores[a].metrics[metric].counts_right_items
    difference = figures[a]["mean"] - figures[b]["mean"]
    gaps = [x - y for x, y in zip(figures[a]["folds"], figures[b]["folds"], strict=True) if x is not None]
    if len(gaps) > 1:
        _, p_folds, margin = tests.corrected_t(np.array(gaps), ALPHA)
        interval = [difference - margin, difference + margin]
    else:
        p_folds, interval = (
            None,
            _middle(np.subtract(*tests.bootstrap(scores[a], scores[b], metric, ROUNDS, seed))),
        )
    return {
        "a": a,
        "b": b,
        "test": "mcnemar-exact" if exact else "permutation",
        "difference": difference,
        "interval": interval,
        "only_a": only_a,
        "only_b": only_b,
        "p": p_mcnemar if exact else tests.permutation_test(scores[a], scores[b], metric, rounds, seed),
        "p_mcnemar": p_mcnemar,
        "p_folds": p_folds,
    }


def compare(
    scores: Mapping[str, Scores], fold_of: Array, metric: str, seed: int = 0, floor: str | None = None
) -> dict[str, Any]:
    """The statistical part of `results.json`. All models scored the same items, in the same order.

    A model without a figure for the metric comes last, and is in no pair.
    """
    folds = [np.flatnonzero(fold_of == fold) for fold in np.unique(fold_of)]
    summaries = {name: _summary(own, folds, metric, seed) for name, own in scores.items()}
    figures = {name: summary.get(metric, {"mean": None}) for name, summary in summaries.items()}
    sign = -1 if is_cost(metric) else 1
    ranking = sorted(
        (name for name in scores if figures[name]["mean"] is not None),
        key=lambda name: -sign * figures[name]["mean"],
    )
    if not ranking:
        raise InputError(f"No model has a figure for {metric} on this held-out data. Choose another metric.")
    named = list(combinations(ranking, 2))
    rounds = max(ROUNDS, 100 * len(named))  # enough for a p that stays small after Holm
    pairs = [_pair(a, b, scores, figures, metric, rounds, seed) for a, b in named]
    among = scores[ranking[0]].metrics[metric].among
    size = len(fold_of) if among is None else float(scores[ranking[0]].totals()[among])
    raw = [pair["p"] for pair in pairs]
    for pair, adjusted, factor in zip(pairs, tests.holm(raw), tests.holm_factors(raw), strict=True):
        ahead_on_items = sign * figures[pair["a"]]["pooled"] > sign * figures[pair["b"]]["pooled"]
        smallest = (pair["interval"][1] - pair["interval"][0]) / 2
        if pair["test"] == "mcnemar-exact" or not smallest:
            lead = tests.smallest_mcnemar_lead(pair["only_a"] + pair["only_b"], ALPHA / factor)
            smallest = min(max(smallest, lead / size), 1.0)
        pair["p_adjusted"] = adjusted
        pair["significant"] = adjusted < ALPHA and (pair["p_folds"] or 0) < ALPHA and ahead_on_items
        pair["smallest_gap"] = smallest
    rivals = [pair for pair in pairs if pair["a"] == ranking[0]]
    return {
        "metric": metric,
        "best": ranking[0],
        "tied": [pair["b"] for pair in rivals if not pair["significant"]],
        "verdict": verdict(ranking[0], figures[ranking[0]]["mean"], metric, rivals, floor),
        "models": {name: {"metrics": summaries[name]} for name in [*ranking, *scores]},
        "comparisons": pairs,
    }
