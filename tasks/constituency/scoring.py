"""Scores from a table of `gold` and `predicted` trees."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus
from baseliner.nlp.constituency.trees import brackets
from baseliner.nlp.evaluate.classes import per_class
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.scores import Scores
from baseliner.nlp.evaluate.trees import Spans, bracket_scores, bracket_tallies, scored_spans
from baseliner.nlp.text.strings import as_strings


def judge(model: Any, rival: Any, corpus: Corpus, fold: Fold) -> pa.Table:
    items = corpus.items.take(fold.test)
    trees, bits = zip(*model.parse(items["tokens"]), strict=True)
    return pa.table(
        {"gold": items["tree"], "predicted": as_strings(trees), "parsed": [own is not None for own in bits]}
    )


def _rows(outcomes: pa.Table) -> Any:
    return zip(*(outcomes[name].to_pylist() for name in ("gold", "predicted", "parsed")), strict=True)


def score(outcomes: pa.Table) -> Scores:
    return bracket_scores(np.array([bracket_tallies(*row) for row in _rows(outcomes)]))


def spans_of(outcomes: pa.Table) -> list[tuple[Spans, Spans]]:
    """Each sentence's gold and predicted brackets."""
    tagged = ((gold, found if parsed else "", brackets(gold).tags) for gold, found, parsed in _rows(outcomes))
    return [(scored_spans(gold, tags), scored_spans(found, tags)) for gold, found, tags in tagged]


def describe_model(outcomes: pa.Table) -> dict[str, Any]:
    counts: list[Counter[str]] = [Counter(), Counter(), Counter()]
    for gold, found in spans_of(outcomes):
        for own, spans in zip(counts, (gold & found, gold, found), strict=True):
            own.update(label for label, _, _ in spans.elements())
    labels = sorted(counts[1] | counts[2])
    classes = per_class(np.array([own[label] for own in counts for label in labels]), labels)
    return {"classes": classes, "failures": outcomes["parsed"].to_pylist().count(False)}
