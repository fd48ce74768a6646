"""Scores from a table of `gold` and `predicted` corrections."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, numbers
from baseliner.nlp.evaluate.scores import Metric, Scores, share
from baseliner.nlp.kernel import Array

_ITEMS, _RIGHT, _SUGGESTED, _WORDS, _CHANGED = range(5)


def _ratio(part: int, whole: int, totals: Array) -> Array:
    return share(totals[..., part], totals[..., whole])


METRICS = {
    "accuracy": Metric(partial(_ratio, _RIGHT, _ITEMS), counts_right_items=True),
    "top_5_accuracy": Metric(partial(_ratio, _SUGGESTED, _ITEMS)),
    "right_words_changed": Metric(partial(_ratio, _CHANGED, _WORDS)),
}


def is_right(outcomes: pa.Table) -> Array:
    return numbers(outcomes, "gold") == numbers(outcomes, "predicted")


def score(outcomes: pa.Table) -> Scores:
    right, rest = is_right(outcomes), (numbers(outcomes, name) for name in ("suggested", "words", "changed"))
    return Scores.of_items(np.column_stack([np.ones(len(right)), right, *rest]), right, METRICS)


def describe_data(corpus: Corpus) -> dict[str, Any]:
    columns, size = corpus.items.column_names, int(np.sum(~numbers(corpus.items, "test")))
    return {
        "errors": "given" if "misspelling" in columns else "synthetic",
        "listed_words" if "count" in columns else "sentences": size,
    }
