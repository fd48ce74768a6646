"""From counts to feature values."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.sparse import Rows
from baseliner.nlp.spill import spans
from baseliner.nlp.threads import offsets_of

Scheme = Literal["counts", "binary", "log", "tfidf", "log-tfidf"]
_COUNTS, _BINARY, _LOG, _TFIDF, _LOG_TFIDF = range(len(get_args(Scheme)))


@step
def _frequency(count: float, scheme: int) -> np.float32:
    if scheme == _LOG or scheme == _LOG_TFIDF:
        return np.float32(1 + np.log(np.float64(count)))
    return np.float32(1 if scheme == _BINARY else count)


@kernel
def _weigh(weighed: Rows, matrix: Rows, rows: Array, turns: Array, scale: Array, scheme: int) -> None:
    """Fill row `i` of `weighed` from `rows[i]`, taking the `i` in the order of `turns`."""
    offsets, columns, counts = matrix
    ends, kept, values = weighed
    usual = np.empty(64, np.float32)
    for small in range(1, len(usual)):
        usual[small] = _frequency(small, scheme)
    for i in turns:
        source, start, size = (
            np.uint64(offsets[rows[i]]),
            np.uint64(ends[i]),
            np.uint64(ends[i + 1] - ends[i]),
        )
        square = 0.0
        for j in range(size):
            column, count = columns[source + j], counts[source + j]
            value = scale[column] * (
                usual[np.uint32(count)] if count < len(usual) else _frequency(count, scheme)
            )
            kept[start + j], values[start + j] = column, value
            square += value * value
        if scheme >= _TFIDF and square > 0:
            shrink = np.float32(square**-0.5)
            for j in range(size):
                values[start + j] *= shrink


def idf(documents: int) -> Array:
    """For each document frequency from 0."""
    return (1 + np.log((documents + 1) / np.arange(1, documents + 2))).astype(np.float32)


@dataclass(frozen=True)
class Weighting:
    """The value of a term is tf x `scale`; TF-IDF rows then get length 1.

    tf is the count, 1 (`binary`) or 1 + ln count (`log`). idf is ln((1 + N) / (1 + df)) + 1, as in
    scikit-learn. A term outside the training vocabulary has scale 0.
    """

    scheme: Scheme
    scale: Array  # float32

    @classmethod
    def fit(cls, sample: Sample, scheme: Scheme, min_count: int = 1) -> Weighting:
        scale = (
            idf(len(sample.rows)) if scheme.endswith("tfidf") else np.ones(len(sample.rows) + 1, np.float32)
        )
        scale[:min_count] = 0
        return cls(scheme, scale[sample.frequencies])  # `take` would copy the indices to 64 bits

    def __call__(self, matrix: Rows, rows: Array) -> Rows:
        """The feature values of `rows`, in that order."""
        offsets = offsets_of(matrix.offsets[1:].take(rows) - matrix.offsets.take(rows))
        weighed = Rows(offsets, np.empty(offsets[-1], np.uint32), np.empty(offsets[-1], np.float32))
        # Reading in order and writing at random is several times faster than the reverse.
        turns, scheme = np.argsort(rows), get_args(Scheme).index(self.scheme)
        for span in spans(len(rows), int(np.ptp(matrix.offsets[rows])) if len(rows) else 0):
            _weigh(weighed, matrix, rows, turns[span], self.scale, scheme)
        return weighed
