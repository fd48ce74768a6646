"""What a run shows in Prefect's UI beside its tasks: notes in the log, progress, checks and verdicts."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import Any

import httpx
from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact, create_progress_artifact, update_progress_artifact

from baseliner.data.checks import Finding
from baseliner.tasks.progress import Progress, listen, progress
from baseliner.tasks.report.wording import markdown_text

_UPDATE_SECONDS = 2


def show(name: str, kind: str, description: str, markdown: str) -> None:
    """Runs of one experiment share a key, so the UI lists them as versions of one artifact."""
    create_markdown_artifact(markdown, key=f"baseliner-{name}{kind and '-'}{kind}", description=description)


def findings_table(findings: Sequence[Finding]) -> str:
    rows = [
        f"| {'passed' if own['passed'] else '**failed**' if own['fatal'] else '**finding**'} "
        f"| {markdown_text(own['title'])} | {markdown_text(own['message'])} |"
        for own in sorted(findings, key=lambda own: own["passed"])
    ]
    return "\n".join(["| result | check | what was found |", "|---|---|---|", *rows])


def show_checks(name: str, findings: Sequence[Finding]) -> None:
    show(name, "checks", "Data checks", findings_table(findings))


class _Relay(Progress):
    """Passes everything on to the caller's listener, and tells Prefect too."""

    def __init__(self, stages: int) -> None:
        self._caller, self._log, self._context = progress(), get_run_logger(), copy_context()
        self._stages, self._lock, self._updated = stages, threading.Lock(), time.monotonic()
        self._shares: dict[str, float] = {}
        self._bar: Any = create_progress_artifact(0, description="Progress")

    def note(self, message: str) -> None:
        self._log.info("%s", message)
        self._caller.note(message)

    def started(self, stage: str) -> None:
        self._caller.started(stage)

    def advanced(self, stage: str, done: int, total: int) -> None:
        self._caller.advanced(stage, done, total)
        self._reached(stage, done / total)

    def finished(self, stage: str, cached: bool, seconds: float) -> None:
        self._caller.finished(stage, cached, seconds)
        self._reached(stage, 1)

    def _reached(self, stage: str, share: float) -> None:
        with self._lock:
            self._shares[stage] = share
            if time.monotonic() - self._updated > _UPDATE_SECONDS:
                self.update(min(99, 100 * sum(self._shares.values()) / self._stages))

    def update(self, percent: float) -> None:
        self._updated = time.monotonic()
        with suppress(httpx.HTTPError):  # no run should fail for its progress bar
            self._context.run(update_progress_artifact, self._bar, round(percent))


@contextmanager
def relaying_progress(stages: int) -> Iterator[None]:
    caller, relay = progress(), _Relay(stages)
    listen(relay)
    try:
        yield
        relay.update(100)
    finally:
        listen(caller)
