"""A training set: some sentences of a counted corpus, with a vocabulary and counts from them alone."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from baseliner.nlp.evaluate.folds import NO_ROWS, deal
from baseliner.nlp.kernel import Array
from baseliner.nlp.lm.ngrams import Ngrams
from baseliner.nlp.lm.trie import MOST_ORDER
from baseliner.nlp.lm.vocabulary import END, MARKS, START, UNKNOWN
from baseliner.nlp.options import Options
from baseliner.nlp.spill import room, spans
from baseliner.nlp.threads import spread

_TUNING_SENTENCES = 1000


class Counting(Options):
    order: int = Field(default=3, ge=1, le=MOST_ORDER)
    min_count: int = Field(default=1, ge=1)
    """A word that is rarer in the training text is `<unk>`."""
    max_size: int | None = Field(default=None, ge=1)
    """Keep only this many of the commonest words."""
    closed_vocabulary: bool = False
    """There is no `<unk>`."""


class Sample(NamedTuple):
    """`ngrams` may cover other sentences too. What only they hold has a count of 0 here."""

    ngrams: Ngrams
    rows: Array
    counts: Array
    known: Array  # whether the model gives each word a share; other words are scored as `<unk>`
    units: Array  # of every sentence: what tuning keeps on one side
    seed: int
    dev: Array = NO_ROWS

    @classmethod
    def of(
        cls, ngrams: Ngrams, rows: Array, counting: Counting, units: Array, seed: int, dev: Array = NO_ROWS
    ) -> Sample:
        left_out = np.delete(np.arange(len(units)), rows)
        counts, size = ngrams.without(left_out, ngrams.counts), len(ngrams.vocabulary)
        words = counts[1 : 1 + size].copy()
        words[: len(MARKS)] = 0
        known = words >= counting.min_count
        if counting.max_size:
            known[np.argsort(-words, kind="stable")[counting.max_size :]] = False
        known[END] = True
        if counts[1 : 1 + size][~known].any():
            # Once <unk> has counts of its own, n-grams that differ only in unknown words become one.
            word_of = np.where(known, np.arange(size), UNKNOWN).astype(np.int32)
            word_of[START] = START
            stream = room(len(ngrams.longest), np.int32)
            for span in spans(len(stream)):
                stream[span] = word_of.take(ngrams.trie.words.take(ngrams.longest[span]))
            ngrams = Ngrams.count(ngrams.vocabulary, stream, ngrams.offsets, ngrams.trie.order)
            counts = ngrams.without(left_out, ngrams.counts)
        known[UNKNOWN] = not counting.closed_vocabulary or counts[1 + UNKNOWN] > 0
        return cls(ngrams, rows, counts, known, units, seed, dev)

    @property
    def size(self) -> int:
        """V: the words, the end mark and `<unk>`."""
        return int(self.known.sum())

    def predicted(self, rows: Array) -> tuple[Array, Array]:
        """(the positions of the words and end marks of `rows`, their offsets)"""
        positions, offsets = spread(self.ngrams.offsets, rows)
        return np.delete(positions, offsets[:-1]), offsets - np.arange(len(offsets))

    def tuning_counts(self, order: int) -> tuple[Array, Array] | None:
        """C(h, w) and C(h) of held-back training words, counted without them, as orders x words."""
        judged = self.dev
        if not len(judged):
            share = min(0.1, _TUNING_SENTENCES / len(self.rows))
            parts = deal(
                self.units[self.rows], np.zeros(len(self.rows), np.int64), (1 - share, share), self.seed
            )
            judged = self.rows[parts == 1]
        if not 3 <= len(judged) < len(self.rows):
            return None
        ngrams, counts = self.ngrams, self.ngrams.without(judged, self.counts)
        counts[1 + START] = counts[1 + END]
        positions = self.predicted(judged)[0]
        nodes, contexts = (
            [ngrams.shortened(ngrams.longest[positions - back], n - back) for n in range(1, order + 1)]
            for back in (0, 1)
        )
        return counts[np.array(nodes)].astype(np.float64), counts[np.array(contexts)].astype(np.float64)
