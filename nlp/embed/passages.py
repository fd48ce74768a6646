"""A test of word vectors that needs no file: which of ten passages comes soon after this one?

A gap wider than any usual window lies between the two, and words that they share are left out. So no model
saw the answer, and only likeness of meaning gives it.
"""

import numpy as np

from baseliner.nlp.embed.text import Text
from baseliner.nlp.embed.vectors import Vectors, mean_rows
from baseliner.nlp.kernel import Array
from baseliner.nlp.search.points import unit_rows

_MOST, _LENGTH, _CHOICES = 3000, 30, 10


class Passages:
    def __init__(self, text: Text, seed: int) -> None:
        self.text, random = text, np.random.default_rng(seed)
        length = int(np.clip(len(text.ids) // 300, 1, _LENGTH))
        places = np.arange(0, max(len(text.ids) - 3 * length + 1, 1), 3 * length)
        starts = np.sort(random.permutation(places)[:_MOST])[:, None] + np.arange(length)
        self.firsts, sequels = (
            text.ids.take(own, mode="clip").astype(np.int32) for own in (starts, starts + 2 * length)
        )
        self.answers = random.integers(min(_CHOICES, len(starts)), size=len(starts))
        order, others = random.permutation(len(starts)), np.arange(min(_CHOICES, len(starts)))
        choices = sequels[order[(np.argsort(order)[:, None] + others - self.answers[:, None]) % len(order)]]
        shared = (choices[..., None] == self.firsts[:, None, None, :]).any(axis=-1)
        self.choices = np.where(shared, np.int32(-1), choices)

    def choose(self, vectors: Vectors) -> Array:
        """By the cosine of mean vectors, in which rare words count for more."""
        rarity = 1 / (1 + 1000 * self.text.counts / self.text.counts.sum())
        matrix = unit_rows(vectors.of(self.text.words)) * rarity.astype(np.float32)[:, None]
        firsts, choices = (
            mean_rows(matrix, own.ravel(), np.arange(0, own.size + 1, own.shape[-1]))
            for own in (self.firsts, self.choices)
        )
        usual = firsts.mean(axis=0)
        choices = unit_rows(choices - usual).reshape(len(firsts), -1, len(usual))
        return np.einsum("ij,ikj->ik", firsts - usual, choices).argmax(axis=1)
