"""A search of documents, by TF-IDF or by their mean word vectors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pydantic import Field

from baseliner.nlp.classify.weighting import Weighting, idf
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import find, table_of
from baseliner.nlp.options import Options, settings_of
from baseliner.nlp.saved import open_model, save_model
from baseliner.nlp.search.index import LEARNERS, Index
from baseliner.nlp.search.points import Dense, Points, Sparse
from baseliner.nlp.sparse import Rows
from baseliner.nlp.text.counts import Counts, count
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.strings import Texts, as_strings, packed, unpacked
from baseliner.nlp.text.terms import Features
from baseliner.nlp.text.tokens import Tokens, tokenize

WORDS = Features(ngrams=1, prefix=0)


class SearchSteps(TextSteps):
    drop_punctuation: bool = True


class Hits(Options):
    hits: int = Field(default=10, ge=1, le=1000)
    """How many documents answer a query."""


@dataclass(frozen=True)
class Terms:
    """The columns of TF-IDF vectors."""

    keys: Array
    idf: Array

    @classmethod
    def of(cls, counts: Counts, rows: Array) -> Self:
        holders = counts.matrix.to_scipy(len(counts.keys))[rows].getnnz(axis=0)
        return cls(counts.keys[holders > 0], idf(len(rows))[holders[holders > 0]])

    def points(self, tokens: Tokens) -> Sparse:
        counts = count(tokens, WORDS)
        columns = find(table_of(self.keys, len(self.keys)), counts.keys)
        weighting = Weighting("log-tfidf", np.append(self.idf, np.float32(0))[columns])
        offsets, own, values = weighting(counts.matrix, np.arange(len(tokens)))
        return Sparse(Rows(offsets, columns.clip(0).astype(np.uint32)[own], values), len(self.keys))


def points_of(space: Terms | Vectors, tokens: Tokens) -> Points:
    return space.points(tokens) if isinstance(space, Terms) else Dense(space.means(tokens))


class Searcher:
    """`model` names the index; `options` are its settings, `hits` and the text steps."""

    def __init__(self, model: str = "knn", seed: int = 0, **options: Any) -> None:
        self.model, self.seed = model, seed
        self.steps, self.counting, self.learner = settings_of(
            model, LEARNERS, options, steps=SearchSteps, counting=Hits
        )
        self._index: Index | None = None

    def fit(self, texts: Texts, embedding: Any = None) -> Self:
        """With an embedding, such as `baseliner.load` gives, a text is the mean of its words' vectors."""
        texts = as_strings(texts)
        tokens, rows = tokenize(texts, self.steps), np.arange(len(texts))
        if not len(tokens.ids):
            raise InputError("There are no words to search.")
        return self.adopt(
            embedding.vectors_ if embedding else Terms.of(count(tokens, WORDS), rows), texts, rows
        )

    def adopt(self, space: Terms | Vectors, texts: pa.LargeStringArray, rows: Array) -> Self:
        """`rows` number the texts. The index is built from them at the first query."""
        self.space_, self.texts_, self.rows_, self._index = space, texts, rows, None
        return self

    def predict(self, queries: Texts) -> list[list[dict[str, Any]]]:
        """For each query, the `row`, `score` and `text` of its nearest documents."""
        if not hasattr(self, "space_"):
            raise InputError("This search has no documents yet: call fit, or use baseliner.load.")
        if self._index is None:
            self._index = self.learner.fit(
                points_of(self.space_, tokenize(self.texts_, self.steps)), self.seed
            )
        rows, cosines = self._index.nearest(
            points_of(self.space_, tokenize(queries, self.steps)), self.counting.hits
        )
        return [
            [
                {"row": int(self.rows_[row]), "score": round(cosine, 6), "text": self.texts_[row].as_py()}
                for row, cosine in zip(*own, strict=True)
                if row >= 0 and cosine
            ]
            for own in zip(rows.tolist(), cosines.tolist(), strict=True)
        ]

    def records(self, queries: Texts) -> list[dict[str, Any]]:
        """What `baseliner predict` prints for each query."""
        return [{"hits": hits} for hits in self.predict(queries)]

    def save(self, folder: str | Path) -> None:
        options = self.steps.model_dump() | self.counting.model_dump() | self.learner.model_dump()
        space = vars(self.space_) if isinstance(self.space_, Terms) else self.space_.arrays()
        arrays = {**space, **packed(self.texts_, "texts"), "rows": self.rows_}
        save_model(
            Path(folder), "search", {"model": self.model, "seed": self.seed, "options": options}, arrays
        )

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with open_model(Path(folder)) as (saved, arrays):
            texts = unpacked(arrays, "texts")
            if "idf" in arrays:
                space: Any = Terms(arrays["keys"], arrays["idf"].reshape(arrays["keys"].shape))
            else:
                space = Vectors.from_arrays(arrays)
            searcher = cls(saved["model"], saved["seed"], **saved["options"])
            return searcher.adopt(space, texts, arrays["rows"].reshape(len(texts)))
