"""Challenger against champion, on items that neither was trained on."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, numbers
from baseliner.nlp.evaluate.comparison import compare
from baseliner.nlp.evaluate.folds import Fold, k_fold, touched
from baseliner.nlp.kernel import Array
from baseliner.tasks.job import Folders
from baseliner.tasks.jobs import load_model, part_of
from baseliner.tasks.progress import counting_to
from baseliner.tasks.scatter import scatter
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import read_copies, read_texts, read_units
from baseliner.tasks.train import Recipe

SIDES = ("champion", "challenger")
_FOLDS = 5

Side = Path | Recipe
"""A saved model, or how to fit one on each fold."""


def unseen(folders: Folders, seen: Array) -> Array:
    """The items that are not in the mask `seen`, nor copies of one that is."""
    return np.flatnonzero(~touched(shared(read_texts, folders.tokens), seen))


def folds_over(new: Array, folders: Folders, seed: int) -> list[Fold]:
    """Only `new` items are held out; all the others train every fold."""
    copies, units = shared(read_copies, folders.tokens), shared(read_units, folders.corpus, folders.tokens)
    units = units[new] if len(np.unique(units[new])) >= _FOLDS else copies[new]
    strata = numbers(shared(Corpus, folders.corpus).items, "stratum")[new]
    parts = k_fold(
        units, shared(read_texts, folders.tokens)[new], strata, min(_FOLDS, len(np.unique(units))), seed
    )
    old = np.setdiff1d(np.arange(len(copies)), new)
    return [Fold(np.union1d(old, new[part.train]), new[part.test]) for part in parts]


def _model(side: Side, fold: Fold) -> Any:
    """Both sides are saved models, so each brings its own preprocessing."""
    if isinstance(side, Path):
        return shared(load_model, side)
    with tempfile.TemporaryDirectory() as folder:
        side.dataset.save(side.dataset.fit(side.learner, fold), side.name, side.options, Path(folder))
        return load_model(folder)


def _round(job: str, sides: Sequence[Side], corpus: Path, fold: Fold) -> list[pa.Table]:
    judge, (first, second) = part_of(job, "job").judge, (_model(side, fold) for side in sides)
    return [judge(*pair, shared(Corpus, corpus), fold) for pair in ((first, second), (second, first))]


def duel(
    job: str, sides: Sequence[Side], corpus: Path, folds: Sequence[Fold], metric: str, seed: int
) -> dict[str, Any]:
    """A comparison as in `results.json`, over the held-out items of all the folds together."""
    parts = {f"duel, fold {n}": partial(_round, job, sides, corpus, fold) for n, fold in enumerate(folds, 1)}
    tables = map(pa.concat_tables, zip(*scatter(parts, counting_to(len(parts), "duel")), strict=True))
    scores = {side: part_of(job, "job").score(table) for side, table in zip(SIDES, tables, strict=True)}
    items = sum(len(fold.test) for fold in folds)
    return {"items": items, **compare(scores, np.zeros(items, np.int64), metric, seed)}
