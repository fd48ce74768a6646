"""The geometry of the report's charts. The templates draw them as HTML and SVG, with no script."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from baseliner.nlp.kernel import Array

_MOST_IN_MATRIX = 100
_MOST_PAIRS = 10


@dataclass(frozen=True)
class Axis:
    """A range of shares, widened to round numbers."""

    low: float
    high: float
    step: float

    @classmethod
    def over(cls, values: Sequence[float]) -> "Axis":
        least, most = min(values), max(values)
        step = next(step for step in (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25) if most - least <= 4 * step)
        high = max(math.ceil(most / step - 1e-9), 1)
        return cls(min(math.floor(least / step + 1e-9), high - 1) * step, high * step, step)

    def at(self, value: float) -> float:
        """The position of `value`, from 0 to 100."""
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        values = (self.low + i * self.step for i in range(round((self.high - self.low) / self.step) + 1))
        return [(self.at(value), f"{round(100 * value, 1):g}%") for value in values]


def leaderboard(results: Mapping[str, Any]) -> dict[str, Any]:
    """Rows in order of rank. Models far behind fall off the axis, to leave room for the close race."""
    figures = {name: entry["metrics"][results["metric"]] for name, entry in results["models"].items()}
    top = figures[results["best"]]
    reach = max(0.1, 3 * (top["interval"][1] - top["interval"][0]))
    close = [own for own in figures.values() if top["mean"] - own["mean"] <= reach]
    axis = Axis.over([value for own in close for value in (*own["interval"], own["mean"])])
    rows = [
        {
            "name": name,
            **own,
            "standing": "best"
            if name == results["best"]
            else "tied"
            if name in results["tied"]
            else "behind",
            "at": axis.at(own["mean"]),
            "bar": [min(max(axis.at(end), 0), 100) for end in own["interval"]],
        }
        for name, own in figures.items()
    ]
    return {"rows": rows, "ticks": axis.ticks}


def learning_curve(results: Mapping[str, Any], most: int = 5) -> dict[str, Any] | None:
    """The leading models' scores against training size, on a logarithmic scale."""
    metric = results["metric"]
    curves = [(name, entry["curve"]) for name, entry in results["models"].items() if entry["curve"]][:most]
    sizes = [point["items"] for point in curves[0][1]]
    if len(set(sizes)) < 2:
        return None
    axis = Axis.over([point[metric] for _, curve in curves for point in curve])
    places = [round(100 * math.log(size / sizes[0]) / math.log(sizes[-1] / sizes[0]), 2) for size in sizes]
    lines = [
        {
            "name": name,
            "points": [(x, 100 - axis.at(p[metric]), p[metric]) for x, p in zip(places, curve, strict=True)],
        }
        for name, curve in curves
    ]
    return {"lines": lines, "sizes": list(zip(places, sizes, strict=True)), "ticks": axis.ticks}


def confusion(gold: Array, predicted: Array, labels: Sequence[str]) -> dict[str, Any]:
    """The matrix's filled cells as (row, column, count, share of the row), and the commonest mix-ups."""
    sizes, answered = np.bincount(gold, minlength=len(labels)), predicted >= 0
    codes, counts = np.unique(gold[answered] * len(labels) + predicted[answered], return_counts=True)
    cells = [
        (row, column, count, count / int(sizes[row]))
        for (row, column), count in zip(
            (divmod(code, len(labels)) for code in codes.tolist()), counts.tolist(), strict=True
        )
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
