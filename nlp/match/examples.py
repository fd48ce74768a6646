"""What a matcher learns from: pairs marked same or different, or texts that match when their labels do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from baseliner.nlp.kernel import Array
from baseliner.nlp.text.tokens import Tokens

MANY_CLASSES = 20
"""From this many, whole classes are held out, and a matcher is scored on meanings that it never saw."""
_LARGEST_UNIT = 0.05  # of the pairs


class Texts(NamedTuple):
    raw: pa.LargeStringArray
    tokens: Tokens
    encoded: Array | None = None  # a frozen encoder's vector of each

    def take(self, rows: Array) -> Texts:
        return Texts(
            self.raw.take(rows), self.tokens.take(rows), None if self.encoded is None else self.encoded[rows]
        )


class Pairs(NamedTuple):
    left: Array  # rows of some texts
    right: Array
    same: Array

    @classmethod
    def joined(cls, parts: Sequence[Pairs]) -> Pairs:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def partners(labels: Array, random: np.random.Generator, share_same: float = 0.5) -> Pairs:
    """One for each text: of its own class for `share_same` of them, and else of another, if any."""
    size, order = len(labels), np.argsort(labels, kind="stable")
    starts, stops = (np.searchsorted(labels[order], labels, side) for side in ("left", "right"))
    sizes, place = stops - starts, np.argsort(order)
    same = ((random.permutation(size) < share_same * size) & (sizes > 1)) | (sizes == size)
    within = starts + (place - starts + random.integers(1, sizes.clip(2))) % sizes
    outside = (stops + random.integers((size - sizes).clip(1))) % size
    return Pairs(np.arange(size), order[np.where(same, within, outside)], same)


def components(edges: Array, size: int) -> Array:
    """A code for each of `size` nodes, equal for those that `edges` connect."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    return connected_components(coo_array((np.ones(len(edges)), edges.T), (size, size)), directed=False)[1]


def pair_units(copies: Array) -> Array:
    """Pairs that share a text stay together. Where that chains too many, they go by their first text."""
    units = components(copies, size := copies.max() + 1)[copies[:, 0]]
    chained = np.bincount(units)[units] > _LARGEST_UNIT * len(units)
    return np.where(chained, size + copies[:, 0], units)


@dataclass(frozen=True)
class Examples:
    """An item is one text with a class, or two texts in a row with 1 for same and 0 for different."""

    texts: Texts
    labels: Array

    @property
    def paired(self) -> bool:
        return len(self.texts.raw) > len(self.labels)

    @cached_property
    def copies(self) -> Array:
        """Items x their texts."""
        return self.texts.tokens.copies().reshape(len(self.labels), -1)

    @property
    def units(self) -> Array:
        """What stays on one side of a split."""
        if self.paired:
            return pair_units(self.copies)
        return self.labels if len(np.unique(self.labels)) >= MANY_CLASSES else self.copies[:, 0]

    @property
    def meanings(self) -> Array:
        """A code for each text, equal for those that are known to match."""
        if not self.paired:
            return self.labels
        return components(self.copies[self.labels == 1], self.copies.max() + 1)[self.copies.ravel()]

    def text_rows(self, items: Array) -> Array:
        return (2 * items[:, None] + [0, 1]).ravel() if self.paired else items

    def take(self, items: Array) -> Examples:
        return Examples(self.texts.take(self.text_rows(items)), self.labels[items])

    def pairs(
        self, random: np.random.Generator, items: Array | None = None, share_same: float = 0.5
    ) -> Pairs:
        """One for each of `items`, among their own texts."""
        items = np.arange(len(self.labels)) if items is None else items
        if self.paired:
            return Pairs(2 * items, 2 * items + 1, self.labels[items] == 1)
        left, right, same = partners(self.labels[items], random, share_same)
        return Pairs(items[left], items[right], same)
