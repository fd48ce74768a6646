"""A training set: some rows of the shared count matrix, and the statistics derived from them alone."""

import threading
from typing import Literal

import numpy as np

from baseliner.nlp.evaluate.folds import NO_ROWS, deal
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.sparse import Rows
from baseliner.nlp.spill import spans
from baseliner.nlp.text.counts import Counts
from baseliner.nlp.text.tokens import Tokens

Total = Literal["documents", "binary", "counts"]
TUNING_SHARES = (0.85, 0.15)


@kernel
def add_rows(totals: Array, matrix: Rows, rows: Array, labels: Array, binary: bool, sign: int) -> None:
    """Add each of `rows` to its label's column of `totals` (terms x classes), or take it away."""
    offsets, columns, values = matrix
    for i in range(len(rows)):
        label = np.uint64(labels[i])
        for j in range(np.uint64(offsets[rows[i]]), np.uint64(offsets[rows[i] + 1])):
            totals[columns[j], label] += sign if binary else sign * values[j]


class Sample:
    """`labels` and `units` run over the whole matrix; only their values at `rows` shape a model.

    Counts add, so the totals of a subset are its parent's minus those of the rows left out.
    """

    def __init__(
        self,
        counts: Counts,
        labels: Array,
        units: Array,
        seed: int = 0,
        rows: Array | None = None,
        dev: Array = NO_ROWS,
        parent: Sample | None = None,
        tokens: Tokens | None = None,
        encoded: Array | None = None,
    ) -> None:
        self.counts, self.labels, self.units, self.seed = counts, labels, units, seed
        self.rows = np.arange(len(labels)) if rows is None else rows
        self.dev, self.parent, self.tokens = dev, parent, tokens
        self.encoded = encoded  # a frozen encoder's vector of each text
        self.width: int = parent.width if parent else int(labels[self.rows].max()) + 1
        self.sizes = np.bincount(labels[self.rows], minlength=self.width)
        self.classes = np.flatnonzero(self.sizes)
        self._totals: dict[Total, Array] = {}
        self._lock = threading.Lock()

    def subset(self, rows: Array, dev: Array = NO_ROWS) -> Sample:
        return Sample(
            self.counts, self.labels, self.units, self.seed, rows, dev, self, self.tokens, self.encoded
        )

    def targets(self, rows: Array) -> Array:
        """The labels of `rows`, as positions in `classes`."""
        return (np.cumsum(self.sizes > 0) - 1)[self.labels[rows]]

    def totals(self, kind: Total) -> Array:
        """int32, terms x labels: occurrences (`counts`) or documents (`binary`). `documents` sums those."""
        with self._lock:
            if kind not in self._totals:
                self._totals[kind] = self._count(kind)
            return self._totals[kind]

    def _count(self, kind: Total) -> Array:
        if self.parent and 2 * len(self.rows) > len(self.parent.rows):
            inside = np.zeros(len(self.labels), bool)
            inside[self.rows] = True
            totals, rows, sign = (
                self.parent.totals(kind).copy(),
                self.parent.rows[~inside[self.parent.rows]],
                -1,
            )
        else:
            shape = len(self.counts.keys), 1 if kind == "documents" else self.width
            totals, rows, sign = np.zeros(shape, np.int32), self.rows, 1
        labels = np.zeros(len(rows), np.int64) if kind == "documents" else self.labels[rows]
        for span in spans(len(rows), len(self.counts.matrix.values)):
            add_rows(totals, self.counts.matrix, rows[span], labels[span], kind != "counts", sign)
        return totals

    def class_totals(self, kind: Total, classes: Array) -> Array:
        totals = self.totals(kind)
        return totals if len(classes) == self.width else np.ascontiguousarray(totals[:, classes])

    @property
    def frequencies(self) -> Array:
        """How many training documents hold each term."""
        return self.totals("documents")[:, 0]

    def tuning_split(self) -> tuple[Array, Array] | None:
        """(rows to fit on, rows to judge on), or None where there are too few to tell settings apart."""
        if len(self.dev):
            judged = np.isin(self.rows, self.dev)
        else:
            judged = deal(self.units[self.rows], self.labels[self.rows], TUNING_SHARES, self.seed) == 1
        fitted = self.rows[~judged]
        if judged.sum() < 10 or np.count_nonzero(np.bincount(self.labels[fitted])) < 2:
            return None
        return fitted, self.rows[judged]
