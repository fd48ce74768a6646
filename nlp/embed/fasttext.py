"""Skip-gram over character n-grams (Bojanowski et al. 2017). Each n-gram has a row of its own: none is hashed
onto another's."""

from typing import Annotated

import numpy as np
from pydantic import Field

from baseliner.nlp.embed.model import Sample, Side
from baseliner.nlp.embed.vectors import Subwords, Vectors, character_ngrams, mean_rows
from baseliner.nlp.embed.word2vec import Skipgram
from baseliner.nlp.keys import number
from baseliner.nlp.options import Several
from baseliner.nlp.sparse import Rows


class FastText(Skipgram):
    chars: Several[Annotated[int, Field(ge=1, le=12)]] = Field(default=(3, 4, 5, 6), min_length=1)
    """Lengths of character n-grams, taken with the word's ends marked."""
    matrix: Side = "input"
    """An unseen word has no output vector, so the others are used without theirs."""
    shards: int = Field(default=2, ge=1, le=1024)
    """Every batch touches the common n-grams, so merging many damps what they learn."""
    drop_axes: int = Field(default=1, ge=0)

    def fit(self, sample: Sample) -> Vectors:
        words = sample.text.words
        ngrams, own = character_ngrams(words, self.chars), np.arange(len(words))
        ids, first = number(ngrams.keys, len(ngrams.keys) // 2)
        rows = np.insert(ids + len(words), ngrams.offsets[:-1], own)
        parts = Rows(
            ngrams.offsets + np.arange(len(words) + 1), rows.view(np.uint32), np.ones(len(rows), np.float32)
        )
        inputs, outputs = self.train(sample, parts)
        matrix = self.chosen(mean_rows(inputs, rows, parts.offsets), outputs)
        pieces = inputs[len(words) :, : self.dimensions].copy()
        pieces = self.cleaned(pieces, mean_rows(pieces, ids, ngrams.offsets))
        return Vectors(
            words, self.cleaned(matrix, matrix), Subwords(np.array(self.chars), ngrams.keys[first], pieces)
        )
