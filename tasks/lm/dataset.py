"""Smoothing the shared counts, and what each model made of each held-out sentence."""

import threading
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus
from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.kernel import Array
from baseliner.nlp.lm.language_model import LanguageModel
from baseliner.nlp.lm.model import Fitted, Learner
from baseliner.nlp.lm.ngrams import Ngrams
from baseliner.nlp.lm.sample import Counting, Sample
from baseliner.nlp.lm.vocabulary import UNKNOWN
from baseliner.nlp.spill import spans
from baseliner.tasks.job import Folders
from baseliner.tasks.shared import shared
from baseliner.tasks.splitting import read_units

_MOST_KEPT_NGRAMS = 50_000_000
"""Over all the folds whose counts are kept for the next model."""


class Prose:
    def __init__(self, folders: Folders, counting: Counting, seed: int) -> None:
        self.corpus, self.ngrams = shared(Corpus, folders.corpus), shared(Ngrams.load, folders.counts)
        units = shared(read_units, folders.corpus, folders.tokens)
        self._sample = partial(Sample.of, self.ngrams, counting=counting, units=units, seed=seed)
        self._kept: dict[bytes, Any] = {}
        self._lock = threading.Lock()
        self.seed = seed

    def fit(self, learner: Learner, fold: Fold) -> Fitted:
        make, key = cache(partial(self._sample, fold.train, dev=fold.dev)), fold.test.tobytes()
        with self._lock:
            if key in self._kept or (len(self._kept) + 1) * len(self.ngrams.counts) <= _MOST_KEPT_NGRAMS:
                make = self._kept.setdefault(key, make)
        return learner.fit(make())

    def outcomes(self, fitted: Fitted, fold: Fold) -> pa.Table:
        """`gold` is the number of words and end marks scored, and `predicted` their log2 probability."""
        parts = spans(len(fold.test), len(self.ngrams.longest))
        return pa.concat_tables([self._scored(fitted, fold.test[span]) for span in parts])

    def _scored(self, fitted: Fitted, rows: Array) -> pa.Table:
        (words, offsets), known = fitted.held_out(rows), fitted.sample.known
        unknown = ~known[words["word"]] | (words["word"] == UNKNOWN)
        if unknown.any() and not known[UNKNOWN]:
            first = int(unknown.argmax())
            word = self.ngrams.trie.words[self.ngrams.longest[fitted.sample.predicted(rows)[0][first]]]
            (where,) = self.corpus.where([rows[np.searchsorted(offsets, first, side="right") - 1]])
            raise InputError(
                f"{where}: {self.ngrams.vocabulary.words[word].as_py()!r} is not in the training text, "
                "so a closed vocabulary gives it no probability. Turn closed_vocabulary off."
            )
        columns = {"gold": np.ones(len(unknown), np.int64), "unknown": unknown}
        columns |= {
            f"seen {n}": (words["seen"] >= n) & ~unknown for n in range(1, fitted.backoff.trie.order + 1)
        }
        columns |= {"predicted": words["log2prob"], "right": words["guess"] == words["word"]}
        sums = {name: np.add.reduceat(own, offsets[:-1]) for name, own in columns.items()}
        possible = np.isfinite(sums["predicted"]) & fitted.is_distribution
        return pa.table(sums | {"predicted": pa.array(sums["predicted"], mask=~possible)})

    def save(self, fitted: Fitted, name: str, options: Mapping[str, Any], folder: Path) -> None:
        LanguageModel(name, self.seed, **options).adopt(fitted).save(folder)
