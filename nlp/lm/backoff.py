"""The form of every model: P(w | h) is stored, or else it is backoff(h) P(w | shorter h)."""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.lm.ranking import best_words
from baseliner.nlp.lm.trie import Trie, children, extendable
from baseliner.nlp.lm.vocabulary import START, UNKNOWN, Vocabulary
from baseliner.nlp.threads import in_parallel, shards

_SHARD_TOKENS = 1 << 14


@kernel
def _walk(
    stream: Array, table: Array, levels: Array, starts: Array, backoffs: Array, ends: Array, chains: Array
) -> tuple[Array, Array]:
    """(the longest stored n-gram at each position, the backoffs on the way down to it).

    chains[i, n] gets the n-gram of order n that ends at position ends[i], where there is one.
    """
    nodes, factors = stream + np.int32(1), np.ones(len(stream))
    for order in range(1, len(levels) - 2):
        for i in range(len(ends)):
            chains[i, order] = nodes[ends[i]] if nodes[ends[i]] >= levels[order] else -1
        at = extendable(nodes, stream, levels[order])
        contexts, words = np.empty(len(at), np.int32), np.empty(len(at), np.int32)
        for i in range(len(at)):
            contexts[i], words[i] = nodes[at[i] - np.uint32(1)], stream[at[i]]
        found = children(table, starts, contexts, words)
        for i in range(len(at)):
            backed_off = factors[at[i]] * backoffs[np.uint32(contexts[i])]
            factors[at[i]] = 1.0 if found[i] else backed_off
            nodes[at[i]] = max(found[i], nodes[at[i]])
    return nodes, factors


@dataclass(frozen=True)
class Backoff:
    trie: Trie
    probabilities: Array  # of each node, given its context
    backoffs: Array  # of each node below the top order
    frequencies: Array  # of each word, to break ties; 0 for one that is never suggested

    def _walk(self, stream: Array, ends: Array) -> tuple[Array, Array, Array]:
        trie, chains = self.trie, np.zeros((len(ends), self.trie.order), np.int32)
        return *_walk(stream, trie.table, trie.levels, trie.starts, self.backoffs, ends, chains), chains

    def log2probs(self, stream: Array, offsets: Array) -> Array:
        """Of each sentence."""
        _ = self.trie.table  # built once, before the threads want it

        def of_shard(shard: Array) -> Array:
            return np.add.reduceat(self.each_log2prob(stream[shard[0] : shard[-1]]), shard[:-1] - shard[0])

        return np.concatenate(in_parallel(of_shard, shards(offsets, _SHARD_TOKENS)))

    def each_log2prob(self, stream: Array) -> Array:
        """Of each position; 0 for a start mark."""
        nodes, factors, _ = self._walk(stream, np.empty(0, np.int64))
        factors *= self.probabilities.take(nodes)
        factors[stream == START] = 1
        with np.errstate(divide="ignore"):
            return np.log2(factors, out=factors)

    def chains(self, stream: Array, ends: Array) -> Array:
        """For the history up to each of `ends`, its context of each length from 0, or -1."""
        return self._walk(stream, ends)[2]

    def distribution(self, chain: Array) -> Array:
        """P(w | history) for every word."""
        starts, words = self.trie.starts, self.trie.words
        shares = np.zeros(len(self.frequencies))
        for context in chain[chain >= 0]:
            own = slice(starts[context], starts[context + 1])
            shares *= self.backoffs[context]
            shares[words[own]] = self.probabilities[own]
        return shares

    @cached_property
    def _ranking(self) -> tuple[Array, Array, threading.Lock]:
        likings = np.where(self.frequencies > 0, 1 + 1e-10 * np.log1p(self.frequencies), 0)
        likings[[UNKNOWN, START]] = 0
        return likings, np.zeros(len(self.probabilities), np.int32), threading.Lock()

    def best(self, chains: Array, count: int, among: tuple[int, int] | None = None) -> tuple[Array, Array]:
        """After each history, the `count` likeliest words of a range: (ids or -1, probabilities)."""
        (likings, ranked, lock), trie = self._ranking, self.trie
        model = trie.starts, trie.words, self.probabilities, self.backoffs, likings, ranked
        with lock:
            return best_words(chains, model, min(count, len(likings)), *(among or (0, len(likings))))

    def arrays(self, prefix: str = "") -> dict[str, Array]:
        own = {name: vars(self)[name] for name in ("probabilities", "backoffs", "frequencies")}
        own |= {name: vars(self.trie)[name] for name in ("levels", "starts", "words")}
        return {prefix + name: array for name, array in own.items()}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array], vocabulary: Vocabulary, prefix: str = "") -> Self:
        trie = Trie(*(arrays[prefix + name] for name in ("levels", "starts", "words")))
        parts = [arrays[prefix + name] for name in ("probabilities", "backoffs", "frequencies")]
        sizes = [(len(trie.words),), (len(trie.starts) - 1,), (len(vocabulary),)]
        if not trie.is_whole(len(vocabulary)) or [part.shape for part in parts] != sizes:
            raise ValueError("its arrays do not fit together")
        return cls(trie, *parts)
