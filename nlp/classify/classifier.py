"""A classifier of raw text, with its own preprocessing and scikit-learn's interface."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from baseliner.nlp.classify.forest import Trees
from baseliner.nlp.classify.learners import LEARNERS
from baseliner.nlp.classify.lm import ClassModels
from baseliner.nlp.classify.model import Learner, Linear, Model, SequenceModel, probabilities
from baseliner.nlp.classify.nets import Net
from baseliner.nlp.classify.pretrained import OnEncoder
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.vectors import MeanVectors
from baseliner.nlp.classify.weighting import Weighting
from baseliner.nlp.encoders import encoder_named
from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.keys import find, table_of
from baseliner.nlp.neural_settings import encoder_of
from baseliner.nlp.options import distribute
from baseliner.nlp.saved import open_model, save_model
from baseliner.nlp.sparse import Rows
from baseliner.nlp.text.counts import Counter, count
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.strings import Texts, as_strings, buffers
from baseliner.nlp.text.terms import Features, in_terms_of
from baseliner.nlp.text.tokens import tokenize
from baseliner.nlp.threads import in_parallel, shards

_KINDS: dict[str, Any] = {
    "linear": Linear,
    "trees": Trees,
    "n-grams": ClassModels,
    "vectors": MeanVectors,
    "network": Net,
    "encoder": OnEncoder,
}
_BATCH_BYTES = 1 << 23


@kernel
def _renumber(matrix: Rows, columns: Array) -> None:
    """Move each entry to its new column, in place, dropping those whose new column is -1."""
    offsets, old, values = matrix
    n, start = np.uint64(0), np.uint64(0)
    for row in range(1, len(offsets)):
        for j in range(start, np.uint64(offsets[row])):
            column = columns[old[j]]
            old[n], values[n] = column, values[j]
            n += np.uint64(column >= 0)
        start, offsets[row] = np.uint64(offsets[row]), n


class TextClassifier:
    """`model` names the learner; `options` are its settings, the text steps and the features.

    >>> TextClassifier("nb", alpha=1).fit(["good fun", "bad film"], ["pos", "neg"]).predict(["fun"])[0]
    'pos'
    """

    classes_: Array
    model_: Model | SequenceModel
    keys_: Array  # the term of each of the model's columns

    def __init__(self, model: str = "svm", seed: int = 0, **options: Any) -> None:
        self.model, self.seed, self.options = model, seed, options

    def __repr__(self) -> str:
        return f"TextClassifier({', '.join(f'{key}={value!r}' for key, value in self.get_params().items())})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"model": self.model, "seed": self.seed, **self.options}

    def set_params(self, **params: Any) -> Self:
        self.model, self.seed = params.pop("model", self.model), params.pop("seed", self.seed)
        self.options = {**self.options, **params}
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        text = InputTags(string=True, one_d_array=True, two_d_array=False)
        return Tags(
            "classifier", TargetTags(required=True), classifier_tags=ClassifierTags(), input_tags=text
        )

    def _settings(self) -> tuple[TextSteps, Features, Learner]:
        if self.model not in LEARNERS:
            raise unknown("model", self.model, LEARNERS)
        groups: dict[str, Any] = {"steps": TextSteps, "features": Features, self.model: LEARNERS[self.model]}
        steps, features, learner = distribute(self.options, groups).values()
        return steps, in_terms_of(steps, features), learner

    def fit(self, texts: Texts, y: Any, groups: Any = None) -> Self:
        """Train. Tuning keeps each of `groups`, or else each set of duplicates, on one side of its split."""
        steps, features, learner = self._settings()
        tokens = tokenize(texts := as_strings(texts), steps)
        labels = np.asarray(y)
        if labels.shape != (len(tokens),) or not len(tokens):
            raise InputError(f"Expected one label for each text, but got {labels.size} for {len(tokens)}.")
        if any(label is None or label != label for label in set(labels.tolist())):
            raise InputError("Some labels are missing: drop those rows first.")
        classes, codes = np.unique(labels, return_inverse=True)
        units = tokens.copies() if groups is None else np.unique(np.asarray(groups), return_inverse=True)[1]
        if len(units) != len(tokens):
            raise InputError(f"Expected one group for each text, but got {len(units)} for {len(tokens)}.")
        counts = count(tokens, features)
        encoded = encoder_named(name).texts(texts) if (name := encoder_of(learner)) else None
        sample = Sample(counts, codes, units, self.seed, tokens=tokens, encoded=encoded)
        return self.adopt(learner.fit(sample), counts.keys, classes)

    def adopt(self, model: Model | SequenceModel, keys: Array, labels: Array) -> Self:
        """Become `model`, which was fitted on columns `keys` with label codes that index `labels`."""
        self.model_, self.keys_ = model, keys
        if isinstance(model, Model) and len(used := np.flatnonzero(model.weighting.scale)) < len(keys):
            self.model_, self.keys_ = model.restrict(used), keys[used]
        self.classes_ = labels[model.classes].astype(object if labels.dtype.kind == "U" else labels.dtype)
        self._steps, self._features, _ = self._settings()
        self._table: Array | None = None
        return self

    def _each_shard(self, texts: Texts, finish: Callable[[Array], Array]) -> Array:
        """`finish(margins)` over all of `texts`."""
        if not hasattr(self, "model_"):
            raise InputError("This classifier is not trained yet: call fit, or use baseliner.load.")
        model = self.model_
        if isinstance(model, OnEncoder):
            return finish(model.margins(as_strings(texts)))
        if isinstance(model, SequenceModel):
            return finish(model.margins(tokenize(texts, self._steps)))
        if self._table is None:
            self._table = table_of(self.keys_, len(self.keys_))
        table, strings = self._table, as_strings(texts)

        def score(job: tuple[Counter, Array]) -> Array:
            shard = job[0].count_shard(job[1])
            _renumber(shard.matrix, find(table, shard.keys))
            return finish(model.scores(shard.matrix, np.arange(shard.matrix.height)))

        results, done = [], 0
        for batch in shards(buffers(strings)[1], _BATCH_BYTES):
            counter = Counter(tokenize(strings[done : done + len(batch) - 1], self._steps), self._features)
            results += in_parallel(score, [(counter, shard) for shard in counter.shards])
            done += len(batch) - 1
        return np.concatenate(results)

    def predict(self, texts: Texts) -> Array:
        """The label of each text."""
        best = self._each_shard(texts, lambda margins: margins.argmax(axis=1))
        return self.classes_[best]

    def predict_proba(self, texts: Texts) -> Array:
        """Texts x `classes_`; rows sum to 1. Only the logistic models are trained to be calibrated."""
        return self._each_shard(texts, probabilities)

    def decision_function(self, texts: Texts) -> Array:
        """Texts x `classes_`; with two classes, the lead of the second."""
        margins = self._each_shard(texts, lambda margins: margins)
        return margins[:, 1] - margins[:, 0] if len(self.classes_) == 2 else margins

    def score(self, texts: Texts, y: Any) -> float:
        """Accuracy."""
        return float(np.mean(self.predict(texts) == np.asarray(y)))

    def records(self, texts: Texts) -> list[dict[str, Any]]:
        """What `baseliner predict` prints for each text."""
        labels, scores = self.classes_.tolist(), self.predict_proba(texts)
        names = [str(label) for label in labels]
        return [
            {"label": labels[best], "scores": dict(zip(names, row, strict=True))}
            for best, row in zip(scores.argmax(axis=1).tolist(), scores.round(8).tolist(), strict=True)
        ]

    def save(self, folder: str | Path) -> None:
        """Every setting is written out, so that a later change of default leaves the model as it is."""
        model, (steps, features, learner) = self.model_, self._settings()
        clusters = {"clusters": self.options.get("clusters", {})}  # as given: loading normalises them again
        description = {
            "model": self.model,
            "seed": self.seed,
            "labels": self.classes_.tolist(),
            "options": steps.model_dump() | features.model_dump() | clusters | learner.model_dump(),
            "tuned": model.tuned,
            "kind": next(name for name, kind in _KINDS.items() if isinstance(model, kind)),
        }
        if isinstance(model, SequenceModel):
            arrays = model.arrays()
        else:
            own = {field.name: getattr(model, field.name) for field in fields(model)[len(fields(Model)) :]}
            arrays = {"keys": self.keys_, "scale": model.weighting.scale, **own}
            description["weighting"] = model.weighting.scheme
        save_model(Path(folder), "classify", description, arrays)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with open_model(Path(folder)) as (saved, arrays):
            kind, labels, keys = (
                _KINDS[saved["kind"]],
                np.array(saved["labels"]),
                arrays.pop("keys", np.empty(0)),
            )
            if issubclass(kind, SequenceModel):
                model = kind.from_arrays(np.arange(len(labels)), arrays)
            else:
                weighting = Weighting(saved["weighting"], arrays.pop("scale"))
                model = kind(np.arange(len(labels)), weighting, **arrays, tuned=saved["tuned"])
                if len(keys) != len(weighting.scale) or not model.is_whole():
                    raise ValueError("its arrays do not fit together")
            return cls(saved["model"], saved["seed"], **saved["options"]).adopt(model, keys, labels)
