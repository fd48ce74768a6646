"""A table of embeddings whose training step costs only the rows that it reads. It stays on the CPU."""

import numpy as np
import torch
from torch import nn

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.neural.runtime import tensor


@kernel
def _sum_rows(matrix: Array, rows: Array, offsets: Array) -> Array:
    """The sum of each run of `rows`."""
    sums = np.zeros((len(offsets) - 1, matrix.shape[1]), np.float32)
    for run in range(len(sums)):
        for row in rows[offsets[run] : offsets[run + 1]]:
            for axis in range(matrix.shape[1] * (row > 0)):
                sums[run, axis] += matrix[row, axis]
    return sums


@kernel
def _descend(
    matrix: Array, squares: Array, rows: Array, offsets: Array, gradients: Array, rate: float
) -> None:
    """Adagrad with one sum of squares for each row, from the gradient of each run's sum."""
    for run in range(len(gradients)):
        square = np.float32(0)
        for axis in range(matrix.shape[1]):
            square += gradients[run, axis] ** 2
        for row in rows[offsets[run] : offsets[run + 1]]:
            squares[row] += square / matrix.shape[1]
    for run in range(len(gradients)):
        for row in rows[offsets[run] : offsets[run + 1]]:
            step = np.float32(rate / np.sqrt(squares[row] + 1e-12))
            for axis in range(matrix.shape[1] * (row > 0)):
                matrix[row, axis] -= step * gradients[run, axis]


class Table(nn.Module):
    """Row 0 stands for nothing, and stays zero."""

    weight: torch.Tensor

    def __init__(self, rows: int, dimensions: int) -> None:
        super().__init__()
        self.matrix, self._squares = np.zeros((rows, dimensions), np.float32), np.zeros(rows, np.float32)
        self.register_buffer("weight", torch.from_numpy(self.matrix))
        self._read: list[tuple[Array, Array, torch.Tensor]] = []

    def forward(self, rows: Array, offsets: Array) -> torch.Tensor:
        sums = tensor(_sum_rows(self.matrix, rows, offsets))
        if self.training:
            self._read.append((rows, offsets, sums.requires_grad_()))
        return sums

    def descend(self, rate: float) -> None:
        """After `backward`."""
        while self._read:
            rows, offsets, sums = self._read.pop()
            assert sums.grad is not None
            _descend(self.matrix, self._squares, rows, offsets, sums.grad.contiguous().cpu().numpy(), rate)
