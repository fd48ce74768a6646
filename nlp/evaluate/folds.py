"""Splits that keep related items together and classes in proportion."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from baseliner.nlp.kernel import Array, kernel

NO_ROWS = np.empty(0, np.int64)


class Fold(NamedTuple):
    """Rows, in ascending order. `dev` is the part of `train` that the user set aside for tuning."""

    train: Array
    test: Array
    dev: Array = NO_ROWS


@kernel
def _members(units: Array) -> tuple[Array, Array]:
    """Linked lists of each unit's rows, with units in order of appearance: (first row and size, next row)."""
    place = np.full(units.max() + 1, -1, np.int64)
    heads, following = np.zeros((len(units), 2), np.int64), np.empty(len(units), np.int64)
    n = 0
    for row in range(len(units)):
        if place[units[row]] < 0:
            place[units[row]], heads[n, 0] = n, -1
            n += 1
        unit = place[units[row]]
        following[row] = heads[unit, 0]
        heads[unit, 0] = row
        heads[unit, 1] += 1
    return heads[:n], following


@kernel
def _deal(heads: Array, following: Array, strata: Array, totals: Array, shares: Array) -> Array:
    """Give each unit in turn to the part that has the least of its strata, for that part's share."""
    parts = np.empty(len(strata), np.int64)
    held, sizes = np.zeros((len(totals), len(shares))), np.zeros(len(shares))
    cost = np.empty(len(shares))
    empty = len(shares)
    for turn in range(len(heads)):
        cost[:] = 0
        row = heads[turn]
        while row >= 0:
            for part in range(len(shares)):
                cost[part] += (held[strata[row], part] + 0.5) / totals[strata[row]]
            row = following[row]
        best, least = 0, np.inf
        for part in range(len(shares)):
            price = (cost[part] + 1e-12 * sizes[part]) / shares[part]  # on a tie, the smaller part
            if price < least and (sizes[part] == 0 or empty < len(heads) - turn):
                best, least = part, price
        empty -= sizes[best] == 0
        row = heads[turn]
        while row >= 0:
            parts[row] = best
            held[strata[row], best] += 1
            sizes[best] += 1
            row = following[row]
    return parts


def deal(units: Array, strata: Array, shares: Sequence[float], seed: int) -> Array:
    """The part of each row. A unit's rows stay together; no part is empty if there are enough units.

    The result depends on which rows share a unit, not on how the units are numbered.
    """
    heads, following = _members(units.astype(np.int64, copy=False))
    heads = heads[np.random.default_rng(seed).permutation(len(heads))]
    alone = heads[:, 1] == 1
    shared = heads[~alone]
    largest_first = np.concatenate([shared[np.argsort(-shared[:, 1], kind="stable"), 0], heads[alone, 0]])
    strata = strata.astype(np.int64, copy=False)
    return _deal(largest_first, following, strata, np.bincount(strata), np.asarray(shares, np.float64))


def stopping_slice(units: Array, seed: int) -> Array:
    """A mask of a tenth of the rows, to stop training by. It is empty where those are too few."""
    judged = deal(units, np.zeros(len(units)), (0.9, 0.1), seed) == 1
    return judged & (10 <= judged.sum() <= len(units) / 2)


def touched(copies: Array, rows: Array) -> Array:
    """A mask of the items that share a text with `rows`. `copies` has a column for each text of an item."""
    among = np.zeros(copies.max() + 1, bool)
    among[copies[rows]] = True
    return among[copies].reshape(len(copies), -1).any(axis=1)


class Folds(Sequence[Fold]):
    """Each is kept as two bits a row, and is spelled out when it is asked for."""

    def __init__(self, parts: Array, held_out: Iterable[int], copies: Array) -> None:
        """Copies of held-out items are left out of training."""
        tests = (parts == part for part in held_out)
        self._masks = [np.packbits([~test & ~touched(copies, test), test], axis=1) for test in tests]

    def __len__(self) -> int:
        return len(self._masks)

    def __getitem__(self, index: Any) -> Any:
        return Fold(*map(np.flatnonzero, np.unpackbits(self._masks[index], axis=1)))


def k_fold(units: Array, copies: Array, strata: Array, k: int, seed: int) -> Folds:
    """`units` are the user's groups, or else `copies`."""
    return Folds(deal(units, strata, [1.0] * k, seed), range(k), copies)


def hold_out(units: Array, copies: Array, strata: Array, shares: Sequence[float], seed: int) -> Fold:
    """One split, by shares of train and test, or of train, dev and test."""
    parts = deal(units, strata, shares, seed)
    train, test, _ = Folds(parts, [len(shares) - 1], copies)[0]
    return Fold(train, test, train[parts[train] == 1])
