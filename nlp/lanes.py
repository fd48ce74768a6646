"""Arithmetic on 64 bytes of floats at once, inside kernels.

Numba vectorises long loops, but spends short ones, such as a row of 17 tags, on setting up. Lanes stay in
registers on any processor. They take `+ - * /` with lanes or a number on the right. They reach
past a row's last number, so their matrices come from `padded`.
"""

from typing import Any

import numpy as np

from baseliner.nlp.kernel import Array, Intrinsic, Real, step

BYTES = 64

_count: Any = Intrinsic("count")  # (matrix): how many of its elements are in one set of lanes
load: Any = Intrinsic("load")  # (matrix, row, column): the lanes that start there
store: Any = Intrinsic("store")  # (matrix, row, column, lanes)
maximum: Any = Intrinsic("maximum")  # (lanes, lanes or a number)
prefetch: Any = Intrinsic("prefetch")  # (array, flat index): start fetching that element from memory
total: Any = Intrinsic("total")  # (lanes): their sum
running: Any = Intrinsic("running")  # (lanes): each plus all before it
below: Any = Intrinsic("below")  # (lanes, number): how many are less
ones: Any = Intrinsic("ones")  # (uint64): how many of its bits are set


@step
def blocks(matrix: Array) -> range:
    """The columns at which a row's lanes start."""
    return range(0, matrix.shape[1], _count(matrix))


@step
def dot(left: Array, i: int, right: Array, j: int) -> float:
    """left[i] . right[j]"""
    sums = load(left, i, 0) * load(right, j, 0)
    for b in range(_count(left), left.shape[1], _count(left)):
        sums += load(left, i, b) * load(right, j, b)
    return total(sums)


@step
def add(target: Array, i: int, source: Array, j: int, factor: Real) -> None:
    """target[i] += factor source[j]"""
    for b in blocks(target):
        store(target, i, b, load(target, i, b) + load(source, j, b) * factor)


@step
def put(target: Array, i: int, source: Array, j: int, factor: Real) -> None:
    """target[i] = factor source[j]"""
    for b in blocks(target):
        store(target, i, b, load(source, j, b) * factor)


@step
def fetch(matrix: Array, row: int) -> None:
    """Start bringing a row in from memory."""
    for b in blocks(matrix):
        prefetch(matrix, np.int64(row) * matrix.shape[1] + b)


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
