"""Edit distance with chosen costs, and the alignment behind it."""

from typing import Any

import numpy as np
from pydantic import Field

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.options import Options, distribute

MOST_CELLS = 25_000_000
_KEEP, _REPLACE, _DELETE, _INSERT, _TRANSPOSE = range(5)
_NAMES = ("keep", "replace", "delete", "insert", "transpose")


class Costs(Options):
    insert: float = Field(default=1, ge=0)
    delete: float = Field(default=1, ge=0)
    replace: float = Field(default=1, ge=0)
    transpose: float | None = Field(default=None, ge=0)
    """Of swapping two neighbours. Without it, the distance is Levenshtein's; with it, Damerau's."""
    restricted: bool = False
    """Nothing may be inserted or deleted between swapped characters: optimal string alignment."""


@kernel
def _fill(a: Array, b: Array, costs: Array, restricted: bool) -> tuple[float, Array]:
    """(the distance, the last move towards each pair of prefixes). Characters are small numbers."""
    table, moves = np.zeros((len(a) + 1, len(b) + 1)), np.zeros((len(a) + 1, len(b) + 1), np.int8)
    last_row = np.zeros(len(a) + len(b), np.int64)  # where each character last stood in a
    for j in range(1, len(b) + 1):
        table[0, j], moves[0, j] = j * costs[_INSERT], _INSERT
    for i in range(1, len(a) + 1):
        table[i, 0], moves[i, 0], column = i * costs[_DELETE], _DELETE, 0
        for j in range(1, len(b) + 1):
            move, row = _KEEP if a[i - 1] == b[j - 1] else _REPLACE, last_row[b[j - 1]]
            best = table[i - 1, j - 1] + costs[move]
            if table[i - 1, j] + costs[_DELETE] < best:
                best, move = table[i - 1, j] + costs[_DELETE], _DELETE
            if table[i, j - 1] + costs[_INSERT] < best:
                best, move = table[i, j - 1] + costs[_INSERT], _INSERT
            if row and column and (not restricted or (row == i - 1 and column == j - 1)):
                between = (i - row - 1) * costs[_DELETE] + (j - column - 1) * costs[_INSERT]
                if table[row - 1, column - 1] + between + costs[_TRANSPOSE] < best:
                    best, move = table[row - 1, column - 1] + between + costs[_TRANSPOSE], _TRANSPOSE
            table[i, j], moves[i, j] = best, move
            column = j if a[i - 1] == b[j - 1] else column
        last_row[a[i - 1]] = i
    return table[-1, -1], moves


def _solve(source: str, target: str, given: dict[str, Any]) -> tuple[float, Array]:
    costs = distribute(given, {"costs": Costs})["costs"] if given else Costs()
    if len(source) * len(target) > MOST_CELLS:
        raise InputError(f"The product of the two lengths may not exceed {MOST_CELLS:,}.")
    numbers: dict[str, int] = {}
    a, b = (
        np.array([numbers.setdefault(c, len(numbers)) for c in own], np.int64) for own in (source, target)
    )
    swap = np.inf if costs.transpose is None else costs.transpose
    return _fill(a, b, np.array([0.0, costs.replace, costs.delete, costs.insert, swap]), costs.restricted)


def edit_distance(source: str, target: str, **costs: Any) -> float:
    """The least cost of turning `source` into `target`. `costs` are the fields of `Costs`."""
    return _solve(source, target, costs)[0]


def alignment(source: str, target: str, **costs: Any) -> list[tuple[str, str, str]]:
    """The steps of one cheapest way, as (operation, part of `source`, part of `target`)."""
    moves, steps, i, j = _solve(source, target, costs)[1], [], len(source), len(target)
    while i or j:
        move = int(moves[i, j])
        row, column = i - (move != _INSERT), j - (move != _DELETE)
        if move == _TRANSPOSE:
            row, column = source.rindex(target[j - 1], 0, i - 1), target.rindex(source[i - 1], 0, j - 1)
        steps.append((_NAMES[move], source[row:i], target[column:j]))
        i, j = row, column
    return steps[::-1]
