"""Fitting classifiers on the shared counts, and what each did with each held-out document."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus
from baseliner.data.vector_files import attached_vectors, starting_from
from baseliner.nlp.classify.classifier import TextClassifier
from baseliner.nlp.classify.model import Learner, Linear, Model, SequenceModel, probabilities
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.options import Options
from baseliner.nlp.text.counts import Counts
from baseliner.nlp.text.strings import sorted_codes
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.classify.own import Estimated, fit_own
from baseliner.tasks.job import Folders, read_encoded
from baseliner.tasks.own import Own
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import read_units

EXPLAINED = 12
"""How many of a fold's most confident mistakes keep the terms that drove them."""
_DRIVERS = 5
_DRIVER_TYPE = pa.list_(pa.struct([("term", pa.int64()), ("push", pa.float64())]))


class Documents:
    def __init__(self, folders: Folders, counting: Options, seed: int) -> None:
        self.corpus = shared(Corpus, folders.corpus)
        self.codes, self.labels = sorted_codes(self.corpus.items["label"])
        self.counts = shared(Counts.load, folders.counts)
        self.tokens, units = (
            shared(Tokens.load, folders.tokens),
            shared(read_units, folders.corpus, folders.tokens),
        )
        self.vectors_file = folders.corpus / "vectors_file"
        self.whole = Sample(
            self.counts, self.codes, units, seed, tokens=self.tokens, encoded=read_encoded(folders)
        )

    def fit(self, learner: Learner | Own, fold: Fold) -> Model | SequenceModel | Estimated:
        if isinstance(learner, Own):
            return fit_own(learner, self.whole.subset(fold.train), self.corpus)
        learner = starting_from(learner, shared(attached_vectors, self.vectors_file))
        return learner.fit(self.whole.subset(fold.train, fold.dev))

    def outcomes(self, model: Model | SequenceModel | Estimated, fold: Fold) -> pa.Table:
        margins = model.on(self.whole, fold.test)
        best, gold = margins.argmax(axis=1), self.codes[fold.test]
        predicted, confidence = model.classes[best], probabilities(margins).max(axis=1)
        ordered = np.sort(margins, axis=1)
        lead = ordered[:, -1] - ordered[:, max(-2, -len(model.classes))]  # a probability would saturate
        drivers: list[Any] = [None] * len(gold)
        if isinstance(model, Linear):
            wrong = np.flatnonzero(predicted != gold)
            for i in wrong[np.argsort(-lead[wrong], kind="stable")[:EXPLAINED]]:
                drivers[i] = self._drivers(model, fold.test[i], best[i], gold[i])
        labels = pa.array(self.labels, pa.string())
        return pa.table(
            {
                "gold": pa.DictionaryArray.from_arrays(gold.astype(np.int32), labels),
                "predicted": pa.DictionaryArray.from_arrays(predicted.astype(np.int32), labels),
                "confidence": confidence,
                "lead": lead,
                "drivers": pa.array(drivers, _DRIVER_TYPE),
            }
        )

    def _drivers(self, model: Linear, item: int, chosen: int, gold: int) -> list[tuple[int, float]]:
        """The terms that did most to put the chosen class above the right one."""
        features = model.weighting(self.counts.matrix, np.array([item]))
        weights = model.class_weights(features.columns)
        right = weights[:, model.classes == gold].sum(axis=1)  # 0 if training lacked that class
        push = features.values * (weights[:, chosen] - right)
        strongest = np.argsort(-push, kind="stable")[:_DRIVERS]
        return [(int(features.columns[j]), float(push[j])) for j in strongest if push[j] > 0]

    def save(self, model: Model | SequenceModel, name: str, options: Mapping[str, Any], folder: Path) -> None:
        classifier = TextClassifier(name, self.whole.seed, **options)
        classifier.adopt(model, self.counts.keys, np.array(self.labels, object)).save(folder)
