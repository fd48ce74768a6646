"""Arrays as long as a corpus. A large one lives in a temporary file, and is used a block at a time."""

import ctypes
import mmap
import os
import platform
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
import platformdirs
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.nlp.kernel import Array

LARGE = 1 << 25  # elements
BLOCK = 1 << 22
_LOCK = threading.Lock()
_mapped: WeakSet[mmap.mmap] = WeakSet()


def room(size: int, dtype: Any) -> Array:
    """Like `np.empty`. Where no file can be had, memory has to do."""
    if size > LARGE and hasattr(os, "posix_fallocate"):
        folder, length = platformdirs.user_cache_path("baseliner"), size * np.dtype(dtype).itemsize
        with suppress(OSError), tempfile.TemporaryFile(dir=folder) as file, _LOCK:  # /tmp is often memory
            os.posix_fallocate(file.fileno(), 0, length)  # or a full disk would end the process later
            _mapped.add(memory := mmap.mmap(file.fileno(), length))
            return np.frombuffer(memory, dtype)
    return np.empty(size, dtype)


def rest() -> None:
    """Give back the memory of all spilled arrays. They keep their contents."""
    with _LOCK:
        for memory in _mapped:
            memory.madvise(mmap.MADV_DONTNEED)


def tidy() -> None:
    """Between stages: also return to the system what has been freed, which allocators otherwise keep."""
    rest()
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def spans(size: int, touched: int | None = None) -> Iterator[slice]:
    """Even parts of `range(size)`, for a pass that touches `touched` elements in all. It rests after each."""
    touched = size if touched is None else touched
    step = max(1, size * BLOCK // touched if touched > LARGE else size)
    for start in range(0, size or 1, step):
        yield slice(start, min(start + step, size))
        if touched > LARGE:
            rest()


def write_columns(path: Path, columns: Mapping[str, Array]) -> None:
    table = pa.table(columns)
    with pq.ParquetWriter(path, table.schema, use_dictionary=False, write_statistics=False) as writer:
        for span in spans(len(table)):
            writer.write_table(table[span])


def read_column(path: Path, name: str) -> Array:
    """A column of numbers, as a writable array."""
    file, done = pq.ParquetFile(path), 0
    column = room(file.metadata.num_rows, file.schema_arrow.field(name).type.to_pandas_dtype())
    for group in range(file.num_row_groups):
        part = file.read_row_group(group, [name])[name]
        column[done : (done := done + len(part))] = part.to_numpy()
        rest()
    return column


class Cells:
    """Single cells of a Parquet column, by default the first. One row group is in memory at a time."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        file = pq.ParquetFile(path)
        self._starts = np.cumsum(
            [0, *(file.metadata.row_group(i).num_rows for i in range(file.num_row_groups))]
        )
        self._group = lru_cache(1)(lambda i: file.read_row_group(i, [name or file.schema_arrow.names[0]])[0])

    def at(self, rows: Sequence[int] | Array) -> list[Any]:
        groups = (np.searchsorted(self._starts, rows, side="right") - 1).tolist()
        found = {
            row: self._group(i)[row - self._starts[i]].as_py()
            for i, row in sorted(zip(groups, rows, strict=True))
        }
        return [found[row] for row in rows]
