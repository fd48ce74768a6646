"""Training embeddings on the shared text, and each one's answer to each question."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import numbers, read_parquet
from baseliner.data.vector_files import attached_vectors
from baseliner.nlp.embed.clusters import cluster
from baseliner.nlp.embed.cooccurrence import Cooccurrences
from baseliner.nlp.embed.embedding import Embedding
from baseliner.nlp.embed.model import Counting, Learner, Sample
from baseliner.nlp.embed.passages import Passages
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.evaluate.folds import Fold
from baseliner.nlp.evaluate.words import KINDS, agreements
from baseliner.nlp.kernel import Array
from baseliner.nlp.search.points import unit_rows
from baseliner.nlp.text.strings import Lookup, as_strings
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks.embed.count import text_of
from baseliner.tasks.job import Adopted, Folders
from baseliner.tasks.shared import shared

CLUSTERS = "clusters.tsv"
_MOST_CLUSTERS, _CLUSTER_SIZE = 256, 20


def _rows(kind: str, section: Any, covered: Array, gold: Any, predicted: Any, merit: Array) -> pa.Table:
    """`predicted` and `merit` are given for the covered questions only."""
    places = pa.array(np.cumsum(covered) - 1, mask=~covered)
    return pa.table(
        {
            "kind": np.full(len(covered), KINDS.index(kind)),
            "section": pa.repeat(kind, len(covered)) if section is None else section,
            "covered": covered,
            "gold": pa.array(gold).cast(pa.string()),
            "predicted": pa.array(predicted).cast(pa.string()).take(places),
            "merit": pa.array(merit, pa.float64()).take(places).fill_null(0),
        }
    )


class Questions:
    def __init__(self, folders: Folders, counting: Counting, seed: int) -> None:
        self.folders, self.text, self.seed = folders, shared(text_of, folders.tokens, counting), seed
        self.vocabulary = Lookup(self.text.words)

    def fit(self, learner: Learner, fold: Fold) -> Adopted:
        pairs, given = (
            partial(shared, Cooccurrences.load, self.folders.counts),
            self.folders.corpus / "vectors_file",
        )
        tokens = partial(shared, Tokens.load, self.folders.tokens)
        return Adopted(
            learner.fit(Sample(self.text, self.seed, pairs, shared(attached_vectors, given), tokens))
        )

    def _asked(self, name: str) -> tuple[pa.Table, Array, pa.Array]:
        """(the file, which rows the shared vocabulary covers, their words as it spells them)"""
        table = read_parquet(self.folders.corpus / name)
        rows = self.vocabulary(as_strings(table["words"].combine_chunks().flatten())).reshape(len(table), -1)
        covered = rows.min(axis=1) >= 0
        return table, covered, self.text.words.take(rows[covered].ravel())

    def _analogies(self, vectors: Vectors) -> pa.Table:
        import pyarrow.compute as pc

        table, covered, words = self._asked("analogies")
        rows = vectors.rows(words).reshape(-1, 4)
        answers = vectors.analogies(vectors.matrix[rows[:, :3]], rows[:, :3]).rows[:, 0]
        answered = (answers >= 0) & (rows[:, :3] >= 0).all(axis=1)
        predicted = vectors.words.take(pa.array(answers, mask=~answered))
        right = pc.equal(
            pc.utf8_lower(predicted), pc.utf8_lower(words[3::4] if len(words) else words)
        ).fill_null(False)
        gold = pc.list_element(table["words"], 3).combine_chunks()
        return _rows("analogy", table["section"], covered, gold, predicted, np.asarray(right) * 1.0)

    def _similarity(self, vectors: Vectors) -> pa.Table:
        table, covered, words = self._asked("similarity")
        points, scores = unit_rows(vectors.of(words)), numbers(table, "score")
        cosines = np.einsum("ij,ij->i", points[::2], points[1::2])
        return _rows("pair", None, covered, scores, cosines, agreements(scores[covered], cosines))

    def _passages(self, vectors: Vectors) -> pa.Table:
        passages = Passages(self.text, self.seed)
        chosen, covered = passages.choose(vectors), np.full(len(passages.answers), True)
        return _rows("passage", None, covered, passages.answers, chosen, (chosen == passages.answers) * 1.0)

    def outcomes(self, fitted: Adopted, fold: Fold) -> pa.Table:
        """Passages are asked only where no file has a question that the vocabulary covers."""
        files = {"analogies": self._analogies, "similarity": self._similarity}
        tables = [ask(fitted.model) for name, ask in files.items() if (self.folders.corpus / name).exists()]
        if not any(numbers(table, "covered").any() for table in tables):
            tables.append(self._passages(fitted.model))
        table = pa.concat_tables(tables)
        return table.add_column(0, "item", [np.arange(len(table))]).add_column(
            1, "row", [np.arange(len(table))]
        )

    def save(self, fitted: Adopted, name: str, options: Mapping[str, Any], folder: Path) -> None:
        vectors = fitted.model
        Embedding(name, self.seed, **options).adopt(vectors).save(folder)
        clusters = cluster(vectors, int(np.clip(len(vectors) // _CLUSTER_SIZE, 2, _MOST_CLUSTERS)), self.seed)
        lines = (
            f"{word}\t{own}\n" for word, own in zip(vectors.words.to_pylist(), clusters.tolist(), strict=True)
        )
        (folder / CLUSTERS).write_text("".join(lines), encoding="utf-8")
