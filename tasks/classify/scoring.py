"""Scores from a table of `gold` and `predicted` labels."""

from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus
from baseliner.nlp.evaluate.classes import class_scores, per_class
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.scores import Scores
from baseliner.nlp.kernel import Array
from baseliner.nlp.text.strings import as_strings, sorted_codes


def label_codes(outcomes: pa.Table) -> tuple[Array, Array, list[str]]:
    """(gold, predicted, the labels in the gold column). Any other prediction is -1."""
    import pyarrow.compute as pc

    gold, labels = sorted_codes(outcomes["gold"])
    found = pc.index_in(outcomes["predicted"].cast(pa.large_string()), pa.array(labels, pa.large_string()))
    return gold, np.array(found.fill_null(-1), np.int64), labels


def score(outcomes: pa.Table) -> Scores:
    gold, predicted, labels = label_codes(outcomes)
    return class_scores(gold, predicted, len(labels))


def describe_model(outcomes: pa.Table) -> dict[str, Any]:
    gold, predicted, labels = label_codes(outcomes)
    return {"classes": per_class(class_scores(gold, predicted, len(labels)).totals(), labels)}


def judge(model: Any, rival: Any, corpus: Corpus, fold: Fold) -> pa.Table:
    predicted = as_strings(model.predict(corpus.texts["text"].take(fold.test)))
    return pa.table({"gold": corpus.items["label"].take(fold.test), "predicted": predicted})
