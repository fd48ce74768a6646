"""P(tag | word) for any word, by successive abstraction (Brants 2000).

Each link of a chain of ever narrower descriptions refines the estimate of the one before: the word's case,
its suffixes, its lower-case form, and the word itself. Case and suffixes are counted over rare words,
which is what unknown words resemble.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.keys import find, mix, number, table_of
from baseliner.nlp.sparse import Rows
from baseliner.nlp.tag.model import Model, Sample, Sentences
from baseliner.nlp.tag.spelling import CASE, FORM, LENGTH, LONGEST_AFFIX, LOWER, SUFFIX

RARE = 10
_LINKS = LONGEST_AFFIX + 3
_DOUBT = np.array([5] * (LONGEST_AFFIX + 1) + [0.5, 0.25], np.float32)
"""For each link, how many observations the estimate before it is worth."""


@kernel
def _chains(spelling: Array) -> Array:
    """Words x _LINKS keys; 0 for a suffix that is longer than the word."""
    keys = np.zeros((len(spelling), _LINKS), np.uint64)
    for word in range(len(keys)):
        case = mix(np.uint64(1), spelling[word, CASE])
        keys[word, 0] = case
        for n in range(min(LONGEST_AFFIX, int(np.int64(spelling[word, LENGTH])))):
            keys[word, 1 + n] = mix(case, spelling[word, SUFFIX + n])
        keys[word, -2], keys[word, -1] = mix(np.uint64(2), spelling[word, LOWER]), spelling[word, FORM]
    return keys


@kernel
def _abstract(links: Array, counts: Rows, prior: Array, doubt: Array) -> Array:
    offsets, tags, values = counts
    estimates = np.zeros((len(links), len(prior)), np.float32)
    for word in range(len(links)):
        left = np.float32(1)  # the weight that the narrower links leave to the wider ones
        for link in range(_LINKS - 1, -1, -1):
            row = links[word, link]
            if row >= 0:
                weight = left / (values[offsets[row] : offsets[row + 1]].sum() + doubt[link])
                for j in range(offsets[row], offsets[row + 1]):
                    estimates[word, tags[j]] += weight * values[j]
                left = weight * doubt[link]
        for tag in range(len(prior)):
            estimates[word, tag] += left * prior[tag]
    return estimates


def word_tag_counts(sample: Sample) -> tuple[Array, Array, Array]:
    """(words, tags, counts) of the pairs that occur, in order of first appearance."""
    words = sample.words
    ids, first = number(
        words.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15) + sample.tags.astype(np.uint64)
    )
    return words[first], sample.tags[first], np.bincount(ids)


@dataclass(frozen=True)
class LexicalModel(Model):
    """A model with a lexicon: how often each tag went with each description."""

    keys: Array
    offsets: Array
    tags: Array
    counts: Array
    totals: Array  # of each tag

    @cached_property
    def _table(self) -> Array:
        return table_of(self.keys, len(self.keys))

    @property
    def rows(self) -> Rows:
        return Rows(self.offsets, self.tags, self.counts)

    def links(self, sentences: Sentences) -> Array:
        """Distinct words x links: the row of each description, or -1. The last is the word itself."""
        return find(self._table, _chains(sentences.spelling).ravel()).reshape(-1, _LINKS)

    def estimates(self, links: Array) -> Array:
        """P(tag | word), float32, words x tags."""
        return _abstract(links, self.rows, self.totals / self.totals.sum(), _DOUBT)

    def is_whole(self, tags: int) -> bool:
        return self.totals.shape == (tags,) and self.rows.is_whole(len(self.keys), tags)


def lexicon(sample: Sample) -> tuple[Array, Array, Array, Array, Array]:
    """The fields of a `LexicalModel`."""
    from scipy.sparse import csr_array

    words, tags, counts = word_tag_counts(sample)
    keys = _chains(sample.sentences.spelling[words])
    keys[np.bincount(words, counts)[words] > RARE, :-2] = 0
    pair, link = np.nonzero(keys)
    ids, first = number(keys[pair, link], len(pair) // 2)
    # Under a suffix each word counts once, however often it occurs.
    table = csr_array((np.where(link < _LINKS - 2, 1, counts[pair]).astype(np.float32), (ids, tags[pair])))
    totals = np.bincount(tags, counts).astype(np.float32)
    return (
        keys[pair, link][first],
        table.indptr.astype(np.int64),
        table.indices.astype(np.uint32),
        table.data,
        totals,
    )
