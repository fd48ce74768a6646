"""The first-order HMM tagger, with start and end states and additive smoothing."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from baseliner.nlp.kernel import Array
from baseliner.nlp.lanes import padded
from baseliner.nlp.tag.lexicon import LexicalModel, lexicon
from baseliner.nlp.tag.markov import smoothed
from baseliner.nlp.tag.model import Learner, Sample, Sentences
from baseliner.nlp.tag.viterbi import chain_of, decode
from baseliner.nlp.threads import spread


def with_borders(tags: Array, offsets: Array, border: int, times: int) -> Array:
    """All the tags in a row, with `border` standing `times` over before and after each sentence."""
    return np.insert(tags, np.repeat(offsets, times), border).astype(np.int64)


def transition_counts(tags: Array, offsets: Array, size: int) -> Array:
    """C(s, t), where the last row is the start and the last column the end."""
    row = with_borders(tags, offsets, size, 1)
    return np.bincount(row[:-1] * (size + 1) + row[1:], minlength=(size + 1) ** 2).reshape(size + 1, size + 1)


@dataclass(frozen=True)
class FirstOrder(LexicalModel):
    transitions: Array  # P(t | s), laid out as `transition_counts`
    smoothing: Array  # (ε, V)

    def emissions(self, sentences: Sentences) -> Array:
        """Distinct words x tags. A known word has (C(t, w) + ε) / (C(t) + ε V).

        An unknown one has P(t | its spelling) / C(t), as if it had been seen once.
        """
        (epsilon, vocabulary), links = self.smoothing.tolist(), self.links(sentences)
        known = np.flatnonzero(links[:, -1] >= 0)
        counts = np.full((len(links), len(self.totals)), epsilon, np.float32)
        counts[links[:, -1] < 0] = self.estimates(links[links[:, -1] < 0])
        entries, ends = spread(self.offsets, links[known, -1])
        counts[np.repeat(known, np.diff(ends)), self.tags[entries]] += self.counts[entries]
        return counts / (self.totals + epsilon * vocabulary)

    def decode(self, sentences: Sentences) -> tuple[Array, Array]:
        """(the tags, each sentence's log probability with them)"""
        moves = np.log(self.transitions)
        chain = chain_of(moves[:-1, :-1], moves[-1, :-1], moves[:-1, -1], np.float64)
        return decode(
            sentences.ids, sentences.offsets, padded(np.log(self.emissions(sentences)), np.float64), chain
        )

    def tag(self, sentences: Sentences) -> Array:
        return self.decode(sentences)[0]

    def is_whole(self, tags: int) -> bool:
        return super().is_whole(tags) and self.transitions.shape == (tags + 1, tags + 1)


class Hmm(Learner):
    epsilon: float = Field(default=0.001, ge=1e-12)
    """Added to every count of a transition or an emission."""

    model = FirstOrder

    def fit(self, sample: Sample) -> FirstOrder:
        transitions = smoothed(
            transition_counts(sample.tags, sample.offsets, len(sample.names)), self.epsilon
        )
        vocabulary = np.count_nonzero(np.bincount(sample.words))
        return FirstOrder(*lexicon(sample), transitions, np.array([self.epsilon, vocabulary]))
