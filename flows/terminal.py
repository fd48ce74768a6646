"""What the command line shows: results on standard output, progress on standard error."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from typing import Any

from baseliner.nlp.evaluate.verdict import figure
from baseliner.tasks.progress import Progress, listen
from baseliner.tasks.report import wording

_QUIET_SECONDS = 5


def printable(text: str) -> str:
    """Without the control characters that a terminal would act on."""
    return "".join(" " if (c < " " and c != "\n") or "\x7f" <= c <= "\x9f" else c for c in text)


class _Lines(Progress):
    """For a log file: a line for each stage, and more for a long one."""

    def __init__(self) -> None:
        self._lock, self._last = threading.Lock(), time.monotonic()

    def note(self, message: str) -> None:
        with self._lock:
            self._last = time.monotonic()
            print(printable(message), file=sys.stderr, flush=True)

    def advanced(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self._last > _QUIET_SECONDS:
            self.note(f"  {stage:<20} {done} of {total}")

    def finished(self, stage: str, cached: bool, seconds: float) -> None:
        self.note(f"  {stage:<20} {'cached' if cached else wording.duration(seconds)}")


class _Bars(_Lines):
    """For a terminal: a bar for each stage under way."""

    def __init__(self, bars: Any) -> None:
        super().__init__()
        self._bars = bars
        self._tasks: dict[str, Any] = {}

    def started(self, stage: str) -> None:
        self._tasks[stage] = self._bars.add_task(stage, total=None)

    def advanced(self, stage: str, done: int, total: int) -> None:
        self._bars.update(self._tasks[stage], completed=done, total=total)

    def finished(self, stage: str, cached: bool, seconds: float) -> None:
        if stage in self._tasks:
            self._bars.remove_task(self._tasks.pop(stage))
        super().finished(stage, cached, seconds)


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        listen(_Lines())
        yield
        return
    from rich import console, progress

    columns = (
        progress.SpinnerColumn(),
        "{task.description:<20}",
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bars:
        listen(_Bars(bars))
        yield


def _interrupted(number: int, frame: Any) -> None:
    """Kernels cannot be interrupted, so the process ends without them. Nothing half-written is ever used."""
    from baseliner.flows.liveness import crash_own_runs

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    cursor = "\x1b[?25h" * os.isatty(2)
    os.write(2, f"{cursor}\nInterrupted. The same command resumes from the finished stages.\n".encode())
    recording = threading.Thread(target=copy_context().run, args=[crash_own_runs])
    recording.start()
    recording.join(_QUIET_SECONDS)
    os._exit(128 + number)


@contextmanager
def running() -> Iterator[None]:
    """Around a command that runs a flow."""
    before = signal.signal(signal.SIGINT, _interrupted)
    try:
        with showing_progress():
            yield
    finally:
        signal.signal(signal.SIGINT, before)


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


def summary(results: Mapping[str, Any], pairs: bool = False) -> str:
    """The verdict and the leaderboard, and if asked for, every test."""
    standing = {results["best"]: "best"} | dict.fromkeys(
        results["tied"], "cannot be told apart from the best"
    )
    metric, board, tests = results["metric"], [], []
    for name, entry in results["models"].items():
        own = entry["metrics"][metric]
        board.append(
            [
                name,
                figure(own["mean"], metric),
                wording.interval(own["interval"], metric),
                standing.get(name, ""),
            ]
        )
    for pair in results["comparisons"]:
        gap, low, high = (wording.signed_gap(own, metric) for own in (pair["difference"], *pair["interval"]))
        counts = (str(pair[key]) for key in ("only_a", "only_b"))
        p_values = (wording.p_value(pair[key]) for key in ("p", "p_adjusted", "p_folds"))
        tests.append(
            [pair["a"], pair["b"], gap, f"{low} to {high}", *counts, *p_values, wording.outcome(pair)]
        )
    parts = [results["verdict"], table([["model", metric, "95% interval", ""], *board])]
    heads = ["A", "B", "gap", "95% interval", "only A", "only B", "p", "adjusted", "over folds", ""]
    return printable("\n\n".join(parts + [table([heads, *tests])] * pairs))
