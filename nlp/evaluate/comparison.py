"""From each model's scores to a leaderboard, a test for every pair, and a verdict."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np

from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate import significance as tests
from baseliner.nlp.evaluate.scores import Scores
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
            interval = [max(mean - margin, 0.0), min(mean + margin, 1.0)]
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
    only_a = int(np.sum(scores[a].right & ~scores[b].right))
    only_b = int(np.sum(scores[b].right & ~scores[a].right))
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
    """The statistical part of `results.json`. All models scored the same items, in the same order."""
    folds = [np.flatnonzero(fold_of == fold) for fold in np.unique(fold_of)]
    summaries = {name: _summary(own, folds, metric, seed) for name, own in scores.items()}
    figures = {name: summary[metric] for name, summary in summaries.items()}
    if all(own["mean"] is None for own in figures.values()):
        raise InputError(f"The held-out data has nothing to measure {metric} on. Choose another metric.")
    ranking = sorted(scores, key=lambda name: -figures[name]["mean"])
    named = list(combinations(ranking, 2))
    rounds = max(ROUNDS, 100 * len(named))  # enough for a p that stays small after Holm
    pairs = [_pair(a, b, scores, figures, metric, rounds, seed) for a, b in named]
    raw = [pair["p"] for pair in pairs]
    for pair, adjusted, factor in zip(pairs, tests.holm(raw), tests.holm_factors(raw), strict=True):
        ahead_on_items = figures[pair["a"]]["pooled"] > figures[pair["b"]]["pooled"]
        smallest = (pair["interval"][1] - pair["interval"][0]) / 2
        if pair["test"] == "mcnemar-exact" or not smallest:
            lead = tests.smallest_mcnemar_lead(pair["only_a"] + pair["only_b"], ALPHA / factor)
            smallest = min(max(smallest, lead / len(fold_of)), 1.0)
        pair["p_adjusted"] = adjusted
        pair["significant"] = adjusted < ALPHA and (pair["p_folds"] or 0) < ALPHA and ahead_on_items
        pair["smallest_gap"] = smallest
    rivals = [pair for pair in pairs if pair["a"] == ranking[0]]
    return {
        "metric": metric,
        "best": ranking[0],
        "tied": [pair["b"] for pair in rivals if not pair["significant"]],
        "verdict": verdict(ranking[0], figures[ranking[0]]["mean"], metric, rivals, floor),
        "models": {name: {"metrics": summaries[name]} for name in ranking},
        "comparisons": pairs,
    }


def metric_title(metric: str) -> str:
    return metric.replace("span_f1", "span F1").replace("_f1", "-F1").replace("_", " ")


def points(gap: float) -> str:
    return f"{100 * gap:.{1 if abs(gap) >= 0.001 else 2}f} points"


def verdict(best: str, score: float, metric: str, rivals: list[dict[str, Any]], floor: str | None) -> str:
    """One sentence: who is ahead, and whether the lead is real. `floor` is the model that any should beat."""
    figure = f"{score:.1%} {metric_title(metric)}"
    if not rivals:
        return f"{best} scores {figure}; there is no other model to compare it with."
    tied = [pair for pair in rivals if not pair["significant"]]
    if not tied:
        lead, second = points(rivals[0]["difference"]), rivals[0]["b"]
        return f"{best} wins with {figure}, and its lead of {lead} over {second} is real."
    names = [pair["b"] for pair in tied]
    listed = f"{', '.join(names[:-1])} or {names[-1]}" if len(names) > 1 else names[0]
    if len(names) == len(rivals) > 2:
        listed = f"the other {len(names)} models"
    opening = f"No model is shown to beat the {floor} floor; " if floor in (best, *names) else ""
    if any(pair["only_a"] + pair["only_b"] for pair in tied):
        reason = f"it leads {names[0]} by {points(tied[0]['difference'])}"
    else:
        reason = "there are no disagreements"
    return (
        f"{opening}{best} scores highest with {figure}, but cannot be told apart from {listed}: {reason}, "
        f"and the smallest gap that this data could show is about {points(tied[0]['smallest_gap'])}."
    )
