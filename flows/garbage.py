"""Imports make millions of objects and free none, so collecting as often as usual costs a run seconds."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 2_000_000


def collect_rarely() -> None:
    gc.set_threshold(_NEW_OBJECTS)


@contextmanager
def collected_rarely() -> Iterator[None]:
    """For a process that is not ours: its own setting comes back afterwards."""
    usual = gc.get_threshold()
    collect_rarely()
    try:
        yield
    finally:
        if usual[0] != _NEW_OBJECTS:  # or else the block that set it will restore it
            gc.set_threshold(*usual)
