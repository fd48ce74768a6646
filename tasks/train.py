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
    counting: Options,
    folders: Folders,
    splitting: Splitting,
    out: Path,
) -> dict[str, float]:
    """`options` are all the settings that the saved model needs. Returns the mean seconds of one fit."""
    folds = shared(make_folds, folders.corpus, folders.tokens, splitting)
    dataset = shared(job.dataset, folders, counting, splitting.seed)
    everything = np.flatnonzero(~numbers(shared(Corpus, folders.corpus).items, "test"))
    refit = len(folds[0].train) < len(everything)
    listener, steps, done = progress(), len(folds) + refit, itertools.count(1)
    record: dict[str, Any] = {"curve": None}

    def curve(varied: str, model: Any, outcomes: pa.Table) -> list[dict[str, Any]]:
        """Up to the first fold's `model`: with less data and its tuned settings, or with a lower setting."""
        if varied == "items":
            fixed, last = learner.model_copy(update=model.tuned), len(folds[0].train)
            trials = [(len(part.train), fixed, part) for part in shared(_curve_folds, folders, splitting)]
        else:
            last = getattr(learner, varied)
            trials = [(x, learner.model_copy(update={varied: x}), folds[0]) for x in range(1, last)]
        points = [(x, job.score(dataset.outcomes(dataset.fit(own, part), part))) for x, own, part in trials]
        points.append((last, job.score(outcomes)))
        return [{varied: x, **{metric: own.value(metric) for metric in own.metrics}} for x, own in points]

    def run(index: int) -> tuple[pa.Table, Any, float]:
        """Fold `index`, or with -1, everything."""
        fold, started = folds[index] if index >= 0 else Fold(everything, everything[:0]), time.perf_counter()
        model = dataset.fit(learner, fold)
        seconds, outcomes = time.perf_counter() - started, None
        if index < 0 or not refit:
            dataset.save(model, name, options, out / MODEL)
        if index >= 0:
            outcomes = dataset.outcomes(model, fold)
            if job.scores_every_row:
                outcomes = outcomes.add_column(0, "item", [fold.test])
            outcomes = outcomes.add_column(1, "fold", [np.full(len(outcomes), index)])
        if index == 0 and job.curve:
            record["curve"] = curve(job.curve, model, outcomes)
        listener.advanced(f"train {name}", next(done), steps)
        return outcomes, model.tuned, seconds

    tables, tuned, seconds = zip(*in_parallel(run, [*range(len(folds)), *[-1] * refit]), strict=True)
    table = pa.concat_tables(tables[: len(folds)])
    pq.write_table(table.take(np.argsort(numbers(table, "item"))), out / OUTCOMES)
    left_out = sum(len(everything) - len(fold.train) - len(fold.test) for fold in folds) if refit else 0
    write_json(out / TRAINING, {**record, "tuned": tuned[: len(folds)], "copies_left_out": left_out})
    return {"fit_seconds": float(np.mean(seconds))}
