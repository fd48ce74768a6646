"""Scores of language models. An item is a sentence. Words and end marks count; start marks do not."""

import numpy as np

from baseliner.nlp.evaluate.scores import Metric, Scores, share
from baseliner.nlp.kernel import Array

_BITS, _WORDS, _IMPOSSIBLE, _RIGHT, _UNKNOWN = range(5)


def _per_word(totals: Array, column: int) -> Array:
    return share(totals[..., column], totals[..., _WORDS])


def _possible(totals: Array) -> bool:
    return not totals[_IMPOSSIBLE]


METRICS = {
    "perplexity": Metric(lambda totals: 2 ** _per_word(totals, _BITS), exists=_possible),
    "next_word_accuracy": Metric(lambda totals: _per_word(totals, _RIGHT)),
    "log_perplexity": Metric(lambda totals: _per_word(totals, _BITS), exists=_possible),
    "unknown_rate": Metric(lambda totals: _per_word(totals, _UNKNOWN)),
}


def likelihood_scores(log2probs: Array, words: Array, right: Array, unknown: Array) -> Scores:
    """A value for each sentence. A log2 probability of NaN leaves the model no perplexity."""
    tallies = np.column_stack([-np.nan_to_num(log2probs), words, np.isnan(log2probs), right, unknown])
    return Scores.of_items(tallies, None, METRICS)
