"""The `@kernel` decorator: Numba, loaded on first use, with a cache that follows the code."""

import os
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
import platformdirs
import xxhash
from numpy.typing import NDArray

Array = NDArray[Any]
Whole = int | np.signedinteger[Any]
Real = float | np.floating[Any]

# Sums may be reordered, which lets them vectorise; infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
_LOCK = threading.RLock()
_compiling = [0.0]


class Kernel:
    """A compiled function that releases the GIL. Runs that call no kernel never import Numba."""

    def __init__(self, function: Callable[..., Any], inline: bool) -> None:
        self.function = function
        self.inline = inline
        self.__doc__ = function.__doc__
        self._dispatcher: Any = None

    def __call__(self, *args: Any) -> Any:
        if self.inline:
            raise TypeError(f"{self.function.__name__} is a step, which only kernels can call.")
        return (self._dispatcher or self._load())(*args)

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks of a global that it meets in another kernel."""
        return self._load()._numba_type_

    def _load(self) -> Any:
        with _LOCK:
            if self._dispatcher is None:
                import numba

                _watch_compiler()
                # Counting references to its arguments costs more than a step does.
                options: dict[str, Any] = {"forceinline": self.inline, "_nrt": not self.inline}
                # The wrappers through which Python and C call it take long to compile.
                options |= {"no_cpython_wrapper": self.inline, "no_cfunc_wrapper": True}
                compiler = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy", **options)
                dispatcher = compiler(self.function)
                with suppress(OSError):  # with nowhere to write, each process compiles afresh
                    _cache_in(dispatcher, self._cache_folder())
                self._dispatcher = dispatcher
            return self._dispatcher

    def _cache_folder(self) -> Path:
        """A folder named for everything that the kernel can reach: Numba itself watches only one file."""
        digest = xxhash.xxh3_64(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
        for machinery in ("kernel.py", "simd.py"):
            digest.update(Path(__file__).with_name(machinery).read_bytes())
        modules = [self.function.__globals__]
        for module in modules:
            digest.update(Path(module["__file__"]).read_bytes())
            for value in list(module.values()):
                if isinstance(value, int | float):
                    digest.update(repr(value).encode())
                elif isinstance(value, Kernel) and all(value.function.__globals__ is not m for m in modules):
                    modules.append(value.function.__globals__)
        return platformdirs.user_cache_path("baseliner") / "kernels" / digest.hexdigest()


@cache
def _watch_compiler() -> None:
    from numba.core import event

    class Watch(event.Listener):
        """The lock is re-entrant, and other threads may be waiting for it."""

        depth, since = 0, 0.0

        def on_start(self, event: Any) -> None:
            self.depth, self.since = self.depth + 1, self.since if self.depth else time.perf_counter()

        def on_end(self, event: Any) -> None:
            self.depth -= 1
            _compiling[0] += 0 if self.depth else time.perf_counter() - self.since

    event.register("numba:compiler_lock", Watch())


def compiling_seconds() -> float:
    """So far in this process, with the time spent on loading compiled kernels."""
    return _compiling[0]


class Intrinsic:
    """One of the instructions in `baseliner.nlp.simd`, loaded when a kernel that uses it is compiled."""

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def _numba_type_(self) -> Any:
        from numba.core.registry import cpu_target

        from baseliner.nlp import simd

        cpu_target.typing_context.refresh()
        return cpu_target.typing_context.resolve_value_type(getattr(simd, self.name))


def _cache_in(dispatcher: Any, folder: Path) -> None:
    from numba.core import config

    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    usual = getattr(config, "CACHE_DIR", "")
    vars(config)["CACHE_DIR"] = str(folder)
    try:
        dispatcher.enable_caching()
    finally:
        vars(config)["CACHE_DIR"] = usual


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile `function`."""
    return cast(F, Kernel(function, inline=False))


def step[F: Callable[..., Any]](function: F) -> F:
    """Compile `function` into the body of each kernel that calls it. It cannot allocate arrays, and Python
    cannot call it."""
    return cast(F, Kernel(function, inline=True))
