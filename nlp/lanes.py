"""Arithmetic on 64 bytes of floats at once, inside kernels.

Numba vectorises long loops, but spends short ones, such as a row of 17 tags, on setting up. Lanes stay in
registers on any processor. They take `+ - * /` with lanes or a number on the right. They are not
bounds-checked, so their matrices come from `padded`.
"""

from typing import Any

import numpy as np

from baseliner.nlp.kernel import Array, Intrinsic, step

BYTES = 64

_count: Any = Intrinsic("count")  # (matrix): how many of its elements are in one set of lanes
load: Any = Intrinsic("load")  # (matrix, row, column): the lanes that start there
store: Any = Intrinsic("store")  # (matrix, row, column, lanes)
maximum: Any = Intrinsic("maximum")  # (lanes, lanes or a number)
prefetch: Any = Intrinsic("prefetch")  # (vector, index): start fetching that element from memory
total: Any = Intrinsic("total")  # (lanes): their sum


@step
def blocks(matrix: Array) -> range:
    """The columns at which a row's lanes start."""
    return range(0, matrix.shape[1], _count(matrix))


def zeros(rows: int, columns: int, dtype: Any) -> Array:
    """A matrix whose rows are whole lanes, at least `columns` wide, aligned to cache lines."""
    row_bytes = -(-columns * np.dtype(dtype).itemsize // BYTES) * BYTES
    memory = np.zeros(rows * row_bytes + BYTES, np.uint8)
    start = -memory.ctypes.data % BYTES
    return memory[start : start + rows * row_bytes].reshape(rows, row_bytes).view(dtype)


def padded(matrix: Array, dtype: Any) -> Array:
    """`matrix` in the layout of `zeros`."""
    result = zeros(len(matrix), matrix.shape[1], dtype)
    result[:, : matrix.shape[1]] = matrix
    return result
