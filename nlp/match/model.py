"""What every matcher is: a point for each text, and the cosine above which two are the same."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from baseliner.nlp.kernel import Array
from baseliner.nlp.match.examples import Examples, Pairs, Texts
from baseliner.nlp.options import Options

Points = Any
"""Rows of length 1 or 0, dense or sparse. Only rows from one call can be compared."""
_CELLS = 1 << 22


def cosines(points: Points, left: Array, right: Array) -> Array:
    """Rounded, so that equal texts tie whatever batch they were in."""
    return (points[left] * points[right]).sum(axis=1).astype(np.float64).round(5)


def nearest(points: Points, queries: Array, examples: Array) -> Array:
    """For each of `queries`, the position of the closest of `examples`."""
    parts = np.array_split(queries, len(queries) * len(examples) // _CELLS + 1)
    found = (points[part] @ points[examples].T for part in parts)
    return np.concatenate(
        [(own if isinstance(own, np.ndarray) else own.toarray()).argmax(axis=1) for own in found]
    )


def best_threshold(similarities: Array, same: Array) -> float:
    """The cut that gets most pairs right, halfway between its neighbours."""
    values, places = np.unique(similarities, return_inverse=True)
    gains = np.cumsum([0, *np.bincount(places, np.where(same, -1, 1))])
    edges, best = [values[0] - 0.002, *values, values[-1] + 0.002], int(gains.argmax())
    return round(float(edges[best] + edges[best + 1]) / 2, 6)


@dataclass(frozen=True)
class Model(ABC):
    tuned: dict[str, float] = field(default_factory=dict, kw_only=True)

    @abstractmethod
    def points(self, texts: Texts) -> Points: ...

    @abstractmethod
    def arrays(self) -> dict[str, Any]: ...

    @classmethod
    @abstractmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        """Raises ValueError if they do not fit together."""

    def with_threshold(self, texts: Texts, pairs: Pairs) -> Self:
        threshold = best_threshold(cosines(self.points(texts), pairs.left, pairs.right), pairs.same)
        return replace(self, tuned={**self.tuned, "threshold": threshold})


class Learner(Options):
    """A kind of matcher, with its settings."""

    model: ClassVar[type[Model]]

    @abstractmethod
    def fit(self, examples: Examples, seed: int) -> Model: ...
