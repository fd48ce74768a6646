"""Tagging without tags: Baum-Welch finds the states, and only then is each named for its commonest tag."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from pydantic import Field

from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import find, number, table_of
from baseliner.nlp.tag.markov import HMM, smoothed
from baseliner.nlp.tag.model import MOST_TAGS, Learner, Model, Sample, Sentences
from baseliner.nlp.tag.spelling import CASE, LOWER, SUFFIX

_RARE = 3
_FLOOR = 1e-9  # keeps a new sequence of known symbols possible


def _descriptions(sentences: Sentences) -> Array:
    """Distinct words x 2: the lower-case word, and what stands for it if it is rare."""
    spelling = sentences.spelling
    return np.column_stack([spelling[:, LOWER], spelling[:, SUFFIX + 1] + spelling[:, CASE] + np.uint64(1)])


@dataclass(frozen=True)
class Induced(Model):
    keys: Array  # of each symbol but the last, which stands for anything else
    start: Array
    transitions: Array
    emissions: Array
    tags: Array  # of each state
    likelihoods: Array  # per token, before each iteration

    @cached_property
    def _parts(self) -> tuple[Array, HMM]:
        return table_of(self.keys, len(self.keys)), HMM(self.start, self.transitions, self.emissions)

    def states(self, sentences: Sentences) -> Array:
        table, hmm = self._parts
        word, rare = find(table, _descriptions(sentences).ravel()).reshape(-1, 2).T
        symbols = np.where(word >= 0, word, rare) % (len(self.keys) + 1)
        return hmm.viterbi(symbols[sentences.ids], np.diff(sentences.offsets))[0]

    def tag(self, sentences: Sentences) -> Array:
        return self.tags[self.states(sentences)]

    def is_whole(self, tags: int) -> bool:
        fits = self.emissions.shape == (len(self.tags), len(self.keys) + 1)
        return fits and 0 <= self.tags.min() <= self.tags.max() < tags


class HmmEm(Learner):
    states: int | None = Field(default=None, ge=1, le=MOST_TAGS)
    """As many as there are tags, unless given."""
    iterations: int = Field(default=100, ge=1)

    model = Induced

    def fit(self, sample: Sample) -> Induced:
        word, rare = _descriptions(sample.sentences)[sample.words].T
        ids = number(word.copy())[0]
        described = np.where(np.bincount(ids)[ids] >= _RARE, word, rare)
        symbols, first = number(described)
        size, lengths = self.states or len(sample.names), np.diff(sample.offsets)

        random = np.random.default_rng(sample.seed)
        counts = np.bincount(symbols, minlength=len(first) + 1)
        emissions = counts * random.uniform(0.5, 1.5, (size, len(counts)))
        hmm = HMM.from_counts(np.ones(size), np.ones((size, size)), emissions)
        hmm, history = hmm.baum_welch(symbols, lengths, self.iterations)

        parts = [smoothed(part, _FLOOR) for part in (hmm.start, hmm.transitions, hmm.emissions)]
        states, width = hmm.viterbi(symbols, lengths)[0], len(sample.names)
        together = np.bincount(states * width + sample.tags, minlength=size * width).reshape(size, width)
        tags = (together + smoothed(together.sum(axis=0))).argmax(axis=1).astype(np.int32)
        return Induced(described[first], parts[0], parts[1], parts[2], tags, np.array(history) / len(symbols))
