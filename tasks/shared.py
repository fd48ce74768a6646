"""Stages pass files, but those that run in one process need to read each file only once."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

_LOCK = threading.RLock()
_loaded: dict[Hashable, Any] = {}


def shared[T](load: Callable[..., T], *arguments: Hashable) -> T:
    """`load(*arguments)`, kept until `release`. The arguments must be cache folders or plain values."""
    with _LOCK:
        if (load, arguments) not in _loaded:
            _loaded[load, arguments] = load(*arguments)
        return _loaded[load, arguments]


def release() -> None:
    with _LOCK:
        _loaded.clear()
