"""One pool of threads for shards and folds, and the fixed shards that keep results independent of it."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array

_THREAD_NAME = "baseliner-compute"
_BLAS_LOCK = threading.Lock()
_blas_limits: list[Any] = []


def thread_count() -> int:
    """`BASELINER_THREADS`, or every core that this process may use."""
    if given := os.environ.get("BASELINER_THREADS"):
        if not given.isdecimal() or int(given) < 1:
            raise InputError(f"BASELINER_THREADS must be a whole number above 0, not '{given}'.")
        return int(given)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process too: a forked child inherits the pool without its threads."""
    return ThreadPoolExecutor(threads, thread_name_prefix=_THREAD_NAME)


def _in_pool() -> bool:
    return threading.current_thread().name.startswith(_THREAD_NAME)


def threads_at_hand() -> int:
    """How many threads the caller may use without crowding its neighbours in the pool."""
    return 1 if _in_pool() else thread_count()


def in_parallel[T, R](function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """`function` over `items`, in order. A call from inside the pool stays on its thread."""
    items = list(items)
    if len(items) < 2 or _in_pool():
        return [function(item) for item in items]
    return list(_pool(thread_count(), os.getpid()).map(function, items))


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """BLAS sums in another order on more threads. Its limit is global, so the last one out restores it."""
    with _BLAS_LOCK:
        _blas_limits.append(_blas(len(sys.modules)).limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _BLAS_LOCK:
            _blas_limits.pop().restore_original_limits()


@lru_cache(1)
def _blas(modules_loaded: int) -> Any:
    """Finding the libraries is slow, and only an import can load another."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def shards(offsets: Array, size: int) -> list[Array]:
    """Cut row offsets into runs of about `size` elements. Neighbours share their boundary."""
    marks = np.searchsorted(offsets, np.arange(offsets[0] + size, offsets[-1], size))
    cuts = [0, *sorted(set(marks.tolist()) - {0, len(offsets) - 1}), len(offsets) - 1]
    return [offsets[start : stop + 1] for start, stop in pairwise(cuts)]


def spread(offsets: Array, rows: Array) -> tuple[Array, Array]:
    """(the positions of all elements of `rows`, in that order; the offsets of those rows among them)"""
    lengths = offsets[rows + 1] - offsets[rows]
    ends = offsets_of(lengths)
    return np.arange(ends[-1]) + np.repeat(offsets[rows] - ends[:-1], lengths), ends


def offsets_of(lengths: Array) -> Array:
    """Row boundaries from row lengths: [2, 3] gives [0, 2, 5]."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets
