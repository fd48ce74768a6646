"""What every smoothing method is: a learner that gives each counted n-gram a probability."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from pydantic import Field

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.lm.backoff import Backoff
from baseliner.nlp.lm.sample import Sample
from baseliner.nlp.lm.trie import MOST_ORDER, Trie
from baseliner.nlp.lm.vocabulary import MARKS, START, UNKNOWN, Vocabulary
from baseliner.nlp.options import Options
from baseliner.nlp.threads import offsets_of


class Tree(NamedTuple):
    """What a smoothing kernel reads and fills. The root's probability is 1 / V: the order below the first.

    An n-gram with a count of 0 gets the probability that backing off would give it.
    """

    starts: Array
    suffixes: Array
    counts: Array
    anchored: Array
    probabilities: Array
    backoffs: Array


@kernel
def _seen_ends(nodes: Array, counts: Array, suffixes: Array) -> Array:
    """The longest end of each n-gram that occurs in the training text."""
    ends = nodes.copy()
    for i in range(len(ends)):
        while ends[i] and not counts[ends[i]] and ends[i] != 1 + START:
            ends[i] = suffixes[ends[i]]
    return ends


@dataclass(frozen=True)
class Fitted:
    """A model over all the n-grams of its sample's corpus, so that held-out sentences need no search."""

    backoff: Backoff
    sample: Sample
    tuned: dict[str, float]
    is_distribution: bool

    def held_out(self, rows: Array) -> tuple[dict[str, Array], Array]:
        """(for each word and end mark of `rows`: its `word`, `log2prob`, the `guess` for it, and the
        length of the longest n-gram that ends with it and was `seen`; the sentences' offsets)"""
        ngrams, trie = self.sample.ngrams, self.backoff.trie
        positions, offsets = self.sample.predicted(rows)
        counts, nodes = self.sample.counts, ngrams.shortened(ngrams.longest[positions], trie.order)
        seen = np.searchsorted(trie.levels, _seen_ends(nodes, counts, ngrams.suffixes), side="right") - 1
        # The guess depends on the longest context that was seen, and on nothing else.
        before = _seen_ends(
            ngrams.shortened(ngrams.longest[positions - 1], trie.order - 1), counts, ngrams.suffixes
        )
        contexts, places = np.unique(before, return_inverse=True)
        chains = np.zeros((len(contexts), trie.order), np.int32)
        for order in range(trie.order - 1, 0, -1):
            reaches = contexts >= trie.levels[order]
            chains[:, order], contexts = (
                np.where(reaches, contexts, -1),
                np.where(reaches, ngrams.suffixes[contexts], contexts),
            )
        with np.errstate(divide="ignore"):
            log2probs = np.log2(self.backoff.probabilities[nodes], dtype=np.float64)
        guesses = self.backoff.best(chains, 1)[0][places, 0]
        return {"word": trie.words[nodes], "log2prob": log2probs, "guess": guesses, "seen": seen}, offsets

    def alone(self) -> tuple[Vocabulary, Backoff]:
        """The same model with only its own words and n-grams."""
        model, vocabulary = self.backoff, self.sample.ngrams.vocabulary
        trie, kept = model.trie, self.sample.counts[: len(model.probabilities)] > 0
        words = self.sample.known | (np.arange(len(vocabulary)) < len(MARKS))
        kept[0], kept[1 : 1 + len(words)] = True, words
        probabilities, backoffs = (
            own.astype(np.float32, copy=False) for own in (model.probabilities, model.backoffs)
        )
        if not kept.all():
            place, contexts = offsets_of(kept), kept[: len(backoffs)]
            starts = place[trie.starts[np.append(contexts, True)]].astype(np.int32)
            renamed = (np.cumsum(words, dtype=np.int32) - 1)[trie.words[kept]]
            renamed[0] = -1
            trie, probabilities, backoffs = (
                Trie(place[trie.levels], starts, renamed),
                probabilities[kept],
                backoffs[contexts],
            )
        return Vocabulary(vocabulary.words.filter(words)), Backoff(
            trie, probabilities, backoffs, model.frequencies[words]
        )


class Learner(Options):
    """A smoothing method, with its settings."""

    order: int = Field(default=3, ge=1, le=MOST_ORDER)

    is_distribution: ClassVar[bool] = True
    precision: ClassVar[type] = np.float32

    def fit(self, sample: Sample) -> Fitted:
        ngrams, trie = sample.ngrams, sample.ngrams.trie.cut(self.order)
        probabilities: Array = np.empty(len(trie.words), self.precision)
        backoffs: Array = np.ones(len(trie.starts) - 1, self.precision)
        probabilities[0] = 1 / sample.size
        tree = Tree(
            trie.starts,
            ngrams.suffixes,
            sample.counts[: len(trie.words)],
            ngrams.anchored,
            probabilities,
            backoffs,
        )
        tuned = self.smooth(sample, tree, trie.levels.tolist())
        probabilities[1 + START] = 0
        probabilities[1 + UNKNOWN] *= sample.known[UNKNOWN]
        return Fitted(
            Backoff(trie, probabilities, backoffs, sample.counts[1 : 1 + len(sample.known)]),
            sample,
            tuned,
            self.is_distribution,
        )

    @abstractmethod
    def smooth(self, sample: Sample, tree: Tree, levels: list[int]) -> dict[str, float]:
        """Fill the tree, whose contexts of length n are levels[n]:levels[n + 1]. Returns what was tuned."""
