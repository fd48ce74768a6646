"""The two indexes, by the names that users type."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from pydantic import Field

from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options
from baseliner.nlp.search.lsh import Tables
from baseliner.nlp.search.points import Found, Points

_TUNING_QUERIES = 200


@dataclass(frozen=True)
class Index:
    nearest: Callable[[Any, int], Found]
    """(queries, k)"""
    tuned: dict[str, int] = field(default_factory=dict)


def recalled(found: Found, exact: Found) -> tuple[Array, Array]:
    """For each query, (true neighbours found, true neighbours). One that ties with the last is as good."""
    wanted = (exact.rows >= 0).sum(axis=1)
    least = np.where(exact.rows >= 0, exact.cosines, np.inf).min(axis=1, keepdims=True)
    return np.minimum((found.cosines >= least - 1e-6).sum(axis=1), wanted), wanted


class Knn(Options):
    def fit(self, points: Points, seed: int = 0) -> Index:
        return Index(points.nearest)


class Lsh(Knn):
    tables: int = Field(default=32, ge=1, le=256)
    planes: int | None = Field(default=None, ge=1, le=20)
    """In each table; by default, as many as leave about 32 points in a bucket."""
    probes: int | None = Field(default=None, ge=1)
    """Buckets looked at in each table; by default, the fewest that reach `recall`."""
    recall: float = Field(default=0.93, gt=0, le=1)
    """Of the ten nearest neighbours of a sample of the points."""

    def fit(self, points: Points, seed: int = 0) -> Index:
        tables, probes = Tables(points, self.tables, self.planes, seed), self.probes
        if probes is None:
            sample = points.take(np.random.default_rng([seed, 1]).permutation(points.size)[:_TUNING_QUERIES])
            exact, probes = points.nearest(sample, 11), 1
            while probes < len(tables.flips):
                found, wanted = recalled(tables.nearest(sample, 11, probes), exact)
                if (found - 1).clip(0).sum() >= self.recall * (wanted - 1).clip(
                    0
                ).sum():  # less the point itself
                    break
                probes += -(-probes // 3)
        return Index(partial(tables.nearest, probes=probes), {"probes": probes})


LEARNERS: dict[str, type[Knn]] = {"knn": Knn, "lsh": Lsh}
