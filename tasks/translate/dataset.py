"""Fitting maps on the training words, and what each suggests for each held-out word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, numbers
from baseliner.data.dictionary import SIDES
from baseliner.data.vector_files import attached_vectors
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.scores import Metric, Scores, share
from baseliner.nlp.kernel import Array
from baseliner.nlp.text.strings import as_lists, as_strings, flat
from baseliner.nlp.threads import spread
from baseliner.nlp.translate.maps import Learner
from baseliner.nlp.translate.translator import Searching, Space, Translator, mapped
from baseliner.tasks.job import Folders
from baseliner.tasks.shared import shared

METRICS = {
    "precision_at_1": Metric(lambda totals: share(totals[..., 1], totals[..., 0]), counts_right_items=True),
    "precision_at_5": Metric(lambda totals: share(totals[..., 2], totals[..., 0]), counts_right_items=True),
}


@dataclass(frozen=True)
class Fitted:
    map: Array
    source: Space
    target: Space
    tuned: Mapping[str, Any] = field(default_factory=dict)


def _space(path: Path, centre: bool, index: str, seed: int) -> Space:
    vectors = shared(attached_vectors, path)
    assert vectors
    return Space(vectors, centre, index, seed)


def _ranked(gold: pa.LargeListArray, suggested: Sequence[Mapping[str, float]]) -> pa.Table:
    """`rank` is the place of the first right suggestion, from 1, or else 0."""
    ranks = [
        next((place for place, word in enumerate(own, 1) if word in right), 0)
        for own, right in zip(suggested, gold.to_pylist(), strict=True)
    ]
    predicted = as_lists([list(own) for own in suggested])
    return pa.table({"gold": gold, "predicted": predicted, "rank": pa.array(ranks, pa.int64())})


def judge(model: Translator, rival: Translator, corpus: Corpus, fold: Fold) -> pa.Table:
    gold = as_lists(corpus.items["translations"].take(fold.test))
    return _ranked(gold, model.translations(corpus.texts["text"].take(fold.test)))


class Dictionary:
    def __init__(self, folders: Folders, counting: Searching, seed: int) -> None:
        corpus, self.folder, self.index, self.seed = (
            shared(Corpus, folders.corpus),
            folders.corpus,
            counting.index,
            seed,
        )
        self.words, self.gold = as_strings(corpus.texts["text"]), as_lists(corpus.items["translations"])
        self.translations, self.offsets = flat(self.gold)

    def fit(self, learner: Learner, fold: Fold) -> Fitted:
        source, target = (
            shared(_space, self.folder / side, learner.centre, self.index, self.seed) for side in SIDES
        )
        positions, ends = spread(self.offsets, fold.train)
        x = source.of(self.words.take(np.repeat(fold.train, np.diff(ends))))
        return Fitted(learner.fit(x, target.of(self.translations.take(positions))), source, target)

    def outcomes(self, fitted: Fitted, fold: Fold) -> pa.Table:
        found = fitted.target.nearest(mapped(fitted.source.of(self.words.take(fold.test)), fitted.map))
        return _ranked(self.gold.take(fold.test), fitted.target.vectors.named(found))

    def save(self, fitted: Fitted, name: str, options: Mapping[str, Any], folder: Path) -> None:
        translator = Translator(name, self.seed, **options)
        translator.source_, translator.target_, translator.map_ = fitted.source, fitted.target, fitted.map
        translator.save(folder)


def score(outcomes: pa.Table) -> Scores:
    rank = numbers(outcomes, "rank")
    return Scores.of_items(np.column_stack([np.ones(len(rank)), rank == 1, rank > 0]), None, METRICS)
