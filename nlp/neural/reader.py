"""A network with its vocabulary: from tokens to rows of embeddings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import find, number, table_of
from baseliner.nlp.neural.network import Inputs, Network, Shape
from baseliner.nlp.neural_settings import Training
from baseliner.nlp.tag.spelling import ATTRIBUTES, FORM, LOWER, PREFIX, SHAPE, SUFFIX, spelling
from baseliner.nlp.text.tokens import Tokens

BIGRAM = ATTRIBUTES
"""The terms of a token are columns of its `spelling`, or this: the token with the one before it."""
WORDS = (FORM, PREFIX + 3)
PAIRS = (*WORDS, BIGRAM)
SPELLED = (LOWER, SHAPE, PREFIX + 2, SUFFIX + 1, SUFFIX + 2)
_ODD = np.uint64(0x9E3779B97F4A7C15)
_GIVEN_SPREAD = 0.3


def _keys(tokens: Tokens, terms: Sequence[int], extras: Sequence[Array]) -> Array:
    """Tokens x terms. Each column has keys of its own."""
    spelled = spelling(tokens.words)

    def column(term: int) -> Array:
        if term != BIGRAM:
            return spelled[tokens.ids, term]
        before = np.roll(column(FORM), 1)
        before[tokens.offsets[:-1][tokens.lengths > 0]] = 0
        return before * _ODD + column(FORM)

    keys = np.column_stack([*map(column, terms), *extras])
    return keys + np.arange(keys.shape[1], dtype=np.uint64) * _ODD


@dataclass(frozen=True)
class Reader:
    """Key `i` has row `i + 1`. Unknown keys share any rows after those by their hash, or else take row 0."""

    terms: Array
    keys: Array
    network: Network

    @classmethod
    def untrained(
        cls,
        tokens: Tokens,
        terms: Sequence[int],
        shape: Shape,
        settings: Training,
        seed: int,
        given: Vectors | None = None,
        extras: Sequence[Array] = (),
    ) -> Self:
        """It knows the terms of `tokens` and the `given` words, and has `shape.terms` rows to spare."""
        keys = _keys(tokens, terms, extras).ravel()
        if given is not None:
            keys = np.concatenate([keys, spelling(given.words)[:, terms[0]]])
            shape = shape._replace(dimensions=given.matrix.shape[1])
        keys = keys[number(keys, len(keys) // 8)[1]]
        network = Network(shape._replace(terms=1 + len(keys) + shape.terms), seed, settings.dropout)
        reader = cls(np.array(terms), keys, network)
        if given is not None:
            reader._start_from(given, tokens)
        return reader

    def _start_from(self, given: Vectors, tokens: Tokens) -> None:
        scale = _GIVEN_SPREAD / (given.matrix.std() or 1)
        for words in (tokens.words, given.words):
            rows, first = np.unique(
                find(self._table, spelling(words)[:, self.terms[0]].copy()) + 1, return_index=True
            )
            self.network.embedding.matrix[rows[rows > 0]] = given.of(words.take(first[rows > 0])) * scale

    @cached_property
    def _table(self) -> Array:
        return table_of(self.keys, len(self.keys))

    def inputs(self, tokens: Tokens, extras: Sequence[Array] = ()) -> Inputs:
        keys = _keys(tokens, self.terms.tolist(), extras)
        ids = find(self._table, keys.ravel()).reshape(keys.shape) + 1
        if spare := self.network.shape.terms - 1 - len(self.keys):
            ids[ids == 0] = 1 + len(self.keys) + (keys[ids == 0] >> 32) % spare
        return Inputs(ids, tokens.offsets)

    def arrays(self) -> dict[str, Array]:
        return {
            "terms": self.terms,
            "term_keys": self.keys,
            "size": np.array(len(self.keys)),
            **self.network.arrays(),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], outputs: int | None = None) -> Self:
        """Raises ValueError if they do not fit together."""
        reader = cls(arrays["terms"], arrays["term_keys"], Network.from_arrays(arrays))
        shape = reader.network.shape
        if not len(reader.keys) == arrays["size"] < shape.terms or outputs not in (None, shape.outputs):
            raise ValueError("its arrays do not fit together")
        return reader
