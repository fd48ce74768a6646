"""Scores from each held-out sentence's log probability."""

from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, numbers
from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.likelihood import likelihood_scores
from baseliner.nlp.evaluate.scores import Scores
from baseliner.nlp.lm.vocabulary import START, UNKNOWN
from baseliner.nlp.text.tokens import tokenize


def score(outcomes: pa.Table) -> Scores:
    return likelihood_scores(*(numbers(outcomes, name) for name in ("predicted", "gold", "right", "unknown")))


def describe_model(outcomes: pa.Table) -> dict[str, Any]:
    """For each order, the share of held-out words that ended an n-gram seen in training."""
    seen = [name for name in outcomes.column_names if name.startswith("seen ")]
    return {
        "coverage": [float(numbers(outcomes, name).sum() / numbers(outcomes, "gold").sum()) for name in seen]
    }


def judge(model: Any, rival: Any, corpus: Corpus, fold: Fold) -> pa.Table:
    """Only words that both know are scored: the smaller vocabulary would win on the rest."""
    texts, backoff = corpus.texts["text"].take(fold.test), model.model_
    (stream, offsets), (other, _) = (
        own.vocabulary_.stream(tokenize(texts, own.steps)) for own in (model, rival)
    )
    if len(stream) != len(other):
        raise InputError("They split the text into different words.")
    scored = (stream != START) & (stream != UNKNOWN) & (other != UNKNOWN)
    at, right = np.flatnonzero(scored), np.zeros(len(stream), bool)
    right[at] = backoff.best(backoff.chains(stream, at - 1), 1)[0][:, 0] == stream[at]
    bits = np.where(scored, backoff.each_log2prob(stream), 0)
    columns = {"gold": scored, "predicted": bits, "right": right, "unknown": np.zeros(len(stream))}
    sums = {name: np.add.reduceat(own, offsets[:-1]) for name, own in columns.items()}
    possible = np.isfinite(sums["predicted"]) & model.learner.is_distribution
    return pa.table(sums | {"predicted": pa.array(sums["predicted"], mask=~possible)})
