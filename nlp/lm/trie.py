"""N-grams of all orders as one tree, numbered level by level.

Node 0 is the empty context, node 1 + w is the word w, and a node's children add one word on the right.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.lanes import prefetch
from baseliner.nlp.lm.vocabulary import START

MOST_ORDER = 6
_AHEAD = 16  # how many look-ups are in flight
_LOW = 0xFFFFFFFF


@step
def _home(table: Array, context: int, word: int) -> np.uint64:
    key = (np.uint64(context) << np.uint64(32) | np.uint64(word)) * np.uint64(0x9E3779B97F4A7C15)
    key = (key ^ key >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9)
    return (key >> np.uint64(32)) * np.uint64(len(table)) >> np.uint64(32)


@step
def _after(table: Array, slot: np.uint64) -> np.uint64:
    return slot + np.uint64(1) if slot + np.uint64(1) < np.uint64(len(table)) else np.uint64(0)


@kernel
def _fill(table: Array, starts: Array, words: Array, first: int) -> None:
    """Enter the children of the contexts from `first` on. A slot holds word << 32 | node, or 0."""
    base = starts[first]
    homes = np.zeros(starts[-1] - base + _AHEAD, np.uint32)
    for context in range(first, len(starts) - 1):
        for node in range(starts[context], starts[context + 1]):
            homes[node - base] = _home(table, context, words[node])
    for node in range(base, starts[-1]):
        prefetch(table, homes[node - base + _AHEAD])
        slot = np.uint64(homes[node - base])
        while table[slot]:
            slot = _after(table, slot)
        table[slot] = np.uint64(words[node]) << np.uint64(32) | np.uint64(node)


@kernel
def extendable(nodes: Array, stream: Array, first: int) -> Array:
    """The positions that follow a node from `first` on, in the same sentence."""
    positions, n = np.empty(len(stream), np.uint32), np.uint64(0)
    for i in range(1, len(stream)):
        positions[n] = i
        n += np.uint64((nodes[np.uint64(i - 1)] >= first) & (stream[i] != START))
    return positions[:n]


@kernel
def children(table: Array, starts: Array, contexts: Array, words: Array) -> Array:
    """The node that extends each context by its word, or 0."""
    found = np.empty(len(contexts), np.int32)
    for i in range(len(contexts)):
        ahead = np.uint64(min(i + _AHEAD, len(contexts) - 1))
        prefetch(table, _home(table, contexts[ahead], words[ahead]))
        prefetch(starts, contexts[ahead])
        context: Any = np.uint32(contexts[i])
        slot, least = (
            _home(table, context, words[i]),
            np.uint64(words[i]) << np.uint64(32) | np.uint64(starts[context]),
        )
        size = np.uint64(starts[context + np.uint32(1)] - starts[context])
        while table[slot] and table[slot] - least >= size:  # not this word among this context's children
            slot = _after(table, slot)
        found[i] = table[slot] & np.uint64(_LOW)
    return found


@dataclass(frozen=True)
class Trie:
    levels: Array  # the n-grams of order n are nodes levels[n]:levels[n + 1]
    starts: Array  # int32; below the top order, node h has the children starts[h]:starts[h + 1], by word
    words: Array  # int32, the last word of each node

    @classmethod
    def of_words(cls, size: int) -> Trie:
        return cls(
            np.array([0, 1, 1 + size]), np.array([1, 1 + size], np.int32), np.arange(-1, size, dtype=np.int32)
        )

    @property
    def order(self) -> int:
        return len(self.levels) - 2

    def grown(self, keys: Array) -> Trie:
        """With one more order, from its distinct `context << 32 | word` keys in ascending order."""
        first, stop = self.levels[-2:]
        sizes = np.bincount((keys >> 32) - first, minlength=stop - first)
        starts = np.concatenate([self.starts, (stop + np.cumsum(sizes)).astype(np.int32)])
        return Trie(
            np.append(self.levels, stop + len(keys)),
            starts,
            np.concatenate([self.words, keys.astype(np.int32)]),
        )

    def cut(self, order: int) -> Trie:
        return Trie(
            self.levels[: order + 2],
            self.starts[: self.levels[order] + 1],
            self.words[: self.levels[order + 1]],
        )

    def contexts(self) -> Array:
        """Of each node; the root is its own."""
        return np.repeat(
            np.arange(-1, len(self.starts) - 1, dtype=np.int32), np.diff(self.starts, prepend=0)
        ).clip(0)

    def table_from(self, order: int) -> Array:
        """What `children` needs to find the n-grams of this order and above."""
        table = np.zeros(2 * (self.levels[-1] - self.levels[order]) + 1, np.uint64)
        _fill(table, self.starts, self.words, self.levels[order - 1])
        return table

    @cached_property
    def table(self) -> Array:
        return self.table_from(2)

    def is_whole(self, size: int) -> bool:
        """Whether a kernel stays inside the arrays, with a vocabulary of this size."""
        return bool(
            self.order >= 1
            and self.levels[:3].tolist() == [0, 1, 1 + size]
            and (len(self.starts), len(self.words)) == (self.levels[-2] + 1, self.levels[-1])
            and np.array_equal(self.starts[self.levels[:-1]], self.levels[1:])
            and (np.diff(self.starts) >= 0).all()
            and 0 <= self.words[1:].min() <= self.words.max() < size
        )
