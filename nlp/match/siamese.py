"""One trained encoder for both texts of a pair."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from baseliner.nlp.embed.given import WithVectors
from baseliner.nlp.evaluate.folds import stopping_slice, touched
from baseliner.nlp.evaluate.pairs import placements
from baseliner.nlp.kernel import Array
from baseliner.nlp.match.examples import Examples, Pairs, Texts
from baseliner.nlp.match.model import Learner, Model, Points, cosines
from baseliner.nlp.match.tfidf import column_idf, term_counts
from baseliner.nlp.neural_settings import Recurrent
from baseliner.nlp.search.points import unit_rows

_MARGINS = {"contrastive": 1.0, "cosine": 0.5, "triplet": 0.25}
_SPARE_ROWS = 2048
_PARTNERS = 4  # of each text, where the examples are not pairs
_SPREAD = 0.5


@dataclass(frozen=True)
class Twin(Model):
    reader: Any

    def points(self, texts: Texts) -> Points:
        network = self.reader.network
        return unit_rows(network.read(self.reader.inputs(texts.tokens), network.of_texts))

    def arrays(self) -> dict[str, Any]:
        return self.reader.arrays()

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        from baseliner.nlp.neural.reader import Reader

        return cls(Reader.from_arrays(arrays))


class Siamese(Learner, WithVectors, Recurrent):
    model = Twin

    loss: Literal["contrastive", "cosine", "softmax", "triplet"] | None = None
    """By default `cosine` for pairs, which learns from those marked different, and else `softmax`."""
    mining: Literal["hard", "random"] = "hard"
    """The negatives of `triplet`."""
    margin: float | None = Field(default=None, ge=0, le=2)
    scale: float = Field(default=10, gt=0)
    """Of the cosines in `softmax`."""
    layer: Literal["mean", "lstm"] = "mean"
    dimensions: int = Field(default=256, ge=1, le=4096)
    dropout: float = Field(default=0.1, ge=0, lt=1)

    def _untrained(self, texts: Texts, seed: int) -> tuple[Any, Any]:
        """(a reader, its inputs). Random rows, scaled by idf, start it as a projection of TF-IDF."""
        from baseliner.nlp.neural.network import Shape
        from baseliner.nlp.neural.reader import WORDS, Reader

        shape = Shape(_SPARE_ROWS, self.dimensions, 0, int(self.layer == "lstm"), self.hidden)
        reader = Reader.untrained(texts.tokens, WORDS, shape, self, seed, self.given)
        ids, offsets = inputs = reader.inputs(texts.tokens)
        weights = column_idf(term_counts(ids.ravel(), offsets * len(WORDS), reader.network.shape.terms))
        reader.network.fill_blank_rows(_SPREAD * weights / weights.max())
        return reader, inputs

    def fit(self, examples: Examples, seed: int) -> Twin:
        from baseliner.nlp.neural import losses
        from baseliner.nlp.neural.loop import Lesson, train
        from baseliner.nlp.neural.runtime import tensor

        kind = self.loss or ("cosine" if examples.paired else "softmax")
        margin = _MARGINS.get(kind, 0) if self.margin is None else self.margin
        random, in_batch = np.random.default_rng(seed), kind in ("softmax", "triplet")
        held = stopping_slice(examples.units, seed)
        if not (rest := ~touched(examples.copies, held)).any():
            held, rest = held & False, ~rest
        rounds = range(1 if examples.paired else _PARTNERS)
        share = 1 if in_batch else 0.5
        left, right, same = Pairs.joined(
            [examples.pairs(random, np.flatnonzero(rest), share) for _ in rounds]
        )
        # The threshold too comes from the slice: pairs that were trained on lie too close.
        part = examples.take(np.flatnonzero(held if held.any() else rest))
        judged = Pairs.joined([part.pairs(random) for _ in rounds])
        reader, inputs = self._untrained(examples.texts, seed)
        model, meanings = Twin(reader), examples.meanings

        def loss(rows: Array) -> Any:
            points = reader.network.of_texts(inputs.take(np.concatenate([left[rows], right[rows]])))
            differ = meanings[left[rows], None] != meanings[right[rows]]
            np.fill_diagonal(differ, ~same[rows])
            table = losses.cosine_table(*points.chunk(2)), tensor(differ)
            if kind == "triplet" and self.mining == "random":
                return losses.triplet(*table, margin, tensor(random.random(differ.shape)))
            return getattr(losses, kind)(*table, self.scale if kind == "softmax" else margin)

        def merit() -> float:
            found = cosines(model.points(part.texts), judged.left, judged.right)
            return float(placements(found, judged.same).mean())

        lengths = np.maximum(inputs.lengths[left], inputs.lengths[right])
        lesson = Lesson(lengths, np.flatnonzero(same | (not in_batch)), loss, merit if held.any() else None)
        epochs = train(reader.network, lesson, self, seed)
        return Twin(reader, tuned={"epochs": epochs}).with_threshold(part.texts, judged)
