"""The n-grams of a corpus, counted once. A fold's counts are these, less those of the sentences left out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow.parquet as pq

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.lm.trie import Trie, children, extendable
from baseliner.nlp.lm.vocabulary import START, Vocabulary
from baseliner.nlp.spill import read_column, room, spans, write_columns
from baseliner.nlp.text.strings import as_strings
from baseliner.nlp.threads import in_parallel, offsets_of, shards

SHARD_TOKENS = 1 << 17
MOST_NGRAMS = 2**31 - 1


def _distinct(keys: Array) -> Array:
    keys.sort()
    return keys[np.append(True, keys[1:] != keys[:-1])[: len(keys)]]


def _union(waves: Iterable[list[Array]]) -> Array:
    """The distinct keys of all waves, in memory that grows with their number and not with the text."""
    held = [np.empty(0, np.int64)]
    for wave in waves:
        if sum(map(len, held[1:])) > len(held[0]) // 2:
            held = [_distinct(np.concatenate(held))]
        held += wave
    return _distinct(np.concatenate(held))


@kernel
def _tally(counts: Array, longest: Array) -> None:
    for node in longest:
        counts[np.uint32(node)] += node != 1 + START


@kernel
def _pass_down(counts: Array, suffixes: Array) -> None:
    """An n-gram occurs where it is the longest, and wherever one that ends with it does."""
    for node in range(len(counts) - 1, 0, -1):
        counts[np.uint32(suffixes[node])] += counts[node]


@kernel
def _shorten(nodes: Array, stop: int, suffixes: Array) -> Array:
    ends = nodes.copy()
    for i in range(len(ends)):
        while ends[i] >= stop:
            ends[i] = suffixes[np.uint32(ends[i])]
    return ends


@kernel
def _take_away(counts: Array, longest: Array, offsets: Array, rows: Array, suffixes: Array) -> None:
    for row in rows:
        for node in longest[offsets[row] + 1 : offsets[row + 1]]:
            while node:
                counts[node] -= 1
                node = suffixes[node]
        counts[0] -= offsets[row + 1] - offsets[row] - 1


@dataclass(frozen=True)
class Ngrams:
    """A context that begins with the one start mark stands for one padded with as many as it takes."""

    vocabulary: Vocabulary
    trie: Trie
    suffixes: Array  # of each node: the same n-gram without its first word
    counts: Array  # of each node; the root has the number of words and end marks
    longest: Array  # at each position of the stream: the longest n-gram that ends there
    offsets: Array  # of the sentences in the stream

    @classmethod
    def count(cls, vocabulary: Vocabulary, stream: Array, offsets: Array, order: int) -> Self:
        """Order by order, each shard finds its distinct n-grams, and then their numbers among all."""
        trie, longest = Trie.of_words(len(vocabulary)), room(len(stream), np.int32)
        suffixes = [np.zeros(1 + len(vocabulary), np.int32)]
        for span in spans(len(stream)):
            np.add(stream[span], 1, out=longest[span])
        parts = [
            (longest[own[0] : own[-1]], stream[own[0] : own[-1]]) for own in shards(offsets, SHARD_TOKENS)
        ]

        def keys_of(first: int, part: tuple[Array, Array]) -> Array:
            at = extendable(*part, first)
            return _distinct(part[0].take(at - 1).astype(np.int64) << 32 | part[1].take(at))

        def number(trie: Trie, table: Array, part: tuple[Array, Array]) -> None:
            nodes, words = part
            at = extendable(nodes, words, trie.levels[-3])
            found = children(table, trie.starts, nodes.take(at - 1), words.take(at))
            suffixes[-1][found - trie.levels[-2]], nodes[at] = nodes.take(at), found

        def in_waves(work: Callable[[tuple[Array, Array]], Any]) -> Iterator[list[Any]]:
            return (in_parallel(work, parts[span]) for span in spans(len(parts), len(stream)))

        for n in range(2, order + 1):
            keys = _union(in_waves(partial(keys_of, trie.levels[-2])))
            if trie.levels[-1] + len(keys) > MOST_NGRAMS:
                raise InputError(f"There are more than {MOST_NGRAMS:,} distinct n-grams: lower the order.")
            trie = trie.grown(keys)
            suffixes.append(np.empty(len(keys), np.int32))
            del keys
            list(in_waves(partial(number, trie, trie.table_from(n))))
        joined = np.concatenate(suffixes)
        counts = np.zeros(len(joined), np.int32)
        for span in spans(len(longest)):
            _tally(counts, longest[span])
        _pass_down(counts, joined)
        return cls(vocabulary, trie, joined, counts, longest, offsets)

    @cached_property
    def anchored(self) -> Array:
        """Whether each node begins with the start mark."""
        anchored, span = np.zeros(len(self.counts), bool), np.array([1 + START, 2 + START])
        for order in range(1, self.trie.order + 1):
            anchored[span[0] : span[1]] = True
            span = self.trie.starts[span] if order < self.trie.order else span
        return anchored

    def without(self, rows: Array, counts: Array) -> Array:
        """`counts`, less those of the sentences `rows`."""
        counts = counts.copy()
        for span in spans(len(rows), len(self.longest)):
            _take_away(counts, self.longest, self.offsets, rows[span], self.suffixes)
        return counts

    def shortened(self, nodes: Array, order: int) -> Array:
        """The ends of `nodes` that are at most `order` long."""
        return (
            _shorten(nodes, self.trie.levels[order + 1], self.suffixes) if order < self.trie.order else nodes
        )

    def save(self, folder: Path) -> None:
        trie = self.trie
        orders = np.repeat(np.arange(trie.order + 1, dtype=np.int8), np.diff(trie.levels))
        nodes = {
            "context": trie.contexts(),
            "word": trie.words,
            "suffix": self.suffixes,
            "count": self.counts,
        }
        tables = {
            "ngrams": {"order": orders, **nodes},
            "orders": {"ngrams": np.diff(trie.levels)},
            "vocabulary": {"word": self.vocabulary.words},
            "positions": {"ngram": self.longest},
            "sentences": {"positions": np.diff(self.offsets)},
        }
        in_parallel(lambda name: write_columns(folder / f"{name}.parquet", tables[name]), tables)

    @classmethod
    def load(cls, folder: Path) -> Self:
        def column(file: str, name: str) -> Array:
            return read_column(folder / f"{file}.parquet", name)

        levels = offsets_of(column("orders", "ngrams"))
        starts = 1 + offsets_of(np.bincount(column("ngrams", "context")[1:], minlength=levels[-2]))
        return cls(
            Vocabulary(as_strings(pq.read_table(folder / "vocabulary.parquet")["word"])),
            Trie(levels, starts.astype(np.int32), column("ngrams", "word")),
            column("ngrams", "suffix"),
            column("ngrams", "count"),
            column("positions", "ngram"),
            offsets_of(column("sentences", "positions")),
        )
