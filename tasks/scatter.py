"""Where a stage's shards and folds run: on this process's threads, unless the flow has a cluster."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any, Protocol

from baseliner.nlp.threads import in_parallel

Parts = Mapping[str, Callable[[], Any]]
"""Work by name. Each part is a `partial` of a module's function, on plain values and paths in the store."""


class Cluster(Protocol):
    def run(self, parts: Parts, each_done: Callable[[], None]) -> list[Any]: ...


current_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def scatter(parts: Parts, each_done: Callable[[], None] = lambda: None) -> list[Any]:
    """What each part returns, in order."""
    if cluster := current_cluster.get():
        return cluster.run(parts, each_done)

    def run(part: Callable[[], Any]) -> Any:
        value = part()
        each_done()
        return value

    return in_parallel(run, parts.values())
