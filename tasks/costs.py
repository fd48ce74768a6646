"""What each model costs in time and space. These figures vary between runs, so `results.json` has none."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from baseliner.nlp.kernel import compiling_seconds
from baseliner.tasks.store import Entry


def timed[T](work: Callable[[], T], must_be_clean: bool) -> tuple[T, float]:
    """(the value, seconds). If it `must_be_clean` and most went on compiling kernels, it is done again."""
    started, compiling = time.perf_counter(), compiling_seconds()
    value = work()
    seconds = time.perf_counter() - started
    return (
        timed(work, False)
        if must_be_clean and 2 * (compiling_seconds() - compiling) > seconds
        else (value, seconds)
    )


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def costs_of(trained: Entry, encoded: Entry | None) -> dict[str, float]:
    """Encoding is done once for all folds, but a model on its own would pay for each item that it reads."""
    facts, encoding = trained.facts, encoded.facts["seconds_each"] if encoded else 0
    return {
        "fit_seconds": facts["fit_seconds"] + encoding * facts["items"],
        "items_per_second": 1 / (facts["seconds_each"] + encoding),
        "bytes": facts["bytes"],
    }


def cheapest(results: Mapping[str, Any], costs: Mapping[str, Mapping[str, float]]) -> dict[str, str]:
    """By each cost, among the models that are not significantly worse than the best."""
    good = [name for name in (results["best"], *results["tied"]) if name in costs]
    signs = {"fit_seconds": 1, "items_per_second": -1, "bytes": 1}
    return {
        cost: min(good, key=lambda name: sign * costs[name][cost]) for cost, sign in signs.items() if good
    }
