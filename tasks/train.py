"""The train stage: one model on every fold, on growing parts of the first, and on all the training data."""

import itertools
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.corpus import Corpus, numbers
from baseliner.nlp.evaluate.folds import Fold, deal
from baseliner.nlp.options import Options
from baseliner.nlp.saved import write_json
from baseliner.nlp.threads import in_parallel
from baseliner.tasks.job import Folders, Job
from baseliner.tasks.progress import progress
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import Splitting, make_folds, read_copies

OUTCOMES, TRAINING, MODEL = "outcomes.parquet", "training.json", "model"
_CURVE_SHARES = (1, 1, 2, 4, 8)  # added up: 1/16, 1/8, 1/4 and 1/2 of the first fold's training items


def _curve_folds(folders: Folders, splitting: Splitting) -> list[Fold]:
    fold = shared(make_folds, folders.corpus, folders.tokens, splitting)[0]
    strata = numbers(shared(Corpus, folders.corpus).items, "stratum")[fold.train]
    parts = deal(shared(read_copies, folders.tokens)[fold.train], strata, _CURVE_SHARES, splitting.seed)
    smaller = [Fold(fold.train[parts <= last], fold.test) for last in range(len(_CURVE_SHARES) - 1)]
    return [part for part in smaller if 10 <= len(part.train) < len(fold.train)]


def train(
    job: Job,
    name: str,
    learner: Options,
    options: Mapping[str, Any],
    folders: Folders,
    splitting: Splitting,
    out: Path,
) -> dict[str, float]:
    """`options` are all the settings that the saved model needs. Returns the mean seconds of one fit."""
    folds = shared(make_folds, folders.corpus, folders.tokens, splitting)
    smaller = shared(_curve_folds, folders, splitting)
    dataset = shared(job.dataset, folders, splitting.seed)
    everything = np.flatnonzero(~numbers(shared(Corpus, folders.corpus).items, "test"))
    refit = len(folds[0].train) < len(everything)
    listener, steps, done = progress(), len(folds) + refit, itertools.count(1)
    record: dict[str, Any] = {}

    def point(fold: Fold, outcomes: pa.Table) -> dict[str, Any]:
        scores = job.score(outcomes)
        return {"items": len(fold.train), **{metric: scores.value(metric) for metric in scores.metrics}}

    def run(index: int) -> tuple[pa.Table, Any, float]:
        """Fold `index`, or with -1, everything."""
        fold, started = folds[index] if index >= 0 else Fold(everything, everything[:0]), time.perf_counter()
        model = dataset.fit(learner, fold)
        seconds, outcomes = time.perf_counter() - started, None
        if index < 0 or not refit:
            dataset.save(model, name, options, out / MODEL)
        if index >= 0:
            outcomes = dataset.outcomes(model, fold)
            outcomes = outcomes.add_column(0, "item", [fold.test]).add_column(
                1, "fold", [np.full(len(fold.test), index)]
            )
        if index == 0:
            fixed = learner.model_copy(update=model.tuned)
            record["curve"] = [
                point(part, dataset.outcomes(dataset.fit(fixed, part), part)) for part in smaller
            ]
            record["curve"].append(point(fold, outcomes))
        listener.advanced(f"train {name}", next(done), steps)
        return outcomes, model.tuned, seconds

    tables, tuned, seconds = zip(*in_parallel(run, [*range(len(folds)), *[-1] * refit]), strict=True)
    table = pa.concat_tables(tables[: len(folds)])
    pq.write_table(table.take(np.argsort(numbers(table, "item"))), out / OUTCOMES)
    left_out = sum(len(everything) - len(fold.train) - len(fold.test) for fold in folds) if refit else 0
    write_json(out / TRAINING, {**record, "tuned": tuned[: len(folds)], "copies_left_out": left_out})
    return {"fit_seconds": float(np.mean(seconds))}
