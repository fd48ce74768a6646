"""Figures and the verdict, in words."""

from typing import Any

from baseliner.nlp.evaluate.scores import is_cost, is_share


def metric_title(metric: str) -> str:
    return (
        metric.upper()
        if metric in ("auc", "las", "uas")
        else metric.replace("span_f1", "span F1")
        .replace("bracket_f1", "bracket F1")
        .replace("_f1", "-F1")
        .replace("t_word", "t-word")
        .replace("one_shot", "one-shot")
        .replace("_", " ")
    )


def figure(value: float | None, metric: str) -> str:
    if value is None:
        return "–"
    decimals = 1 if abs(value) >= 100 else 2 if is_cost(metric) else 3
    return f"{value:.1%}" if is_share(metric) else f"{value:,.{decimals}f}"


def _gap(gap: float, metric: str) -> str:
    return (
        figure(abs(gap), metric)
        if not is_share(metric)
        else f"{100 * gap:.{1 if abs(gap) >= 0.001 else 2}f} points"
    )


def verdict(best: str, score: float, metric: str, rivals: list[dict[str, Any]], floor: str | None) -> str:
    """One sentence: who is ahead, and whether the lead is real. `floor` is the model that any should beat."""
    value, title = figure(score, metric), metric_title(metric)
    scored = f"{value} {title}" if is_share(metric) else f"a {title} of {value}"
    if not rivals:
        return f"{best} scores {scored}; there is no other model to compare it with."
    tied = [pair for pair in rivals if not pair["significant"]]
    if not tied:
        lead, second = _gap(rivals[0]["difference"], metric), rivals[0]["b"]
        return f"{best} wins with {scored}, and its lead of {lead} over {second} is real."
    names = [pair["b"] for pair in tied]
    listed = f"{', '.join(names[:-1])} or {names[-1]}" if len(names) > 1 else names[0]
    if len(names) == len(rivals) > 2:
        listed = f"the other {len(names)} models"
    opening = f"No model is shown to beat the {floor} floor; " if floor in (best, *names) else ""
    if any(pair["only_a"] + pair["only_b"] for pair in tied):
        reason = f"it leads {names[0]} by {_gap(tied[0]['difference'], metric)}"
    else:
        reason = "there are no disagreements"
    return (
        f"{opening}{best} scores {'best' if is_cost(metric) else 'highest'} with {scored}, "
        f"but cannot be told apart from {listed}: {reason}, "
        f"and the smallest gap that this data could show is about {_gap(tied[0]['smallest_gap'], metric)}."
    )
