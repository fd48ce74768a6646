"""Indexing the documents, and what each index finds for each query."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, numbers
from baseliner.data.vector_files import attached_vectors
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.scores import Metric, Scores, share
from baseliner.nlp.search.index import Index, Knn, recalled
from baseliner.nlp.search.points import Found
from baseliner.nlp.search.searcher import WORDS, Hits, Searcher, Terms, points_of
from baseliner.nlp.text.counts import count
from baseliner.nlp.text.strings import as_strings
from baseliner.nlp.text.tokens import Tokens
from baseliner.nlp.threads import offsets_of
from baseliner.tasks.job import Folders
from baseliner.tasks.shared import shared

_QUERIES = 1000
METRICS = {"recall": Metric(lambda totals: 1 - share(totals[..., 0], totals[..., 1]))}


class Shelf:
    """The queries are a test file's, or else a sample of the documents, none of which may find itself."""

    def __init__(self, folders: Folders, counting: Hits, seed: int) -> None:
        self.corpus, tokens = shared(Corpus, folders.corpus), shared(Tokens.load, folders.tokens)
        test, self.k, self.seed = numbers(self.corpus.items, "test"), counting.hits, seed
        self.documents = np.flatnonzero(~test)
        drawn = np.sort(np.random.default_rng(seed).permutation(self.documents)[:_QUERIES])
        self.asked = np.flatnonzero(test) if test.any() else drawn
        given = shared(attached_vectors, folders.corpus / "vectors_file")
        self.space = given or Terms.of(count(tokens, WORDS), self.documents)
        self.points, self.queries = (
            points_of(self.space, tokens.take(own)) for own in (self.documents, self.asked)
        )

    def fit(self, learner: Knn, fold: Fold) -> Index:
        return learner.fit(self.points, self.seed)

    def answers(self, index: Index) -> Found:
        found = index.nearest(self.queries, self.k + 1)
        barred = (found.rows == self.asked[:, None]) | (found.cosines == 0)
        found.rows[barred], found.cosines[barred] = -1, -np.inf
        return found.first(self.k)

    @cached_property
    def exact(self) -> Found:
        return self.answers(Knn().fit(self.points))

    def outcomes(self, index: Index, fold: Fold) -> pa.Table:
        """`gold` and `predicted` are lists of rows."""
        found, rows = self.answers(index), numbers(self.corpus.items, "row")
        gold, predicted = (
            pa.LargeListArray.from_arrays(offsets_of((own >= 0).sum(axis=1)), rows[own[own >= 0]])
            for own in (self.exact.rows, found.rows)
        )
        hits, wanted = recalled(found, self.exact)
        return pa.table(
            {"item": self.asked, "gold": gold, "wanted": wanted, "predicted": predicted, "found": hits}
        )

    def save(self, index: Index, name: str, options: Mapping[str, Any], folder: Path) -> None:
        texts, rows = self.corpus.texts["text"].take(self.documents), numbers(self.corpus.items, "row")
        searcher = Searcher(name, self.seed, **{**options, **index.tuned})
        searcher.adopt(self.space, as_strings(texts), rows[self.documents]).save(folder)


def score(outcomes: pa.Table) -> Scores:
    wanted, found = numbers(outcomes, "wanted"), numbers(outcomes, "found")
    return Scores.of_items(np.column_stack([wanted - found, wanted]), None, METRICS)


def describe_data(corpus: Corpus) -> dict[str, Any]:
    vectors = "mean" if (corpus.folder / "vectors_file").exists() else "tf-idf"
    return {"documents": int(np.sum(~numbers(corpus.items, "test"))), "vectors": vectors}
