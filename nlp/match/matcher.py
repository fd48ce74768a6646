"""A matcher of raw texts, with its own preprocessing."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.match.examples import Examples, Texts
from baseliner.nlp.match.learners import LEARNERS
from baseliner.nlp.match.model import Model, Points, cosines, nearest
from baseliner.nlp.options import settings_of
from baseliner.nlp.saved import open_model, save_model
from baseliner.nlp.text.given import listed
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.strings import as_strings
from baseliner.nlp.text.tokens import tokenize


def _both_sides(pairs: Any) -> pa.LargeStringArray:
    """A blank line is a pair of empty texts."""
    split = [
        (own.split("\t") if own.strip() else ["", ""]) if isinstance(own, str) else own
        for own in listed(pairs)
    ]
    for number, own in enumerate(split, 1):
        if len(own) != 2:
            raise InputError(
                f"Pair {number} is not two texts: give both on one line, with one tab between them."
            )
    return as_strings([text for own in split for text in own])


class Matcher:
    """`model` names the learner; `options` are its settings and the text steps.

    A pair is two texts, or one string with a tab between them.

    >>> pairs = [("red fox", "a red fox"), ("red fox", "blue sky")]
    >>> Matcher().fit(pairs, [True, False]).predict([("blue sky", "blue sky")]).tolist()
    [True]
    """

    model_: Model

    def __init__(self, model: str = "tfidf", seed: int = 0, **options: Any) -> None:
        self.model, self.seed = model, seed
        self.steps, self.learner = settings_of(model, LEARNERS, options, steps=TextSteps)

    def _texts(self, raw: pa.LargeStringArray) -> Texts:
        return Texts(raw, tokenize(raw, self.steps))

    def fit(self, items: Any, labels: Any) -> Self:
        """From pairs of two texts, each true if they match; or from single texts, each with its class."""
        items, labels = listed(items), np.asarray(labels)
        paired = not all(isinstance(own, str) for own in items)
        classes, codes = np.unique(labels, return_inverse=True)
        if labels.shape != (len(items),) or len(classes) < 2 or (paired and classes.tolist() != [0, 1]):
            raise InputError(
                "Expected true or false for each pair, or a class for each text, and not all alike."
            )
        texts = self._texts(_both_sides(items) if paired else as_strings(items))
        return self.adopt(self.learner.fit(Examples(texts, codes), self.seed))

    def adopt(self, model: Model) -> Self:
        self.model_ = model
        return self

    @property
    def threshold_(self) -> float:
        return self.model_.tuned["threshold"]

    def _points(self, raw: pa.LargeStringArray) -> Points:
        if not hasattr(self, "model_"):
            raise InputError("This matcher is not trained yet: call fit, or use baseliner.load.")
        return self.model_.points(self._texts(raw))

    def similarity(self, pairs: Any) -> Array:
        """The cosine of each pair. With an empty text it is 0."""
        left = np.arange(0, len(texts := _both_sides(pairs)), 2)
        filled = np.array([bool(text.strip()) for text in texts.to_pylist()], bool)
        return np.where(filled[left] & filled[left + 1], cosines(self._points(texts), left, left + 1), 0)

    def predict(self, pairs: Any) -> Array:
        """Whether each pair matches."""
        return self.similarity(pairs) > self.threshold_

    def label(self, texts: Any, examples: Any, labels: Any) -> list[Any]:
        """The label of each text's nearest example, so that a new class needs one example and no training."""
        texts, examples, labels = as_strings(texts), as_strings(examples), listed(labels)
        if len(labels) != len(examples) or not labels:
            raise InputError("Expected some examples, with one label for each.")
        rows, points = (
            np.arange(len(texts) + len(examples)),
            self._points(pa.concat_arrays([texts, examples])),
        )
        return [labels[i] for i in nearest(points, rows[: len(texts)], rows[len(texts) :])]

    def records(self, pairs: Any) -> list[dict[str, Any]]:
        """What `baseliner predict` prints for each pair."""
        return [{"similarity": own, "same": own > self.threshold_} for own in self.similarity(pairs).tolist()]

    def save(self, folder: str | Path) -> None:
        options = self.steps.model_dump() | self.learner.model_dump()
        description = {"model": self.model, "seed": self.seed, "options": options, "tuned": self.model_.tuned}
        save_model(Path(folder), "match", description, self.model_.arrays())

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with open_model(Path(folder)) as (saved, arrays):
            matcher = cls(saved["model"], saved["seed"], **saved["options"])
            tuned = {**saved["tuned"], "threshold": float(saved["tuned"]["threshold"])}
            return matcher.adopt(replace(matcher.learner.model.from_arrays(arrays), tuned=tuned))
