"""Timing and peak memory, each contestant in a process of its own."""

import argparse
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

CORES = len(os.sched_getaffinity(0))


class Result(NamedTuple):
    seconds: float  # the median
    megabytes: float  # peak resident memory, with that of any worker processes
    value: Any = None


@contextmanager
def peak_of(pid: int) -> Iterator[list[float]]:
    peak, done, process = [0.0], threading.Event(), psutil.Process(pid)

    def watch() -> None:
        family, turn = [process], 0
        while not done.wait(0.02):
            with suppress(psutil.Error):
                family = family if turn % 25 else [process, *process.children(recursive=True)]
                turn += 1
                peak[0] = max(peak[0], sum(member.memory_info().rss for member in family) / 1e6)

    threading.Thread(target=watch, daemon=True).start()
    yield peak
    done.set()


def _timed(prepare: Callable[..., Callable[[], Any]], arguments: Sequence[Any], repeats: int) -> Any:
    work, seconds = prepare(*arguments), []
    for _ in range(repeats + (repeats > 1)):
        started = time.perf_counter()
        value = work()
        seconds.append(time.perf_counter() - started)
    if "joblib" in sys.modules:  # its idle workers would keep this process alive
        from joblib.externals.loky import get_reusable_executor

        get_reusable_executor().shutdown(kill_workers=True)
    return statistics.median(seconds[-repeats:]), value


def measure(prepare: Callable[..., Callable[[], Any]], *arguments: Any, repeats: int = 5) -> Result:
    """Time the function that `prepare(*arguments)` returns. Repeats follow one run that warms up."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        with peak_of(pool.submit(os.getpid).result()) as peak:
            seconds, value = pool.submit(_timed, prepare, arguments, repeats).result()
        return Result(seconds, peak[0], value)


def measure_commands(*commands: Sequence[Any], repeats: int = 5, cached: bool = False) -> list[Result]:
    """Time whole commands in turn, in an empty workspace unless `cached`. The value is the output."""
    runs: list[list[Result]] = [[] for _ in commands]
    with tempfile.TemporaryDirectory() as scratch:
        for turn in range(repeats + cached):
            for number, words in enumerate(commands):
                home = {"BASELINER_HOME": f"{scratch}/{number}-{0 if cached else turn}"}
                started = time.perf_counter()
                process = subprocess.Popen(
                    list(map(str, words)),
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    env=os.environ | home,
                )
                with peak_of(process.pid) as peak:
                    output, errors = process.communicate()
                if process.returncode:
                    raise RuntimeError(errors.decode())
                runs[number].append(Result(time.perf_counter() - started, peak[0], output.decode()))
    return [sorted(own[-repeats:])[repeats // 2] for own in runs]


def baseliner(*words: Any) -> list[Any]:
    return [sys.executable, "-m", "baseliner", *words]


def show(name: str, result: Result, quality: str = "", ours: Result | None = None) -> None:
    ratio = f"{result.seconds / ours.seconds:7.1f}x ours" if ours else " " * 13
    print(f"  {name:<44}{result.seconds:9.3f} s{result.megabytes:7.0f} MB {ratio}  {quality}", flush=True)


def main(*sections: Callable[[Path, Path], None]) -> None:
    """Run the sections named on the command line, or all. Each gets the data folder and a scratch one."""
    named = {section.__name__: section for section in sections}
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("sections", nargs="*", help=", ".join(named))
    arguments = parser.parse_args()
    for name in arguments.sections or named:
        print(f"\n{name}, on {CORES} cores: {named[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            named[name](arguments.data.resolve(), Path(scratch))
