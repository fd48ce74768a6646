"""A translator of single words."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa

from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options, settings_of
from baseliner.nlp.saved import open_model, save_model
from baseliner.nlp.search import index
from baseliner.nlp.search.points import Dense, Found, unit_rows
from baseliner.nlp.text.strings import Texts, as_strings
from baseliner.nlp.translate.maps import LEARNERS

SUGGESTED = 5


class Searching(Options):
    index: Literal["knn", "lsh"] = "knn"


class Space:
    """One language's vectors at length 1, and the index of them."""

    def __init__(self, vectors: Vectors, centre: bool, kind: str, seed: int) -> None:
        self.vectors, self._kind, self._seed = vectors, kind, seed
        self._mean = unit_rows(vectors.matrix).mean(axis=0, dtype=np.float64).astype(np.float32) * centre
        self._index: index.Index | None = None

    def placed(self, matrix: Array) -> Array:
        return unit_rows(unit_rows(matrix) - self._mean) * matrix.any(axis=1, keepdims=True)

    def of(self, words: pa.LargeStringArray) -> Array:
        return self.placed(self.vectors.of(words))

    def nearest(self, queries: Array) -> Found:
        """Zeros have no neighbours."""
        if self._index is None:
            self._index = index.LEARNERS[self._kind]().fit(
                Dense(self.placed(self.vectors.matrix)), self._seed
            )
        found = self._index.nearest(Dense(queries), SUGGESTED)
        found.rows[~queries.any(axis=1)] = -1
        return found


def mapped(matrix: Array, r: Array) -> Array:
    """Not by BLAS, whose sums depend on the number of rows."""
    return np.einsum("ij,jk->ik", matrix, r)


class Translator:
    """Maps the source vector of a word to its nearest target words."""

    map_: Array

    def __init__(self, model: str = "procrustes", seed: int = 0, **options: Any) -> None:
        self.model, self.seed = model, seed
        self.searching, self.learner = settings_of(model, LEARNERS, options, counting=Searching)

    def between(self, source: Vectors, target: Vectors) -> Self:
        how = self.learner.centre, self.searching.index, self.seed
        self.source_, self.target_ = Space(source, *how), Space(target, *how)
        return self

    def fit(self, pairs: Iterable[tuple[str, str]], source: Any, target: Any) -> Self:
        """`source` and `target` are embeddings, such as `baseliner.load` gives.

        Pairs without vectors are passed over.
        """
        self.between(source.vectors_, target.vectors_)
        sides = np.array(list(pairs), object).reshape(-1, 2).T
        x, y = (
            own.of(as_strings(words)) for own, words in zip((self.source_, self.target_), sides, strict=True)
        )
        if not (both := x.any(axis=1) & y.any(axis=1)).any():
            raise InputError(
                "No pair has a vector for both of its words. Are source and target the right way round?"
            )
        self.map_ = self.learner.fit(x[both], y[both])
        return self

    def translations(self, words: Texts) -> list[dict[str, float]]:
        """For each word, the nearest target words with their cosines. A word without a vector has none."""
        import pyarrow.compute as pc

        if not hasattr(self, "map_"):
            raise InputError("This translator is not trained yet: call fit, or use baseliner.load.")
        x = self.source_.of(pc.utf8_trim_whitespace(as_strings(words)))
        return self.target_.vectors.named(self.target_.nearest(mapped(x, self.map_)))

    def predict(self, words: Texts) -> list[str | None]:
        return [next(iter(own), None) for own in self.translations(words)]

    def records(self, words: Texts) -> list[dict[str, Any]]:
        """What `baseliner predict` prints for each word."""
        return [
            {"translations": list(own), "cosines": list(own.values())} for own in self.translations(words)
        ]

    def save(self, folder: str | Path) -> None:
        options = self.searching.model_dump() | self.learner.model_dump()
        arrays = {
            "map": self.map_,
            **self.source_.vectors.arrays("source_"),
            **self.target_.vectors.arrays("target_"),
        }
        save_model(
            Path(folder), "translate", {"model": self.model, "seed": self.seed, "options": options}, arrays
        )

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with open_model(Path(folder)) as (saved, arrays):
            source, target = (Vectors.from_arrays(arrays, side) for side in ("source_", "target_"))
            translator = cls(saved["model"], saved["seed"], **saved["options"]).between(source, target)
            translator.map_ = arrays["map"].reshape(source.matrix.shape[1], target.matrix.shape[1])
            return translator
