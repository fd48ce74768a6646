"""Random-hyperplane hashing: one bit a plane, several tables, candidates pooled and ranked exactly.

A query probes its own bucket in each table, and those across the planes that it lies nearest to. Of the pool,
only the candidates that agree with it on most planes of all the tables are ranked.
"""

import numpy as np

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.lanes import ones, prefetch, zeros
from baseliner.nlp.search.points import Found, Points
from baseliner.nlp.threads import in_parallel, offsets_of

_ROWS_AT_ONCE, _AHEAD = 2048, 24
_BUCKET = 32  # points in one, on average, unless the number of planes is given


@kernel
def buckets(projections: Array, tables: int, planes: int) -> Array:
    """Rows x tables. Bit i is 1 on the positive side of the table's plane i, or on it."""
    codes = np.zeros((len(projections), tables), np.uint32)
    for row in range(len(codes)):
        for table in range(tables):
            for plane in range(planes):
                codes[row, table] |= (projections[row, table * planes + plane] >= 0) << plane
    return codes


@kernel
def _signatures(signatures: Array, projections: Array) -> None:
    for row in range(len(projections)):
        for word in range(signatures.shape[1]):
            bits = np.uint64(0)
            for bit in range(64):
                bits |= np.uint64(projections[row, 64 * word + bit] >= 0) << np.uint64(bit)
            signatures[row, word] = bits


@kernel
def _pool(projection: Array, starts: Array, members: Array, planes: int, flips: Array) -> Array:
    """The members of the probed buckets. Bit r of a flip stands for the r-th nearest plane."""
    tables = len(starts)
    codes, probed = buckets(projection, tables, planes)[0], np.empty((tables, len(flips)), np.int64)
    bits, size = np.empty(planes, np.int64), 0
    for table in range(tables):
        own = projection[0, table * planes :]
        for plane in range(planes):
            rank = 0
            for other in range(planes):
                rank += (abs(own[other]) < abs(own[plane])) | (
                    (abs(own[other]) == abs(own[plane])) & (other < plane)
                )
            bits[rank] = 1 << plane
        for probe in range(len(flips)):
            code, flip = np.int64(codes[table]), flips[probe]
            while flip:
                code ^= bits[ones(np.uint64((flip & -flip) - 1))]
                flip &= flip - 1
            probed[table, probe] = code
            size += starts[table, code + 1] - starts[table, code]
            prefetch(members, table * members.shape[1] + starts[table, code])
    pool, taken, n = np.empty(size + 1, np.uint32), np.zeros(members.shape[1], np.uint8), np.uint64(0)
    for table in range(tables):
        for code in probed[table]:
            for i in range(np.uint64(starts[table, code]), np.uint64(starts[table, code + 1])):
                row = pool[n] = members[table, i]
                n += np.uint64(taken[row] == 0)
                taken[row] = 1
    return pool[:n]


@kernel
def _shortlist(pool: Array, signatures: Array, projection: Array, least: int) -> Array:
    """The `least` or more of the pool that differ from the query on the fewest planes."""
    own, width = np.empty((1, signatures.shape[1]), np.uint64), signatures.shape[1]
    _signatures(own, projection)
    distances, sizes = np.empty(len(pool), np.uint32), np.zeros(64 * width + 1, np.int64)
    for i in range(len(pool)):
        prefetch(signatures, np.int64(pool[min(i + _AHEAD, len(pool) - 1)]) * width)
        distance, row = 0, pool[i]
        for first in range(0, width, 8):
            for word in range(8):
                at = np.uint64(first + word)
                distance += ones(signatures[row, at] ^ own[0, at])
        distances[i] = distance
        sizes[np.uint64(distance)] += 1
    return pool[distances <= np.searchsorted(np.cumsum(sizes), least)]


class Tables:
    def __init__(self, points: Points, tables: int, planes: int | None, seed: int) -> None:
        self.points, self.planes = (
            points,
            planes or int(np.clip(np.log2(points.size / _BUCKET).round(), 1, 20)),
        )
        self.signatures = zeros(points.size, -(-tables * self.planes // 64), np.uint64)
        self.normals = points.planes(64 * self.signatures.shape[1], seed)

        def hashed(first: int) -> Array:
            projections = points.project(self.normals, first, min(first + _ROWS_AT_ONCE, points.size))
            _signatures(self.signatures[first:], projections)
            return buckets(projections, tables, self.planes)

        codes = np.concatenate(in_parallel(hashed, range(0, points.size, _ROWS_AT_ONCE))).T
        narrow = codes.astype(
            np.uint16 if self.planes <= 16 else np.uint32, order="C"
        )  # sorts in linear time
        self.members = np.array(in_parallel(lambda own: own.argsort(kind="stable").astype(np.uint32), narrow))
        self.starts = np.array(
            [offsets_of(np.bincount(own, minlength=1 << self.planes)) for own in narrow], np.uint32
        )
        flips = np.arange(1 << self.planes)
        costs = sum((flips >> rank & 1) * (rank + 1.5) for rank in range(self.planes))
        self.flips = np.argsort(costs, kind="stable")

    def nearest(self, queries: Points, k: int, probes: int) -> Found:
        found, flips = Found.nothing(queries.size, k), self.flips[:probes]

        def answer(first: int) -> None:
            projections = queries.project(self.normals, first, min(first + 64, queries.size))
            for i in range(len(projections)):
                pool = _pool(projections[i : i + 1], self.starts, self.members, self.planes, flips)
                least = (20 + 2 * probes) * k if probes < len(self.flips) else len(pool)
                self.points.rank(
                    found,
                    queries,
                    first + i,
                    _shortlist(pool, self.signatures, projections[i : i + 1], least),
                )

        in_parallel(answer, range(0, queries.size, 64))
        return found
