"""The document-term matrix. It is counted once, and every fold and model reads it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.keys import Numbering, mix, number
from baseliner.nlp.sparse import Rows
from baseliner.nlp.spill import read_column, rest, room, spans, write_columns
from baseliner.nlp.text.characters import SPACELESS, character_kinds, decode
from baseliner.nlp.text.strings import as_strings, buffers, string_keys
from baseliner.nlp.text.terms import KINDS, LONGEST_NGRAM, PHRASE, Features, word_terms
from baseliner.nlp.text.tokens import Tokens
from baseliner.nlp.threads import in_parallel, offsets_of, shards

SHARD_TOKENS = 1 << 15
SPACELESS_NGRAMS = 3
"""Characters of a script without spaces are joined up to this length, whatever `ngrams` says."""
_WAVE = 128
_ORDERS = LONGEST_NGRAM + 1


@dataclass(frozen=True)
class Counts:
    """Columns are terms, commonest first, which keeps the busy weights in the CPU's cache.

    The entries of a row stay in text order, so no sum over a row depends on the rest of the corpus.
    """

    matrix: Rows
    keys: Array  # uint64
    kinds: Array  # uint8, an index into KINDS

    def save(self, folder: Path, spell: Callable[[slice], pa.LargeStringArray]) -> None:
        """`spell` gives some of the terms as text."""

        def vocabulary() -> None:
            kinds = pa.DictionaryArray.from_arrays(self.kinds.view(np.int8), KINDS)
            table = pa.table({"key": self.keys, "kind": kinds})
            schema, path = (
                table.schema.append(pa.field("term", pa.large_string())),
                folder / "vocabulary.parquet",
            )
            with pq.ParquetWriter(path, schema, use_dictionary=["kind"], write_statistics=False) as writer:
                for span in spans(len(table), 16 * len(table)):
                    writer.write_table(table[span].append_column("term", [spell(span)]))

        def counts() -> None:
            write_columns(
                folder / "counts.parquet", {"term": self.matrix.columns, "count": self.matrix.values}
            )
            write_columns(folder / "documents.parquet", {"terms": np.diff(self.matrix.offsets)})

        in_parallel(lambda write: write(), [vocabulary, counts])

    @classmethod
    def load(cls, folder: Path) -> Self:
        offsets = offsets_of(read_column(folder / "documents.parquet", "terms"))
        matrix = Rows(offsets, *(read_column(folder / "counts.parquet", name) for name in ("term", "count")))
        kinds = pq.ParquetFile(folder / "vocabulary.parquet").read(["kind"])["kind"].combine_chunks()
        codes = np.array([KINDS.index(kind) for kind in kinds.dictionary.to_pylist()], np.uint8)
        return cls(
            matrix, read_column(folder / "vocabulary.parquet", "key"), codes[np.asarray(kinds.indices)]
        )


@kernel
def _spaceless(data: Array, offsets: Array, kinds: Array) -> Array:
    flags = np.empty(len(offsets) - 1, np.bool_)
    for i in range(len(flags)):
        flags[i] = kinds[decode(data, offsets[i], offsets[i + 1])[0]] == SPACELESS
    return flags


@kernel
def _occurrences(
    ids: Array,
    offsets: Array,
    word_keys: Array,
    spaceless: Array,
    ngrams: int,
    starts: Array,
    term_keys: Array,
) -> tuple[Array, Array, Array]:
    """Every term occurrence in text order: (keys, origins, row offsets).

    The origin of a word's term `t` is `-1 - t`; that of a phrase is `position * _ORDERS + length`.
    """
    most = (offsets[-1] - offsets[0]) * (max(ngrams, SPACELESS_NGRAMS) - 1)
    for i in range(offsets[0], offsets[-1]):
        most += starts[ids[i] + 1] - starts[ids[i]]
    keys, origins = np.empty(most, np.uint64), np.empty(most, np.int64)
    ends = np.zeros(len(offsets), np.int64)
    n = np.uint64(0)
    for row in range(len(offsets) - 1):
        stop = offsets[row + 1]
        for i in range(offsets[row], stop):
            word = np.uint32(ids[np.uint64(i)])
            for term in range(starts[word], starts[word + 1]):
                keys[n], origins[n] = term_keys[np.uint64(term)], -1 - term
                n += np.uint64(1)
            key, joined = word_keys[word], spaceless[word]
            longest = max(ngrams, SPACELESS_NGRAMS) if joined else ngrams
            for j in range(i + 1, min(i + longest, stop)):
                following = np.uint32(ids[np.uint64(j)])
                joined &= spaceless[following]
                if j - i >= ngrams and not joined:
                    break
                key = mix(key, word_keys[following])
                keys[n], origins[n] = key, i * _ORDERS + j - i + 1
                n += np.uint64(1)
        ends[row + 1] = n
    return keys[:n], origins[:n], ends


@kernel
def _tally(ids: Array, offsets: Array, width: int) -> tuple[Rows, Array]:
    """(the counts of the ids in each row, the number of rows that hold each id)"""
    frequencies = np.zeros(width, np.int32)
    columns, values = np.empty(len(ids), np.uint32), np.empty(len(ids), np.float32)
    ends = np.zeros(len(offsets), np.int64)
    place = np.full(width, -1, np.int64)  # where each id was last written
    n = 0
    for row in range(len(offsets) - 1):
        before = n
        for i in range(offsets[row], offsets[row + 1]):
            column = np.uint32(ids[np.uint64(i)])
            if place[column] >= before:
                values[np.uint64(place[column])] += 1
            else:
                place[column], columns[np.uint64(n)], values[np.uint64(n)] = n, column, 1
                frequencies[column] += 1
                n += 1
        ends[row + 1] = n
    return Rows(ends, columns[:n], values[:n]), frequencies


@kernel
def _renumber(columns: Array, new: Array) -> None:
    for i in range(len(columns)):
        columns[i] = new[columns[i]]


class Shard(NamedTuple):
    """The counts of some neighbouring texts, with columns of their own."""

    matrix: Rows
    keys: Array
    origins: Array
    frequencies: Array


class Counter:
    """Counts the terms of one tokenised corpus."""

    def __init__(self, tokens: Tokens, features: Features) -> None:
        self.tokens = tokens
        self.ngrams = features.ngrams
        self.word_terms = word_terms(tokens.words, features)
        self.word_keys = string_keys(tokens.words)
        self.spaceless = _spaceless(*buffers(tokens.words), character_kinds())
        self.shards = shards(tokens.offsets, SHARD_TOKENS)

    def count_shard(self, offsets: Array) -> Shard:
        terms = self.word_terms
        keys, origins, ends = _occurrences(
            self.tokens.ids, offsets, self.word_keys, self.spaceless, self.ngrams, terms.offsets, terms.keys
        )
        ids, first = number(keys, len(keys) // 2)
        matrix, frequencies = _tally(ids, ends, len(first))
        return Shard(matrix, keys[first], origins[first], frequencies)

    def _in_order_met(self) -> Shard:
        """All the shards as one. They are counted a wave at a time, so that few are in memory at once."""
        ids, own_terms = self.tokens.ids, np.diff(self.word_terms.offsets)
        phrases = (max(self.ngrams, SPACELESS_NGRAMS * bool(self.spaceless.any()), 1) - 1) * len(ids)
        most = int(phrases + sum(own_terms.take(ids[span]).sum() for span in spans(len(ids))))
        columns, values = room(most, np.uint32), room(most, np.float32)
        numbering, frequencies, done = Numbering(min(most, 1 << 22) // 4), np.zeros(0, np.int32), 0
        keys, origins, lengths = [], [], []
        for wave in range(0, len(self.shards), _WAVE):
            for part in in_parallel(self.count_shard, self.shards[wave : wave + _WAVE]):
                (merged, first), span = numbering.add(part.keys), slice(done, done + len(part.matrix.values))
                if numbering.size > len(frequencies):
                    frequencies = np.pad(frequencies, (0, numbering.size))
                frequencies[merged] += part.frequencies
                columns[span], values[span], done = (
                    merged.take(part.matrix.columns),
                    part.matrix.values,
                    span.stop,
                )
                keys.append(part.keys[first])
                origins.append(part.origins[first])
                lengths.append(np.diff(part.matrix.offsets))
            rest()
        frequencies, matrix = (
            frequencies[: numbering.size],
            Rows(offsets_of(np.concatenate(lengths)), columns[:done], values[:done]),
        )
        del numbering
        return Shard(matrix, np.concatenate(keys), np.concatenate(origins), frequencies)

    def count(self) -> tuple[Counts, Array]:
        """(the counts, where each term first came from)."""
        matrix, keys, origins, frequencies = self._in_order_met()
        order = np.argsort(~np.minimum(frequencies, 0xFFFF).astype(np.uint16), kind="stable")
        rank = np.empty(len(order), np.uint32)
        rank[order] = np.arange(len(order), dtype=np.uint32)
        for span in spans(len(matrix.columns)):
            _renumber(matrix.columns[span], rank)
        keys, origins = keys[order], origins[order]
        kinds = np.append(self.word_terms.kinds, np.uint8(PHRASE))[np.maximum(-1 - origins, -1)]
        return Counts(matrix, keys, kinds), origins

    def spell(self, origins: Array) -> pa.LargeStringArray:
        """The terms that came from `origins`, as text."""
        import pyarrow.compute as pc

        lengths = np.where(origins < 0, 1, origins % _ORDERS)
        ends = offsets_of(lengths)
        origin = np.repeat(origins, lengths)
        position = origin // _ORDERS + np.arange(ends[-1]) - np.repeat(ends[:-1], lengths)
        in_text = self.tokens.ids[np.maximum(position, 0)]
        pieces = np.where(origin < 0, len(self.tokens.words) - 1 - origin, in_text)
        pool = pa.concat_arrays([self.tokens.words, self.word_terms.spelled()])
        return pc.binary_join(pa.LargeListArray.from_arrays(ends, pool.take(pieces)), as_strings([" "])[0])


def count(tokens: Tokens, features: Features | None = None) -> Counts:
    """The document-term matrix of `tokens`."""
    return Counter(tokens, features or Features()).count()[0]
