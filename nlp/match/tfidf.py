"""The cosine of TF-IDF vectors: the floor."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from baseliner.nlp.classify.weighting import idf
from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import find, table_of
from baseliner.nlp.match.examples import Examples, Texts
from baseliner.nlp.match.model import Learner, Model, Points
from baseliner.nlp.text.strings import string_keys


def term_counts(ids: Array, offsets: Array, width: int) -> Any:
    from scipy.sparse import csr_array

    counts = csr_array((np.ones(len(ids)), ids, offsets), (len(offsets) - 1, width), copy=True)
    counts.sum_duplicates()
    return counts


def column_idf(counts: Any) -> Array:
    return idf(counts.shape[0])[np.bincount(counts.indices, minlength=counts.shape[1])]


@dataclass(frozen=True)
class Weights(Model):
    keys: Array
    weights: Array  # and last, that of an unseen word: two texts that share one are still alike

    @cached_property
    def _table(self) -> Array:
        return table_of(self.keys, len(self.keys))

    def points(self, texts: Texts) -> Points:
        tokens = texts.tokens
        matrix = term_counts(tokens.ids, tokens.offsets, len(tokens.words) + 1)
        matrix.data *= self.weights[find(self._table, string_keys(tokens.words))][matrix.indices]
        matrix.data /= np.repeat(np.sqrt((matrix * matrix).sum(axis=1)), np.diff(matrix.indptr))
        return matrix

    def arrays(self) -> dict[str, Any]:
        return {"keys": self.keys, "weights": self.weights}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        return cls(arrays["keys"], arrays["weights"].reshape(len(arrays["keys"]) + 1))


class TfIdf(Learner):
    model = Weights

    def fit(self, examples: Examples, seed: int) -> Weights:
        tokens = examples.texts.tokens
        seen = np.unique(tokens.ids)
        weights = column_idf(term_counts(tokens.ids, tokens.offsets, len(tokens.words) + 1))
        model = Weights(string_keys(tokens.words)[seen], weights[np.append(seen, -1)])
        return model.with_threshold(examples.texts, examples.pairs(np.random.default_rng(seed)))
