"""Groups of words with like vectors, by spherical k-means."""

import numpy as np

from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.kernel import Array
from baseliner.nlp.search.points import unit_rows
from baseliner.nlp.threads import single_blas_thread

_STEPS, _MOST_FITTED, _ROWS_AT_ONCE = 8, 20_000, 20_000


def cluster(vectors: Vectors, count: int, seed: int) -> Array:
    """The cluster of each word. The commonest words place the centres, since their vectors are the surest."""
    from scipy.sparse import csr_array

    points = vectors.points.matrix
    fitted = points[:_MOST_FITTED]
    centres = fitted[np.random.default_rng(seed).permutation(len(fitted))[:count]]
    with single_blas_thread():
        for _ in range(_STEPS):
            nearest, rows = (fitted @ centres.T).argmax(axis=1), np.arange(len(fitted))
            members = csr_array((np.ones(len(rows), np.float32), (nearest, rows)), (len(centres), len(rows)))
            centres = unit_rows(members @ fitted)
        parts = np.split(points, range(_ROWS_AT_ONCE, len(points), _ROWS_AT_ONCE))
        return np.concatenate([(part @ centres.T).argmax(axis=1) for part in parts])
