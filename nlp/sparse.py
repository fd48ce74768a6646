"""A minimal compressed sparse row matrix, in the types that the kernels want."""

from typing import Any, NamedTuple

import numpy as np

from baseliner.nlp.kernel import Array


class Rows(NamedTuple):
    """Row `i` holds `values[j]` in `columns[j]` for `offsets[i] <= j < offsets[i + 1]`, in any order."""

    offsets: Array  # int64
    columns: Array  # uint32: unsigned indices spare the kernels a test for negative ones
    values: Array  # float32

    @property
    def height(self) -> int:
        return len(self.offsets) - 1

    def part(self, start: int, stop: int | None = None) -> Rows:
        """Rows `start:stop`, without a copy."""
        return Rows(self.offsets[start : None if stop is None else stop + 1], self.columns, self.values)

    def is_whole(self, height: int, width: int) -> bool:
        """Whether a kernel that expects this shape stays inside the arrays."""
        return bool(
            self.height == height
            and self.offsets.min() >= 0
            and self.offsets.max() == len(self.columns) == len(self.values)
            and self.columns.max(initial=0) < width
        )

    @classmethod
    def of_dense(cls, matrix: Array) -> Rows:
        columns = np.tile(np.arange(matrix.shape[1], dtype=np.uint32), len(matrix))
        return cls(np.arange(len(matrix) + 1) * matrix.shape[1], columns, matrix.astype(np.float32).ravel())

    @classmethod
    def of_scipy(cls, matrix: Any) -> Rows:
        matrix = matrix.tocsr()
        return cls(
            matrix.indptr.astype("int64"), matrix.indices.astype("uint32"), matrix.data.astype("float32")
        )

    def to_scipy(self, width: int) -> Any:
        from scipy.sparse import csr_matrix

        used = slice(self.offsets[0], self.offsets[-1])
        parts = self.values[used], self.columns[used].view("int32"), self.offsets - self.offsets[0]
        return csr_matrix(parts, shape=(self.height, width), copy=True)
