"""Each word's commonest tag: the floor. An unknown word gets the commonest tag of all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import find, table_of
from baseliner.nlp.tag.lexicon import word_tag_counts
from baseliner.nlp.tag.model import Learner, Model, Sample, Sentences
from baseliner.nlp.tag.spelling import FORM


@dataclass(frozen=True)
class Lookup(Model):
    keys: Array
    tags: Array  # of each key, and last that of any other word

    @cached_property
    def _table(self) -> Array:
        return table_of(self.keys, len(self.keys))

    def tag(self, sentences: Sentences) -> Array:
        return self.tags[find(self._table, sentences.spelling[:, FORM].copy())][sentences.ids]

    def is_whole(self, tags: int) -> bool:
        return len(self.tags) == len(self.keys) + 1 and 0 <= self.tags.min() <= self.tags.max() < tags


class MostFrequent(Learner):
    model = Lookup

    def fit(self, sample: Sample) -> Lookup:
        (words, tags, counts), totals = word_tag_counts(sample), np.bincount(sample.tags)
        order = np.lexsort((-totals[tags], -counts))  # on a tie, the tag that is commoner overall
        best = order[np.sort(np.unique(words[order], return_index=True)[1])]
        return Lookup(
            sample.sentences.spelling[words[best], FORM], np.append(tags[best], np.int32(totals.argmax()))
        )
