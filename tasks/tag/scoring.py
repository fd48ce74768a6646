"""Scores from a table of `gold` and `predicted` lists of tags."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, listed_numbers, numbers
from baseliner.data.tagged import tag_counts
from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate.classes import class_scores, per_class
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.scores import Scores
from baseliner.nlp.evaluate.sequences import (
    SPAN_METRICS,
    TOKEN_METRICS,
    cluster_scores,
    sequence_scores,
    span_totals,
)
from baseliner.nlp.evaluate.spans import SpanTags, scheme_of
from baseliner.nlp.kernel import Array
from baseliner.nlp.text.given import TOKENS
from baseliner.nlp.text.strings import as_lists, flat, sorted_codes, string_keys


class Coded(NamedTuple):
    gold: Array
    predicted: Array
    offsets: Array
    names: list[str]  # the tags in either column
    spans: bool


def tag_codes(outcomes: pa.Table) -> Coded:
    (gold, offsets), (predicted, _) = (flat(as_lists(outcomes[column])) for column in ("gold", "predicted"))
    codes, names = sorted_codes(pa.chunked_array([gold, predicted]))
    in_gold = [names[code] for code in np.flatnonzero(np.bincount(codes[: len(gold)]))]
    return Coded(codes[: len(gold)], codes[len(gold) :], offsets, names, bool(scheme_of(in_gold)))


def of_tokens(outcomes: pa.Table, column: str) -> Array:
    return listed_numbers(outcomes, column)[0]


def metrics_of(corpus: Corpus) -> list[str]:
    return [*(SPAN_METRICS if scheme_of(list(tag_counts(corpus.items["tags"]))) else ()), *TOKEN_METRICS]


def score(outcomes: pa.Table) -> Scores:
    gold, predicted, offsets, names, spans = tag_codes(outcomes)
    return sequence_scores(gold, predicted, of_tokens(outcomes, "unknown"), offsets, names if spans else None)


def describe_model(outcomes: pa.Table) -> dict[str, Any]:
    gold, predicted, offsets, names, spans = tag_codes(outcomes)
    described: dict[str, Any] = {
        "classes": per_class(class_scores(gold, predicted, len(names)).totals(), names)
    }
    if spans:
        tags = SpanTags(names)
        kinds = [kind or "span" for kind in tags.kinds]
        described["spans"] = per_class(span_totals(gold, predicted, offsets, tags), kinds)
    if "states" in outcomes.column_names:  # each fold numbers its states in its own way
        states, folds = of_tokens(outcomes, "states"), np.repeat(numbers(outcomes, "fold"), np.diff(offsets))
        figures = [cluster_scores(gold[folds == fold], states[folds == fold]) for fold in np.unique(folds)]
        described |= dict(zip(("many_to_one", "v_measure"), np.mean(figures, axis=0).tolist(), strict=True))
    return described


def describe_data(corpus: Corpus) -> dict[str, Any]:
    labels = tag_counts(corpus.items["tags"])
    return {"tokens": sum(labels.values()), "labels": labels, "scheme": scheme_of(list(labels))}


def judge(model: Any, rival: Any, corpus: Corpus, fold: Fold) -> pa.Table:
    if missing := [name for name in model.features if name not in corpus.texts.column_names]:
        raise InputError(f"It needs the feature '{missing[0]}', which is no longer read.")
    (words, offsets), (seen, _) = (
        flat(as_lists(corpus.texts[TOKENS].take(own))) for own in (fold.test, fold.train)
    )
    unknown = pa.LargeListArray.from_arrays(offsets, ~np.isin(string_keys(words), string_keys(seen)))
    predicted = as_lists(model.predict(corpus.texts.take(fold.test)))
    return pa.table(
        {"gold": corpus.items["tags"].take(fold.test), "unknown": unknown, "predicted": predicted}
    )
