"""Prefect tasks as the pipeline wants them: the store caches, and only passing faults are retried."""

import errno
from collections.abc import Callable
from typing import Any

from prefect import task
from prefect.cache_policies import NO_CACHE

from baseliner.tasks.progress import progress

RETRY_SECONDS = [2.0, 10.0, 30.0]
_LASTING = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM)


def _may_pass(task: Any, task_run: Any, state: Any) -> bool:
    """A fault of the disk or the network, such as a shared folder that is away for a moment."""
    error = state.data
    if passing := isinstance(error, OSError) and error.errno not in _LASTING:
        progress().note(f"Trying {task_run.name} again: {error}")
    return passing


def stage(name: str, run_name: str | None = None) -> Callable[[Callable[..., Any]], Any]:
    return task(
        name=name,
        task_run_name=run_name or name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(RETRY_SECONDS),
        retry_delay_seconds=RETRY_SECONDS,
        retry_condition_fn=_may_pass,
    )
