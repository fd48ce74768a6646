"""The train stage: one model on every fold, on growing parts of the first, and on all the training data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.corpus import Corpus, numbers
from baseliner.nlp import spill
from baseliner.nlp.evaluate.folds import Fold, deal
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options
from baseliner.nlp.storage import write_json
from baseliner.tasks.costs import folder_bytes, timed
from baseliner.tasks.job import Dataset, Folders, Job
from baseliner.tasks.jobs import part_of
from baseliner.tasks.progress import counting_to
from baseliner.tasks.scatter import scatter
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import Splitting, make_folds, read_copies

OUTCOMES, TRAINING, MODEL = "outcomes.parquet", "training.json", "model"
_MANY_FOLDS, _MANY_ITEMS = 5, 1_000_000
_CURVE_SHARES = (1, 1, 2, 4, 8)  # added up: 1/16, 1/8, 1/4 and 1/2 of the first fold's training items


@dataclass(frozen=True)
class Recipe:
    """All that a process with the store at hand needs to fit one model."""

    job_name: str
    name: str
    learner: Options
    options: Mapping[str, Any]
    """All the settings that the saved model needs."""
    counting: Options
    folders: Folders
    splitting: Splitting
    saved: bool

    @property
    def job(self) -> Job:
        return part_of(self.job_name, "job")

    @property
    def dataset(self) -> Dataset:
        return shared(self.job.dataset, self.folders, self.counting, self.splitting.seed)

    @property
    def folds(self) -> Sequence[Fold]:
        return shared(make_folds, self.folders.corpus, self.folders.tokens, self.splitting)

    @property
    def training_items(self) -> Array:
        return np.flatnonzero(~numbers(shared(Corpus, self.folders.corpus).items, "test"))


class _Fit(NamedTuple):
    tuned: Mapping[str, Any]
    seconds: float
    outcomes: pa.Table | None = None
    curve: list[dict[str, Any]] | None = None
    seconds_each: float = 0  # to predict a held-out item
    bytes: int = 0


def _curve_folds(folders: Folders, splitting: Splitting) -> list[Fold]:
    fold = shared(make_folds, folders.corpus, folders.tokens, splitting)[0]
    strata = numbers(shared(Corpus, folders.corpus).items, "stratum")[fold.train]
    parts = deal(shared(read_copies, folders.tokens)[fold.train], strata, _CURVE_SHARES, splitting.seed)
    smaller = [Fold(fold.train[parts <= last], fold.test) for last in range(len(_CURVE_SHARES) - 1)]
    return [part for part in smaller if 10 <= len(part.train) < len(fold.train)]


def _curve(recipe: Recipe, varied: str, model: Any, outcomes: pa.Table) -> list[dict[str, Any]]:
    """Up to the first fold's `model`: with less data and its tuned settings, or with a lower setting."""
    learner, first, dataset, score = recipe.learner, recipe.folds[0], recipe.dataset, recipe.job.score
    if varied == "items":
        settled = {  # less data needs more epochs
            key: own
            for key, own in model.tuned.items()
            if key in type(learner).model_fields and key != "epochs"
        }
        fixed, last = learner.model_copy(update=settled), len(first.train)
        smaller = shared(_curve_folds, recipe.folders, recipe.splitting)
        trials = [(len(part.train), fixed, part) for part in smaller]
    else:
        last = getattr(learner, varied)
        trials = [(x, learner.model_copy(update={varied: x}), first) for x in range(1, last)]
    points = [(x, score(dataset.outcomes(dataset.fit(own, part), part))) for x, own, part in trials]
    points.append((last, score(outcomes)))
    return [{varied: x, **{metric: own.value(metric) for metric in own.metrics}} for x, own in points]


def _fit(recipe: Recipe, index: int | None, keep: Path | None) -> _Fit:
    """On fold `index`, or else on everything. The model is saved in `keep`."""
    job, dataset = recipe.job, recipe.dataset
    fold = Fold(recipe.training_items, np.arange(0)) if index is None else recipe.folds[index]
    few = index is not None and len(recipe.folds) < _MANY_FOLDS
    model, seconds = timed(partial(dataset.fit, recipe.learner, fold), few)
    fit = _Fit(model.tuned, seconds)
    if keep:
        if recipe.saved:
            dataset.save(model, recipe.name, recipe.options, keep)
        fit = fit._replace(bytes=folder_bytes(keep) if recipe.saved else model.bytes)
    if index is None:
        return fit
    outcomes, seconds = timed(partial(dataset.outcomes, model, fold), few)
    if job.scores_every_row:
        outcomes = outcomes.add_column(0, "item", [fold.test])
    outcomes = outcomes.add_column(1, "fold", [np.full(len(outcomes), index)])
    curve = _curve(recipe, job.curve, model, outcomes) if index == 0 and job.curve else None
    return fit._replace(outcomes=outcomes, curve=curve, seconds_each=seconds / max(len(outcomes), 1))


def train(recipe: Recipe, out: Path) -> dict[str, float]:
    """Returns what the model costs."""
    folds, size, stage = recipe.folds, len(recipe.training_items), f"train {recipe.name}"
    if size > _MANY_ITEMS:
        spill.tidy()
    refit = len(folds[0].train) < size
    named: dict[str, int | None] = {f"{stage}, fold {index + 1}": index for index in range(len(folds))}
    if refit and recipe.saved:
        named[f"{stage}, all the data"] = None
    last = next(reversed(named))
    parts = {
        name: partial(_fit, recipe, i, out / MODEL if name == last else None) for name, i in named.items()
    }
    fits: list[_Fit] = scatter(parts, counting_to(len(parts), stage))
    table = pa.concat_tables([fit.outcomes for fit in fits[: len(folds)]])
    pq.write_table(table.take(np.argsort(numbers(table, "item"))), out / OUTCOMES)
    left_out = sum(size - len(fold.train) - len(fold.test) for fold in folds) if refit else 0
    tuned = [fit.tuned for fit in fits[: len(folds)]]
    write_json(out / TRAINING, {"curve": fits[0].curve, "tuned": tuned, "copies_left_out": left_out})
    timings = fits[: len(folds)]
    return {
        "fit_seconds": float(np.median([fit.seconds for fit in timings])),
        "items": len(folds[0].train),
        "seconds_each": min(fit.seconds_each for fit in timings),
        "bytes": fits[-1].bytes,
    }
