"""How figures and splits are put into words, alike on the page, in Markdown and in the terminal."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from baseliner.nlp.evaluate.scores import is_share
from baseliner.nlp.evaluate.verdict import figure

_MARKDOWN = re.compile(r"([\\`*_\[\]|~#$!]|(?<=:)/|(?<=www)\.|@)")


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def plural(noun: str) -> str:
    return noun.removesuffix("y") + "ies" if noun.endswith("y") else noun + "s"


def tick(value: float, metric: str) -> str:
    return (
        f"{value:,.{0 if value >= 100 else 4}{'f' if value >= 100 else 'g'}}"
        if not is_share(metric)
        else f"{round(100 * value, 2):g}%"
    )


def interval(ends: Sequence[float] | None, metric: str) -> str:
    return " to ".join(figure(end, metric) for end in ends) if ends else "–"


def signed_gap(gap: float, metric: str) -> str:
    """In points, for a share."""
    return "+−"[gap < 0] + figure(abs(gap), metric).removesuffix("%")


def p_value(p: float | None) -> str:
    return "–" if p is None else "<0.0001" if p < 0.0001 else f"{p:.2g}" if p < 0.01 else f"{p:.3f}"


def duration(seconds: float | None) -> str:
    return "–" if seconds is None else f"{1000 * seconds:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def _scaled(value: float, units: Sequence[str]) -> str:
    """To two figures, in the largest unit that fits. Each is a thousand times the one before."""
    value = float(f"{value:.2g}")
    step = sum(value >= 1000**power for power in range(1, len(units)))
    return f"{value / 1000**step:,g}{units[step]}"


COSTS: dict[str, Callable[[float], str]] = {
    "fit_seconds": lambda seconds: _scaled(1000 * seconds, (" ms", " s")),
    "items_per_second": lambda items: _scaled(items, ("", "k", "M")),
    "bytes": lambda size: _scaled(size, (" B", " kB", " MB", " GB")),
}


def bargain(cheapest: Mapping[str, str], results: Mapping[str, Any]) -> str:
    """From the cheapest good model by each cost."""
    if not cheapest:
        return "Every model that was trained here is significantly worse than the best."
    first = cheapest["fit_seconds"]
    if not results["tied"]:
        return f"{first} is the cheapest model that is not significantly worse than the best: it is the best."
    roles = {"items_per_second": "predicts fastest", "bytes": "is the smallest"}
    others = " and ".join(
        f"{cheapest[cost]} {role}" for cost, role in roles.items() if cheapest[cost] != first
    )
    opening = f"{first} is the cheapest model to train that is not significantly worse than the best"
    return f"{opening}; of those, {others}." if others else f"{opening}."


def markdown_text(value: Any) -> str:
    """`value` as text that Markdown will not read as markup, a link or HTML."""
    text = re.sub(r"[\r\n]+", " ", str(value)).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MARKDOWN.sub(r"\\\1", text)


def outcome(pair: Mapping[str, Any]) -> str:
    if pair["significant"]:
        return f"{pair['a']} is better"
    if not pair["only_a"] + pair["only_b"] and not pair["difference"]:
        return "no disagreements"
    return "cannot be told apart"


def split_method(split: Mapping[str, Any]) -> str:
    if split["kind"] == "k-fold":
        method = f"{split['folds']}-fold cross-validation"
    elif split["kind"] == "hold-out":
        shares = "/".join(f"{share:g}" for share in split["shares"])
        method = f"one {shares} split, with {split['scored']:,} held out"
    elif split["kind"] == "none":
        return "one fit on all the input"
    else:
        return f"a test set of {split['scored']:,}"
    return method + ", keeping each group together" * split["grouped"]
