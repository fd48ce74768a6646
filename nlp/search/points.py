"""Vectors of length 1, dense or sparse, and their exact neighbours.

A score depends on its two vectors alone.
"""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from baseliner.nlp.kernel import Array, Real, kernel, step
from baseliner.nlp.keys import mix
from baseliner.nlp.lanes import add, blocks, dot, fetch, load, padded, total, zeros
from baseliner.nlp.sparse import Rows
from baseliner.nlp.threads import in_parallel, single_blas_thread

_TILE, _QUERIES_AT_ONCE, _AHEAD = 64, 64, 8


class Found(NamedTuple):
    """Queries x k, the nearest first; of equals, the earlier. Where there are too few, the row is -1."""

    rows: Array
    cosines: Array

    @classmethod
    def nothing(cls, queries: int, k: int) -> Self:
        return cls(np.full((queries, k), -1, np.int64), np.full((queries, k), -np.inf, np.float32))

    def first(self, k: int) -> Found:
        """The first k that are not -1."""
        order = np.argsort(self.rows < 0, axis=1, kind="stable")[:, :k]
        return Found(*(np.take_along_axis(own, order, axis=1) for own in self))


@step
def _offer(rows: Array, cosines: Array, query: int, row: int, cosine: Real) -> None:
    place = rows.shape[1]
    while place and (
        cosine > cosines[query, place - 1]
        or (cosine == cosines[query, place - 1] and row < rows[query, place - 1])
    ):
        if place < rows.shape[1]:
            rows[query, place], cosines[query, place] = rows[query, place - 1], cosines[query, place - 1]
        place -= 1
    if place < rows.shape[1]:
        rows[query, place], cosines[query, place] = row, cosine


@kernel
def _scan(rows: Array, cosines: Array, points: Array, queries: Array, first: int, stop: int) -> None:
    """Four points a turn, which keeps the processor's multipliers busy."""
    last = len(points) - 1
    for tile in range(0, len(points), _TILE):
        for query in range(first, stop):
            least = cosines[query, -1]
            for row in range(tile, min(tile + _TILE, len(points)), 4):
                second, third, fourth = min(row + 1, last), min(row + 2, last), min(row + 3, last)
                a = b = c = d = load(queries, query, 0) * 0
                for j in blocks(points):
                    own = load(queries, query, j)
                    a, b = a + own * load(points, row, j), b + own * load(points, second, j)
                    c, d = c + own * load(points, third, j), d + own * load(points, fourth, j)
                if max(max(total(a), total(b)), max(total(c), total(d))) > least - 1e-6:
                    for near in range(row, fourth + 1):
                        _offer(rows, cosines, query, near, dot(queries, query, points, near))
                    least = cosines[query, -1]


@kernel
def _rank(rows: Array, cosines: Array, points: Array, queries: Array, query: int, candidates: Array) -> None:
    for i in range(len(candidates)):
        fetch(points, candidates[min(i + _AHEAD, len(candidates) - 1)])
        _offer(rows, cosines, query, candidates[i], dot(queries, query, points, candidates[i]))


@kernel
def _project(projections: Array, points: Array, planes: Array, first: int, stop: int) -> None:
    for row in range(first, stop):
        for axis in range(len(planes)):
            add(projections, row - first, planes, axis, points[row, axis])


def unit_rows(matrix: Array) -> Array:
    """A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix, dtype=np.float64))
    return matrix * (1 / np.where(lengths > 0, lengths, 1)).astype(np.float32)[:, None]


class Points:
    """What an index searches. Queries are points of the same kind and width."""

    size: int

    def scan(self, found: Found, queries: Self, first: int, stop: int) -> None:
        raise NotImplementedError

    def rank(self, found: Found, queries: Self, query: int, candidates: Array) -> None:
        """Fill one query's neighbours from `candidates` alone."""
        raise NotImplementedError

    def planes(self, count: int, seed: int) -> Array:
        """Random hyperplanes, in the form that `project` takes."""
        raise NotImplementedError

    def project(self, planes: Array, first: int, stop: int) -> Array:
        """Rows x planes: the side of each plane, and how far."""
        raise NotImplementedError

    def take(self, rows: Array) -> Points:
        raise NotImplementedError

    def nearest(self, queries: Self, k: int) -> Found:
        found = Found.nothing(queries.size, k)
        in_parallel(
            lambda first: self.scan(found, queries, first, min(first + _QUERIES_AT_ONCE, queries.size)),
            range(0, queries.size, _QUERIES_AT_ONCE),
        )
        return found


class Dense(Points):
    def __init__(self, matrix: Array) -> None:
        self.size, self.width = matrix.shape
        self.matrix = padded(unit_rows(matrix), np.float32)

    def scan(self, found: Found, queries: Self, first: int, stop: int) -> None:
        _scan(*found, self.matrix, queries.matrix, first, stop)

    def rank(self, found: Found, queries: Self, query: int, candidates: Array) -> None:
        _rank(*found, self.matrix, queries.matrix, query, candidates)

    def planes(self, count: int, seed: int) -> Array:
        """Axes x planes, and a last row of offsets that puts each plane through the points' mean.

        Planes at right angles to each other repeat less of what they tell.
        """
        normals = np.random.RandomState(seed).standard_normal(
            (self.width, count)
        )  # a stream that stays fixed
        with single_blas_thread():
            for first in range(0, count, self.width):
                normals[:, first : first + self.width] = np.linalg.qr(normals[:, first : first + self.width])[
                    0
                ]
            offsets = -self.matrix[:, : self.width].mean(axis=0, dtype=np.float64) @ normals
        return padded(np.vstack([normals, offsets]), np.float32)

    def project(self, planes: Array, first: int, stop: int) -> Array:
        projections = np.repeat(planes[-1:], stop - first, axis=0)
        _project(projections, self.matrix, planes[:-1], first, stop)
        return projections

    def take(self, rows: Array) -> Dense:
        return Dense(self.matrix[rows, : self.width])


@kernel
def _scan_postings(
    rows: Array, cosines: Array, postings: Rows, size: int, queries: Rows, first: int, stop: int
) -> None:
    sums = np.zeros(size)
    for query in range(first, stop):
        for j in range(queries.offsets[query], queries.offsets[query + 1]):
            term, weight = queries.columns[j], np.float64(queries.values[j])
            for i in range(np.uint64(postings.offsets[term]), np.uint64(postings.offsets[term + 1])):
                sums[postings.columns[i]] += weight * postings.values[i]
        least = 0.0
        for row in range(size):
            if sums[row] > least:
                _offer(rows, cosines, query, row, np.float32(sums[row]))
                least = max(cosines[query, -1], 0.0)
        sums[:] = 0


@kernel
def _rank_sparse(
    rows: Array, cosines: Array, points: Rows, width: int, queries: Rows, query: int, candidates: Array
) -> None:
    weights = np.zeros(width, np.float32)
    for j in range(queries.offsets[query], queries.offsets[query + 1]):
        weights[queries.columns[j]] = queries.values[j]
    for row in candidates:
        cosine = 0.0
        for j in range(np.uint64(points.offsets[row]), np.uint64(points.offsets[row + 1])):
            cosine += np.float64(weights[points.columns[j]]) * points.values[j]
        if cosine > 0:
            _offer(rows, cosines, query, row, np.float32(cosine))


@kernel
def _project_sparse(projections: Array, points: Rows, seeds: Array, first: int) -> None:
    for row in range(len(projections)):
        for j in range(points.offsets[first + row], points.offsets[first + row + 1]):
            for group in range(len(seeds)):
                signs, value = mix(np.uint64(points.columns[j]), seeds[group]), points.values[j]
                own = projections[row, 64 * group : 64 * group + 64]
                for bit in range(np.uint64(64)):
                    own[bit] += value if signs >> bit & np.uint64(1) else -value


class Sparse(Points):
    """Rows that are of length 1 already, with no negative value.

    Those that share no column are no neighbours.
    """

    def __init__(self, rows: Rows, width: int) -> None:
        self.rows, self.width, self.size = rows, width, rows.height

    @cached_property
    def _postings(self) -> Rows:
        return Rows.of_scipy(self.rows.to_scipy(self.width).T)

    def scan(self, found: Found, queries: Self, first: int, stop: int) -> None:
        _scan_postings(*found, self._postings, self.size, queries.rows, first, stop)

    def rank(self, found: Found, queries: Self, query: int, candidates: Array) -> None:
        _rank_sparse(*found, self.rows, self.width, queries.rows, query, candidates)

    def planes(self, count: int, seed: int) -> Array:
        """A seed for each 64: their normals are signs hashed from it and the column."""
        return np.random.RandomState(seed).randint(2**63, size=-(-count // 64), dtype=np.uint64)

    def project(self, planes: Array, first: int, stop: int) -> Array:
        projections = zeros(stop - first, 64 * len(planes), np.float32)
        _project_sparse(projections, self.rows, planes, first)
        return projections

    def take(self, rows: Array) -> Sparse:
        return Sparse(Rows.of_scipy(self.rows.to_scipy(self.width)[rows]), self.width)
