"""Shards and folds as Prefect tasks on Dask. Workers read and write the store as a shared folder."""

import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
from distributed import LocalCluster, as_completed, get_worker
from prefect.settings import get_current_settings
from prefect_dask import DaskTaskRunner

from baseliner.nlp.errors import InputError
from baseliner.nlp.threads import thread_count
from baseliner.tasks import shared
from baseliner.tasks.fingerprint import fingerprint
from baseliner.tasks.progress import progress
from baseliner.tasks.retrying import stage
from baseliner.tasks.scatter import Parts, current_cluster

_CONNECT_SECONDS, _WORKER_SECONDS = 10, 300


@stage("part", "{name}")
def _part(name: str, work: Callable[[], Any]) -> Any:
    os.environ.setdefault("BASELINER_THREADS", str(get_worker().state.nthreads))
    return work()


class _Dask:
    def __init__(self, runner: Any) -> None:
        self._runner = runner

    def run(self, parts: Parts, each_done: Callable[[], None]) -> list[Any]:
        futures = [self._runner.submit(_part, {"name": name, "work": work}) for name, work in parts.items()]
        for _ in as_completed([future.wrapped_future for future in futures], loop=self._runner.client.loop):
            each_done()
        return [future.result() for future in futures]


def _trouble(lease: Path, module: str, code: str, api: str) -> str | None:
    """What keeps the worker that runs this from taking part."""
    if not lease.exists():
        return f"cannot see {lease.parents[1]}. Set BASELINER_HOME to a folder that all workers share"
    if fingerprint([module]) != code:
        return "has other versions of Baseliner, Python or their libraries. Install the same ones everywhere"
    try:
        httpx.get(f"{api}/health", trust_env=not api.startswith("http://127.0.0.1"))
    except httpx.HTTPError:
        return f"cannot reach the Prefect API at {api}. Set PREFECT_API_URL to a server that it can reach"
    return None


def _local() -> Any:
    """A worker for each core. They run what they are sent, so only the holder of a new key may connect."""
    return LocalCluster(
        n_workers=thread_count(),
        threads_per_worker=1,
        memory_limit=0,
        security=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        silence_logs=logging.CRITICAL,
        env={"PREFECT_LOGGING_LEVEL": "ERROR"},
    )


@contextmanager
def on_dask(address: str, lease: Path, module: str) -> Iterator[None]:
    """`lease` is a new file in the workspace, and `module` leads to all the code that the workers run."""
    with ExitStack() as stack:
        where = {"cluster": stack.enter_context(_local())} if address == "local" else {"address": address}
        runner = stack.enter_context(DaskTaskRunner(**where, client_kwargs={"timeout": _CONNECT_SECONDS}))
        try:
            client = runner.client
            if not client.nthreads():
                progress().note(f"Waiting for a worker to join {address}.")
            client.wait_for_workers(1, _WORKER_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot use a Dask cluster at {address}: {error}") from None
        api = get_current_settings().api.url
        troubles = client.run(_trouble, lease, module, fingerprint([module]), api, on_error="return")
        for worker, trouble in troubles.items():
            if trouble and not isinstance(trouble, OSError):  # Dask gives a lost worker's part to another
                raise InputError(f"The Dask worker {worker} {trouble}.")
        progress().note(f"Dask workers: {len(troubles)}")
        token = current_cluster.set(_Dask(runner))
        try:
            yield
        finally:
            current_cluster.reset(token)
            with suppress(OSError):
                client.run(shared.release, on_error="ignore")
