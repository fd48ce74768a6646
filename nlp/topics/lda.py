"""Latent Dirichlet allocation (Blei et al. 2003)."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
from pydantic import Field

from baseliner.nlp.embed.text import Text
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.keys import find, table_of
from baseliner.nlp.lanes import add, dot, padded
from baseliner.nlp.options import Options, Several
from baseliner.nlp.text.strings import string_keys
from baseliner.nlp.text.tokens import Tokens
from baseliner.nlp.threads import in_parallel, offsets_of, shards
from baseliner.nlp.topics.gibbs import Sampler

_STEPS, _SHARD_TOKENS = 25, 1 << 14
_FIT_EVERY, _AVERAGED = 5, 5


@kernel
def _infer(ids: Array, offsets: Array, chances: Array, alpha: Array, stride: int) -> tuple[Array, Array]:
    """(each document's shares of topics from every `stride`-th word, the log2 probability of the other
    words)"""
    shares, bits = np.zeros((len(offsets) - 1, chances.shape[1]), np.float32), np.zeros(len(offsets) - 1)
    pull, prior = np.empty((1, chances.shape[1]), np.float32), alpha.sum()
    for row in range(len(shares)):
        own = ids[offsets[row] : offsets[row + 1]]
        seen = len(own[::stride])
        shares[row, : len(alpha)] = alpha / prior
        for _ in range(_STEPS):
            pull[:] = 0
            for word in own[::stride]:
                add(pull, 0, chances, word, 1 / dot(shares, row, chances, word))
            for k in range(len(alpha)):
                shares[row, k] = (alpha[k] + shares[row, k] * pull[0, k]) / (prior + seen)
        for i in range(len(own)):
            if i % stride:
                bits[row] += np.log2(np.float64(dot(shares, row, chances, own[i])))
    return shares[:, : len(alpha)], bits


@dataclass(frozen=True)
class Topics:
    """The largest topic comes first."""

    words: pa.LargeStringArray
    chances: Array  # words x topics: P(word | topic)
    alpha: Array
    tuned: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def _loaded(self) -> tuple[Array, Array]:
        return table_of(string_keys(self.words), len(self.words)), padded(self.chances, np.float32)

    @cached_property
    def _tops(self) -> dict[int, Array]:
        return {}

    def known(self, tokens: Tokens) -> tuple[Array, Array]:
        """(ids, offsets), without the words that are outside the vocabulary."""
        ids = find(self._loaded[0], string_keys(tokens.words))[tokens.ids]
        return ids[ids >= 0], offsets_of(ids >= 0)[tokens.offsets]

    def _each(self, ids: Array, offsets: Array, stride: int, part: int) -> Array:
        chances = self._loaded[1]
        parts = in_parallel(
            lambda own: _infer(ids, own, chances, self.alpha, stride), shards(offsets, _SHARD_TOKENS)
        )
        return np.concatenate([own[part] for own in parts])

    def shares(self, tokens: Tokens) -> Array:
        """Documents x topics."""
        return self._each(*self.known(tokens), 1, 0)

    def completion(self, tokens: Tokens) -> tuple[Array, Array]:
        """Every other word gives a document's shares: (the log2 probability of the rest, how many they
        are)."""
        ids, offsets = self.known(tokens)
        return self._each(ids, offsets, 2, 1), np.diff(offsets) // 2

    def top(self, count: int) -> Array:
        """Topics x count: the likeliest words of each."""
        if count not in self._tops:
            self._tops[count] = np.argsort(-self.chances.T, axis=1, kind="stable")[:, :count].copy()
        return self._tops[count]


class Lda(Options):
    topics: Several[Annotated[int, Field(ge=1, le=2000)]] = Field(default=(10, 20, 50), min_length=1)
    """A run compares one model for each number; a single model takes the first."""
    sweeps: int = Field(default=200, ge=1, le=100_000)
    alpha: float | None = Field(default=None, ge=1e-4)
    """The prior on a document's shares. By default each topic has its own, which is fitted."""
    beta: float = Field(default=0.01, ge=1e-6)
    """The prior on a topic's words."""

    def fit(self, text: Text, seed: int = 0) -> Topics:
        topics = self.topics[0]
        sampler = Sampler(
            text.ids, text.offsets, len(text.words), np.full(topics, self.alpha or 0.1), self.beta, seed
        )
        expected, averaged = np.zeros_like(sampler.words), 0
        for left in range(self.sweeps - 1, -1, -1):
            counted = left % 2 == 0 and left <= self.sweeps // _AVERAGED
            sampler.sweep(expected if counted else None)
            averaged += counted
            if self.alpha is None and left % _FIT_EVERY == 0 and left < 0.9 * self.sweeps:
                sampler.fit_alpha()
        counts = expected[:, :topics].astype(np.float64) / averaged + self.beta
        order = np.argsort(-counts.sum(axis=0), kind="stable")
        return Topics(
            text.words, (counts / counts.sum(axis=0))[:, order].astype(np.float32), sampler.alpha[order]
        )


LEARNERS: dict[str, type[Lda]] = {"lda": Lda}
