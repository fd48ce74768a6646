"""Where stages say how far they are. Nothing is shown unless the caller listens."""

import itertools
from collections.abc import Callable
from contextvars import ContextVar


class Progress:
    """The silent listener. Its methods are called from many threads."""

    def note(self, message: str) -> None:
        """Something that was inferred, mended or found."""

    def started(self, stage: str) -> None: ...

    def advanced(self, stage: str, done: int, total: int) -> None: ...

    def finished(self, stage: str, cached: bool, seconds: float) -> None: ...


_listener: ContextVar[Progress | None] = ContextVar("progress", default=None)


def listen(listener: Progress) -> None:
    _listener.set(listener)


def progress() -> Progress:
    return _listener.get() or Progress()


def counting_to(total: int, stage: str) -> Callable[[], None]:
    """A function to call, from any thread, after each of a stage's steps."""
    listener, done = progress(), itertools.count(1)
    return lambda: listener.advanced(stage, next(done), total)
