"""Fitting matchers, and what each said of each held-out pair.

Where the items are single texts, each held-out one is paired with another held-out one, half the time of its
own class. It is also labelled by the nearest of one example from each class that training never saw.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, label_counts, numbers
from baseliner.data.pairs import DIFFERENT, SAME, is_paired, raw_texts, sides_of
from baseliner.data.vector_files import attached_vectors, starting_from
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.pairs import auc_parts, pair_scores
from baseliner.nlp.evaluate.scores import Scores
from baseliner.nlp.kernel import Array
from baseliner.nlp.match.examples import Examples, Texts
from baseliner.nlp.match.matcher import Matcher
from baseliner.nlp.match.model import Learner, Model, Points, cosines, nearest
from baseliner.nlp.options import Options
from baseliner.nlp.text.strings import sorted_codes
from baseliner.nlp.text.tokens import Tokens, tokenize
from baseliner.tasks.job import Folders, read_encoded
from baseliner.tasks.shared import shared


def _labels(corpus: Corpus) -> Array:
    codes, names = sorted_codes(corpus.items["label"])
    return (np.array(names) == SAME)[codes].astype(np.int64) if is_paired(corpus) else codes


def _one_shot(points: Points, labels: Array, trained: Array, random: np.random.Generator) -> Array:
    new, found = random.permutation(np.flatnonzero(~np.isin(labels, trained))), np.full(len(labels), -1)
    examples = new[np.unique(labels[new], return_index=True)[1]]
    if len(examples) > 1:
        queries = np.setdiff1d(new, examples)
        found[queries] = labels[examples[nearest(points, queries, examples)]] == labels[queries]
    return found


def _outcomes(model: Model, held: Examples, fold: Fold, labels: Array, seed: int) -> pa.Table:
    random, points = np.random.default_rng(seed), model.points(held.texts)
    left, right, same = held.pairs(random)
    similarities, names = cosines(points, left, right), pa.array([DIFFERENT, SAME])
    return pa.table(
        {
            "gold": names.take(same.astype(int)),
            "partner": fold.test if held.paired else fold.test[right],
            "predicted": names.take((similarities > model.tuned["threshold"]).astype(int)),
            "similarity": similarities,
            "auc": auc_parts(similarities, same),
            "one_shot": np.full(len(same), -1)
            if held.paired
            else _one_shot(points, held.labels, labels[fold.train], random),
        }
    )


class Matches:
    def __init__(self, folders: Folders, counting: Options, seed: int) -> None:
        corpus, self.seed = shared(Corpus, folders.corpus), seed
        texts = Texts(raw_texts(corpus), shared(Tokens.load, folders.tokens), read_encoded(folders))
        self.examples, self.vectors_file = Examples(texts, _labels(corpus)), folders.corpus / "vectors_file"

    def fit(self, learner: Learner, fold: Fold) -> Model:
        learner = starting_from(learner, shared(attached_vectors, self.vectors_file))
        return learner.fit(self.examples.take(fold.train), self.seed)

    def outcomes(self, model: Model, fold: Fold) -> pa.Table:
        return _outcomes(model, self.examples.take(fold.test), fold, self.examples.labels, self.seed)

    def save(self, model: Model, name: str, options: Mapping[str, Any], folder: Path) -> None:
        Matcher(name, self.seed, **options).adopt(model).save(folder)


def judge(model: Matcher, rival: Matcher, corpus: Corpus, fold: Fold) -> pa.Table:
    raw, labels = sides_of(corpus.texts["text"].take(fold.test), is_paired(corpus)), _labels(corpus)
    held = Examples(Texts(raw, tokenize(raw, model.steps)), labels[fold.test])
    return _outcomes(model.model_, held, fold, labels, 0)


def score(outcomes: pa.Table) -> Scores:
    same, said = (numbers(outcomes, column) == SAME for column in ("gold", "predicted"))
    return pair_scores(same, same == said, numbers(outcomes, "auc"), numbers(outcomes, "one_shot"))


def describe_data(corpus: Corpus) -> dict[str, Any]:
    """Classes are only counted: new ones are expected, and are no drift."""
    counted = label_counts(corpus)
    return counted if is_paired(corpus) else {"classes": len(counted["labels"])}
