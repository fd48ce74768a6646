"""A vector for each word, and what can be asked of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from baseliner.nlp.encoders import Encoder
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.keys import find, table_of
from baseliner.nlp.search.points import Dense, Found, unit_rows
from baseliner.nlp.text.strings import Lookup, packed, unpacked
from baseliner.nlp.text.terms import Features, WordTerms, word_terms
from baseliner.nlp.text.tokens import Tokens


@kernel
def mean_rows(matrix: Array, rows: Array, offsets: Array) -> Array:
    """The mean of each run of `rows`, passing over those that are -1. An empty one gives zeros."""
    means = np.zeros((len(offsets) - 1, matrix.shape[1]), np.float32)
    for i in range(len(means)):
        n = 0
        for row in rows[offsets[i] : offsets[i + 1]]:
            if row >= 0:
                n += 1
                for axis in range(matrix.shape[1]):
                    means[i, axis] += matrix[row, axis]
        for axis in range(matrix.shape[1]):
            means[i, axis] /= max(n, 1)
    return means


def character_ngrams(words: pa.LargeStringArray, lengths: Sequence[int]) -> WordTerms:
    return word_terms(words, Features(ngrams=0, prefix=0, chars=tuple(lengths)))


@dataclass(frozen=True)
class Subwords:
    """A vector for each character n-gram of these lengths, by its key."""

    lengths: Array
    keys: Array
    matrix: Array

    @cached_property
    def _table(self) -> Array:
        return table_of(self.keys, len(self.keys))

    def of(self, words: pa.LargeStringArray) -> Array:
        ngrams = character_ngrams(words, self.lengths.tolist())
        return mean_rows(self.matrix, find(self._table, ngrams.keys), ngrams.offsets)


@dataclass(frozen=True, eq=False)
class Vectors:
    words: pa.LargeStringArray  # distinct, the commonest first
    matrix: Array  # float32
    subwords: Subwords | None = None
    encoder: Encoder | None = None  # gives vectors in context

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def rows(self) -> Lookup:
        return Lookup(self.words)

    @cached_property
    def points(self) -> Dense:
        return Dense(self.matrix)

    def of(self, words: pa.LargeStringArray) -> Array:
        """Words x dimensions. An unknown word gets the mean of its n-grams, or else zeros."""
        rows = self.rows(words)
        found, missing = self.matrix[rows], np.flatnonzero(rows < 0)
        found[missing] = self.subwords.of(words.take(missing)) if self.subwords else 0
        return found

    def means(self, tokens: Tokens) -> Array:
        """Texts x dimensions: the mean over the words that have a vector."""
        matrix = self.of(tokens.words)
        known = np.where(matrix.any(axis=1), np.arange(len(matrix), dtype=np.int32), np.int32(-1))
        return mean_rows(matrix, known[tokens.ids], tokens.offsets)

    def nearest(self, queries: Array, k: int, besides: Array) -> Found:
        """Each query's neighbours, other than the rows in its row of `besides`. Zeros have none."""
        found = self.points.nearest(Dense(queries), min(k, len(self)) + besides.shape[1])
        barred = (found.rows[:, :, None] == besides[:, None, :]).any(axis=2) | ~queries.any(
            axis=1, keepdims=True
        )
        found.rows[barred] = -1
        return found.first(k)

    def analogies(self, questions: Array, rows: Array, k: int = 1) -> Found:
        """From questions x 3 vectors a, b and c: the words nearest b - a + c, other than those at `rows`."""
        a, b, c = (unit_rows(questions[:, i]) for i in range(3))
        return self.nearest(b - a + c, k, rows)

    def named(self, found: Found) -> list[dict[str, float]]:
        """For each query, its neighbours' cosines by word."""
        words = np.array(self.words.take(found.rows.clip(0).ravel()), object).reshape(found.rows.shape)
        cosines = found.cosines.astype(float).round(6)
        return [
            dict(zip(own[kept], scores[kept].tolist(), strict=True))
            for own, scores, kept in zip(words, cosines, found.rows >= 0, strict=True)
        ]

    def arrays(self, prefix: str = "") -> dict[str, Array]:
        parts = {f"subword_{name}": getattr(self.subwords, name) for name in _SUBWORDS if self.subwords}
        own = {**packed(self.words, "words"), "vectors": self.matrix, **parts}
        return {prefix + name: array for name, array in own.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], prefix: str = "") -> Self:
        """Raises ValueError if they do not fit together."""
        words, matrix, parts = unpacked(arrays, f"{prefix}words"), arrays[f"{prefix}vectors"], None
        if f"{prefix}subword_keys" in arrays:
            parts = Subwords(*(arrays[f"{prefix}subword_{name}"] for name in _SUBWORDS))
        _, width = matrix.shape
        if (
            len(matrix) != len(words)
            or not matrix.size
            or (parts and parts.matrix.shape != (len(parts.keys), width))
        ):
            raise ValueError("its arrays do not fit together")
        return cls(words, matrix, parts)


_SUBWORDS = ("lengths", "keys", "matrix")
