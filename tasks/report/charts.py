"""The geometry of the report's charts. The templates draw them as HTML and SVG, with no script."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from baseliner.nlp.evaluate.scores import is_cost
from baseliner.nlp.kernel import Array
from baseliner.tasks.report.wording import COSTS, tick

_MOST_IN_MATRIX = 100
_MOST_PAIRS = 10
_LENGTHS = (0, 1, 2, 4, 8, 16, 32)


@dataclass(frozen=True)
class Axis:
    """A range, widened to round numbers."""

    low: float
    high: float
    step: float

    @classmethod
    def over(cls, values: Sequence[float]) -> Axis:
        least, most = min(values), max(values)
        wanted = max((most - least) / 4, 0.002 * max(abs(most), 1))
        step = next(
            own
            for unit in (1, 2, 2.5, 5, 10)
            if (own := unit * 10 ** math.floor(math.log10(wanted))) >= wanted
        )
        high = math.ceil(most / step - 1e-9) or int(least == 0)
        return cls(min(math.floor(least / step + 1e-9), high - 1) * step, high * step, step)

    def at(self, value: float) -> float:
        """The position of `value`, from 0 to 100."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def ticks(self, spell: Callable[[float], str]) -> list[tuple[float, str]]:
        values = (self.low + i * self.step for i in range(round((self.high - self.low) / self.step) + 1))
        return [(self.at(value), spell(value)) for value in values]


def leaderboard(results: Mapping[str, Any]) -> dict[str, Any]:
    """Rows in order of rank. Models far behind fall off the axis, to leave room for the close race."""
    figures = {name: entry["metrics"][results["metric"]] for name, entry in results["models"].items()}
    top = figures[results["best"]]
    usual = 0.5 * top["mean"] if is_cost(results["metric"]) else 0.1
    reach = max(usual, 3 * (top["interval"][1] - top["interval"][0]))
    close = [own for own in figures.values() if own["interval"] and abs(top["mean"] - own["mean"]) <= reach]
    axis = Axis.over([value for own in close for value in (*own["interval"], own["mean"])])
    standings = {results["best"]: "best"} | dict.fromkeys(results["tied"], "tied")
    rows = [
        {
            "name": name,
            **own,
            "standing": standings.get(name, "behind" if own["interval"] else "unranked"),
            "at": own["interval"] and axis.at(own["mean"]),
            "bar": [min(max(axis.at(end), 0), 100) for end in own["interval"] or ()],
        }
        for name, own in figures.items()
    ]
    return {"rows": rows, "ticks": axis.ticks(partial(tick, metric=results["metric"]))}


def line_chart(
    xs: Sequence[int], series: Mapping[str, Sequence[float]], spell: Callable[[float], str], log: bool = False
) -> dict[str, Any]:
    """Each line's points as (x, y, the value in words), from 0 to 100 with y downwards."""
    axis, along = Axis.over([y for ys in series.values() for y in ys]), np.log(xs) if log else np.array(xs)
    places = (100 * (along - along[0]) / (np.ptp(along) or 1)).round(2).tolist()
    lines = [
        {"name": name, "points": [(x, 100 - axis.at(y), spell(y)) for x, y in zip(places, ys, strict=False)]}
        for name, ys in series.items()
    ]
    marked = np.unique(np.linspace(0, len(xs) - 1, 6).round().astype(int))
    return {"lines": lines, "marks": [(places[i], xs[i]) for i in marked], "ticks": axis.ticks(spell)}


def trade_off(
    series: Mapping[str, Sequence[tuple[float, float]]], spell: Callable[[float], str]
) -> dict[str, Any]:
    """In the form of `line_chart`, from each line's own (x, y), with x on a logarithmic scale."""
    xs, ys = np.array([point for own in series.values() for point in own]).T
    axis, low, high = (
        Axis.over(ys.tolist()),
        math.floor(np.log10(xs.min())),
        math.floor(np.log10(xs.max())) + 1,
    )

    def along(x: float) -> float:
        return round(100 * (math.log10(x) - low) / (high - low), 2)

    lines = [
        {"name": name, "points": [(along(x), 100 - axis.at(y), spell(y)) for x, y in own]}
        for name, own in series.items()
    ]
    marks = [(along(10**power), 10**power) for power in range(low, high + 1)]
    return {"lines": lines, "marks": marks, "ticks": axis.ticks(spell)}


def over_time(
    series: Mapping[str, Sequence[tuple[float, float]]], spell: Callable[[float], str]
) -> dict[str, Any]:
    """In the form of `line_chart`, from each line's own (seconds since 1970, y)."""
    xs, ys = np.array([point for own in series.values() for point in own]).T
    axis, first, span = Axis.over(ys.tolist()), xs.min(), np.ptp(xs) or 1
    lines = [
        {
            "name": name,
            "points": [(round(100 * (x - first) / span, 2), 100 - axis.at(y), spell(y)) for x, y in own],
        }
        for name, own in series.items()
    ]
    form = "%Y-%m-%d" if span > 2 * 86400 else "%H:%M" if span > 300 else "%H:%M:%S"
    marks = [(at, time.strftime(form, time.gmtime(first + span * at / 100))) for at in (0, 50, 100)]
    return {"lines": lines, "marks": marks, "ticks": axis.ticks(spell)}


def learning_curve(results: Mapping[str, Any], most: int = 5) -> dict[str, Any] | None:
    """The leading models' scores against training size, on a logarithmic scale, or against a setting.

    A cost that runs to several times the best model's worst is left out, since it would flatten the rest.
    """
    metric = results["metric"]
    curves = {name: entry["curve"] for name, entry in results["models"].items() if entry["curve"]}
    series = {name: [point.get(metric) for point in curve] for name, curve in curves.items()}
    drawn = [(name, ys) for name, ys in series.items() if None not in ys][:most]
    if drawn and is_cost(metric):
        drawn = [(name, ys) for name, ys in drawn if max(ys) <= 4 * max(drawn[0][1])]
    longest = max((curves[name] for name, _ in drawn), key=len, default=[{"items": 0}])
    varied = next(iter(longest[0]))
    xs = [point[varied] for point in longest]
    if len(set(xs)) < 2:
        return None
    return {
        "varied": varied,
        **line_chart(xs, dict(drawn), partial(tick, metric=metric), log=varied == "items"),
    }


def by_length(hits: Mapping[str, Sequence[Array]]) -> dict[str, Any] | None:
    """From each model's (lengths, whether each was right).

    The lengths are the same for all; 0 is left out.
    """
    lengths = next(iter(hits.values()))[0]
    kinds = np.searchsorted(_LENGTHS, lengths.clip(max=_LENGTHS[-1]))
    filled = [kind for kind in range(1, len(_LENGTHS)) if np.sum(kinds == kind) >= 5]
    series = {name: [float(own[1][kinds == kind].mean()) for kind in filled] for name, own in hits.items()}
    spell = partial(tick, metric="accuracy")
    return (
        line_chart([_LENGTHS[kind] for kind in filled], series, spell, log=True) if len(filled) > 1 else None
    )


def readable_mistakes(wrong: Array, lengths: Array) -> Array:
    """Sentences that are short enough to draw, and have a few errors but not so many that they tangle."""
    order = np.lexsort((np.abs(lengths - 9), np.abs(wrong - 3)))
    return order[(wrong[order] > 0) & (lengths[order] <= 14)][:10]


def text_width(word: str) -> int:
    """Roughly, in pixels, with a gap."""
    return 14 + sum(14 if ord(character) > 0x2E7F else 8 for character in word)


def matrix(rows: Array, columns: Array, counts: Array, labels: Sequence[str]) -> dict[str, Any]:
    """Each filled cell's (count, share of its row), and the largest off the diagonal. Column -1 is none."""
    sizes = np.bincount(rows, counts, len(labels))
    cells = [
        (row, column, count, count / int(sizes[row]))
        for row, column, count in zip(rows.tolist(), columns.tolist(), counts.tolist(), strict=True)
        if column >= 0
    ]
    mixed = sorted((cell for cell in cells if cell[0] != cell[1]), key=lambda cell: -cell[2])[:_MOST_PAIRS]
    shown = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_IN_MATRIX]).tolist()
    place = {label: i for i, label in enumerate(shown)}
    return {
        "labels": [labels[label] for label in shown],
        "hidden": len(labels) - len(shown),
        "cells": {
            (place[row], place[column]): rest
            for row, column, *rest in cells
            if row in place and column in place
        },
        "pairs": [(labels[row], labels[column], count, share) for row, column, count, share in mixed],
    }


def confusion(gold: Array, predicted: Array, labels: Sequence[str]) -> dict[str, Any]:
    codes, counts = np.unique(gold * (len(labels) + 1) + predicted + 1, return_counts=True)
    return matrix(codes // (len(labels) + 1), codes % (len(labels) + 1) - 1, counts, labels)


def cost_plots(board: Mapping[str, Any], costs: Mapping[str, Mapping[str, float]]) -> list[dict[str, Any]]:
    """The leaderboard's scores against each cost, on a logarithmic scale. A model is drawn as its rank."""
    rows = [
        (rank, row) for rank, row in enumerate(board["rows"], 1) if row["name"] in costs and row["interval"]
    ]
    plots = []
    for cost, spell in COSTS.items():
        powers = np.log10([costs[row["name"]][cost] for _, row in rows] or [1])
        low, high = math.floor(powers.min()), math.floor(powers.max()) + 1
        points = [
            {
                **row,
                "rank": rank,
                "x": round(100 * (x - low) / (high - low), 2),
                "y": 100 - min(max(row["at"], -8), 108),
            }
            for (rank, row), x in zip(rows, powers.tolist(), strict=False)
        ]
        marks = [
            (100 * (own - low) / (high - low), spell(10**own))
            for own in range(low, high + 1, (high - low + 2) // 3)
        ]
        plots.append({"cost": cost, "points": points, "marks": marks})
    return plots
