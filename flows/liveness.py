"""No run stays "Running" after its process has gone.

A flow holds a lock in the local server's folder, and the server marks as crashed the runs whose lock is free.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import UUID

from filelock import FileLock

from baseliner.flows.server import announced, server_folder
from baseliner.tasks.store import is_held

TAG = "started-here"
"""Marks a run that a process started against the local server, and so must soon take its lock."""
_GRACE_SECONDS = 12
"""A run exists a little before it takes its lock, and Prefect records its end a little after."""
_under_way: list[UUID] = []


@contextmanager
def alive() -> Iterator[None]:
    """Around the body of a flow."""
    from prefect.context import TagsContext
    from prefect.runtime import flow_run
    from prefect.settings import get_current_settings

    run, folder = UUID(flow_run.id), server_folder(create=False)
    with ExitStack() as stack:
        if (server := announced(folder)) and get_current_settings().api.url == f"{server.url}/api":
            stack.enter_context(FileLock(folder / "runs" / f"{run}.lock"))
            (folder / "runs" / f"{run}.started").touch()
        # A task with any tag asks the server for a concurrency slot, which can take seconds.
        stack.enter_context(TagsContext(current_tags=TagsContext.get().current_tags - {TAG}))
        _under_way.append(run)
        stack.callback(_under_way.remove, run)
        yield


def _crash(client: Any, run: UUID, message: str) -> None:
    from prefect.client.schemas.filters import FlowRunFilter
    from prefect.states import Crashed

    own = FlowRunFilter.model_validate({"id": {"any_": [run]}})
    unfinished = {"state": {"type": {"any_": ["PENDING", "RUNNING", "SCHEDULED"]}}}
    asked = {"flow_runs": own.model_dump(mode="json"), "task_runs": unfinished}
    for task in client.request("POST", "/task_runs/filter", json=asked).json():
        client.set_task_run_state(task["id"], Crashed(message=message), force=True)
    for found in client.read_flow_runs(flow_run_filter=own):
        if not found.state.is_final():
            client.set_flow_run_state(run, Crashed(message=message), force=True)


def crash_own_runs() -> None:
    """For a process that is about to exit, whichever server it talks to."""
    for run in _under_way:
        from prefect import get_client

        with suppress(Exception), get_client(sync_client=True, httpx_settings={"timeout": 3}) as client:
            _crash(client, run, "Interrupted.")


def reap(client: Any, folder: Path, free_since: dict[UUID, float]) -> None:
    """One round of the server's search for runs without a process. `free_since` is its memory."""
    from prefect.client.schemas.filters import FlowRunFilter

    started = {"tags": {"all_": [TAG]}, "state": {"type": {"any_": ["PENDING", "RUNNING"]}}}
    runs = {run.id for run in client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(started))}
    for run in runs | {UUID(marker.stem) for marker in folder.glob("runs/*.started")}:
        lock = folder / "runs" / f"{run}.lock"
        if is_held(lock):
            free_since.pop(run, None)
        elif time.monotonic() - free_since.setdefault(run, time.monotonic()) > _GRACE_SECONDS:
            _crash(client, run, "Its process is gone.")
            del free_since[run]
            lock.unlink(missing_ok=True)
            lock.with_suffix(".started").unlink(missing_ok=True)
