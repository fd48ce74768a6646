"""Counts of words by words or by documents, reweighted, then reduced by truncated SVD or PCA."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from baseliner.nlp.embed.cooccurrence import Distance
from baseliner.nlp.embed.model import Sample, Side, Trained
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Several
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.threads import single_blas_thread

_DENSE_CELLS = 250_000
# PPMI is noisy for rare words, so a word's row weighs its count to this power, up to a share of the text.
_EMPHASIS, _COMMON = 0.25, 1e-4


def decompose(matrix: Any, rank: int, centred: bool, seed: int) -> tuple[Array, Array, Array]:
    """(U, the singular values from the largest down, V) of a sparse matrix, or of it less its column
    means."""
    from scipy.sparse.linalg import LinearOperator, svds

    means, flipped = matrix.mean(axis=0).astype(np.float32) * centred, matrix.T
    with single_blas_thread():
        if np.prod(matrix.shape) <= _DENSE_CELLS or 2 * rank >= min(matrix.shape) or not matrix.nnz:
            u, values, vt = np.linalg.svd(matrix.toarray() - means, full_matrices=False)
        else:

            def forward(x: Array) -> Array:
                return matrix @ x - means @ x

            def backward(y: Array) -> Array:
                return flipped @ y - np.multiply.outer(means, y.sum(axis=0))

            operator = LinearOperator(matrix.shape, forward, backward, forward, np.float32, backward)
            start = np.random.default_rng(seed).standard_normal(min(matrix.shape), np.float32)
            u, values, vt = svds(operator, rank, tol=0.03, v0=start)
    order = np.argsort(-values, kind="stable")[:rank]
    signs = np.where(u[abs(u).argmax(axis=0), np.arange(u.shape[1])] < 0, -1, 1)[order]
    return u[:, order] * signs, values[order], vt[order].T * signs


class Svd(Trained):
    contexts: Literal["words", "documents"] = "words"
    """Those in the window, or the sentences or lines that the word is in."""
    distance: Distance = "ramp"
    weighting: Literal["ppmi", "correlation", "log", "counts"] = "ppmi"
    """`correlation` is the root of Pearson's, with negatives set to 0. PPMI takes context counts to the
    3/4."""
    stop_contexts: Several[str] = ()
    """Words that do not count as contexts; `english` stands for the built-in list."""
    pca: bool = False
    power: float = Field(default=0.1, ge=0, le=2)
    """Vectors are U times the singular values to this."""
    matrix: Side = "input"

    def counts(self, sample: Sample) -> Any:
        from scipy.sparse import csr_array

        text = sample.text
        if self.contexts == "documents":
            parts = np.ones(len(text.ids), np.float32), text.ids.view(np.int32), text.offsets
            counts = csr_array(parts, (len(text.offsets) - 1, len(text.words))).T.tocsr()
            counts.sum_duplicates()
            return counts
        pairs = sample.cooccurrences()
        counts = pairs.matrix(getattr(pairs, self.distance), len(text.words))
        if self.stop_contexts:
            stopped = TextSteps(stop_words=self.stop_contexts).dropped()
            counts.data *= np.array([word.lower() not in stopped for word in text.words.to_pylist()])[
                counts.indices
            ]
            counts.eliminate_zeros()
        return counts

    def weighted(self, counts: Any) -> Any:
        rows, columns = (counts.sum(axis=axis, dtype=np.float64) for axis in (1, 0))
        whole, lengths = max(rows.sum(), 1), np.diff(counts.indptr)

        def each(of_rows: Array, of_columns: Array) -> Array:
            return (
                np.repeat(of_rows.astype(np.float32), lengths) * of_columns.astype(np.float32)[counts.indices]
            )

        if self.weighting == "ppmi":
            counts.data = np.log(
                counts.data / each(rows, columns**0.75 / max(np.sum(columns**0.75), 1))
            ).clip(0)
        elif self.weighting == "correlation":
            spread = each(np.sqrt(rows * (1 - rows / whole)), np.sqrt(columns * (1 - columns / whole)))
            counts.data = np.sqrt((counts.data - each(rows, columns / whole)).clip(0) / (spread + 1e-9))
        elif self.weighting == "log":
            counts.data = np.log1p(counts.data)
        counts.eliminate_zeros()
        return counts

    def fit(self, sample: Sample) -> Vectors:
        matrix, counts = self.weighted(self.counts(sample)), sample.text.counts
        emphasis = np.minimum(counts, max(1, _COMMON * counts.sum())).astype(np.float32) ** _EMPHASIS
        if stressed := self.weighting == "ppmi" and not self.pca:
            matrix.data *= np.repeat(emphasis, np.diff(matrix.indptr))
        u, values, v = decompose(matrix, self.dimensions, self.pca, sample.seed)
        u = u / emphasis[:, None] if stressed else u
        missing = (0, 0), (0, self.dimensions - len(values))  # a tiny corpus has fewer
        sides = (u, v if self.contexts == "words" else u)
        return self.vectors(sample.text, *(np.pad(own * values**self.power, missing) for own in sides))
