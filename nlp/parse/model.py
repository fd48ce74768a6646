"""What every dependency parser is: a learner holds settings, and fitting it gives plain arrays."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import Field

from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options
from baseliner.nlp.parse.hashed import Table, Text
from baseliner.nlp.threads import in_parallel, shards

_SHARD_WORDS = 1 << 10
Arrays = dict[str, Array]


class Treebank(NamedTuple):
    text: Text
    heads: Array  # int32
    tags: Sequence[str]  # the coarse ones, by code
    seed: int


class Learner(Options):
    """A way to choose heads. Tags and relations are found alike for all."""

    @abstractmethod
    def fit(self, treebank: Treebank) -> Arrays: ...

    @abstractmethod
    def loaded(self, arrays: Arrays, tags: int) -> Callable[[Text], Array]:
        """A function to each word's head, for neighbouring sentences.

        Raises ValueError for damaged arrays.
        """


def all_heads(parse: Callable[[Text], Array], text: Text) -> Array:
    return np.concatenate(
        in_parallel(lambda own: parse(Text(text.atoms, own)), shards(text.offsets, _SHARD_WORDS))
    )


class NextWord(Learner):
    """The floor: each word depends on the next, and the last is the root."""

    def fit(self, treebank: Treebank) -> Arrays:
        return {}

    def loaded(self, arrays: Arrays, tags: int) -> Callable[[Text], Array]:
        def parse(text: Text) -> Array:
            lengths = np.diff(text.offsets)
            following = (
                np.arange(text.offsets[0], text.offsets[-1]) - np.repeat(text.offsets[:-1], lengths) + 2
            )
            return (following % np.repeat(lengths + 1, lengths)).astype(np.int32)

        return parse


class Averaged(Learner):
    """An averaged structured perceptron, as the tagger's."""

    epochs: int = Field(default=10, ge=1, le=1000)
    margin: float = Field(default=40, ge=0)
    dropout: float = Field(default=0.25, ge=0, lt=1)
    """The share of feature templates hidden from each training sentence."""

    def start(self, treebank: Treebank, rows_a_word: int, columns: int) -> tuple[Table, Array, Array]:
        """(an empty table, its lagged twin, the order of the sentences)"""
        table = Table.empty(min(max((rows_a_word * len(treebank.heads)).bit_length(), 14), 24), columns)
        random, size = np.random.default_rng(treebank.seed), len(treebank.text.offsets) - 1
        order = np.concatenate([random.permutation(size) for _ in range(self.epochs)])
        return table, np.zeros_like(table.weights), order
