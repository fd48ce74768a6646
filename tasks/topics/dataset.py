"""Fitting topics on the training documents, and how well they complete each held-out one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, numbers
from baseliner.nlp.embed.text import Cutoff, Text
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.scores import Metric, Scores, share
from baseliner.nlp.text.strings import string_keys
from baseliner.nlp.text.tokens import Tokens, tokenize
from baseliner.nlp.topics.coherence import TOP_WORDS, coherence
from baseliner.nlp.topics.lda import Lda, Topics
from baseliner.nlp.topics.topic_model import TopicModel
from baseliner.tasks.job import Folders
from baseliner.tasks.shared import shared

_BITS, _WORDS, _COHERENCE, _DOCUMENTS = range(4)
METRICS = {
    "perplexity": Metric(
        lambda totals: 2 ** share(totals[..., _BITS], totals[..., _WORDS]),
        exists=lambda totals: totals[_WORDS] > 0,
    ),
    "coherence": Metric(lambda totals: share(totals[..., _COHERENCE], totals[..., _DOCUMENTS])),
}


class Collection:
    def __init__(self, folders: Folders, counting: Cutoff, seed: int) -> None:
        self.tokens, self.cutoff, self.seed = shared(Tokens.load, folders.tokens), counting, seed

    def fit(self, learner: Lda, fold: Fold) -> Topics:
        return learner.fit(Text.of(self.tokens.take(fold.train), self.cutoff), self.seed)

    def outcomes(self, topics: Topics, fold: Fold) -> pa.Table:
        """`gold` is the number of words scored, and `predicted` their log2 probability."""
        bits, words = topics.completion(self.tokens.take(fold.test))
        mean = coherence(topics.top(TOP_WORDS), *topics.known(self.tokens)).mean()
        return pa.table({"gold": words, "predicted": bits, "coherence": np.full(len(bits), mean)})

    def save(self, topics: Topics, name: str, options: Mapping[str, Any], folder: Path) -> None:
        model = TopicModel(name.partition("-")[0], self.seed, **options)
        model.topics_ = topics
        model.save(folder)


def score(outcomes: pa.Table) -> Scores:
    bits, words, coherent = (numbers(outcomes, name) for name in ("predicted", "gold", "coherence"))
    return Scores.of_items(np.column_stack([-bits, words, coherent, np.ones(len(bits))]), None, METRICS)


def judge(model: TopicModel, rival: TopicModel, corpus: Corpus, fold: Fold) -> pa.Table:
    """Over the words that both know, since perplexity grows with the vocabulary."""
    own = model.topics_
    both = np.isin(string_keys(own.words), string_keys(rival.topics_.words))
    topics = Topics(own.words.filter(both), own.chances[both] / own.chances[both].sum(axis=0), own.alpha)
    bits, words = topics.completion(tokenize(corpus.texts["text"].take(fold.test), model.steps))
    return pa.table({"gold": words, "predicted": bits, "coherence": np.zeros(len(bits))})
