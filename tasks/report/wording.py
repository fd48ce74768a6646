"""How figures and splits are put into words, alike on the page, in Markdown and in the terminal."""

import re
from collections.abc import Mapping, Sequence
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
