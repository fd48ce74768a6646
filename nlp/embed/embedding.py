"""Word vectors for raw text, with their own preprocessing."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self, get_args

import numpy as np

from baseliner.nlp.embed.cooccurrence import Cooccurrences
from baseliner.nlp.embed.files import Format, write_vectors
from baseliner.nlp.embed.learners import LEARNERS
from baseliner.nlp.embed.model import Counting, Sample
from baseliner.nlp.embed.text import EmbedSteps, Text
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import settings_of
from baseliner.nlp.saved import ENCODER, open_model, save_model
from baseliner.nlp.text.strings import Texts, as_strings
from baseliner.nlp.text.tokens import tokenize

_NEIGHBOURS = 10


class Embedding:
    """`model` names the learner; `options` are its settings, the vocabulary's and the text steps.

    Each text is one sentence.
    """

    vectors_: Vectors

    def __init__(self, model: str = "skipgram", seed: int = 0, **options: Any) -> None:
        self.model, self.seed = model, seed
        self.steps, self.counting, self.learner = settings_of(
            model, LEARNERS, options, steps=EmbedSteps, counting=Counting
        )

    @classmethod
    def of(cls, vectors: Vectors) -> Self:
        """From a file's vectors, which come with no text steps."""
        return cls("pretrained", pretokenized=True).adopt(vectors)

    def fit(self, texts: Texts, embedding: Embedding | None = None) -> Self:
        """`embedding` is what the model `pretrained` takes its vectors from."""
        text = Text.of(tokens := tokenize(texts, self.steps), self.counting)
        pairs = partial(Cooccurrences.of, text, self.counting.window)
        given = embedding.vectors_ if embedding else None
        return self.adopt(self.learner.fit(Sample(text, self.seed, pairs, given, lambda: tokens)))

    def adopt(self, vectors: Vectors) -> Self:
        self.vectors_ = vectors
        return self

    @property
    def words(self) -> list[str]:
        return self.vectors_.words.to_pylist()

    def _embedded(self, texts: Texts) -> tuple[Array, Array]:
        """(the vector of each text, its row if it is a single known word or else -1)"""
        import pyarrow.compute as pc

        if not hasattr(self, "vectors_"):
            raise InputError("This embedding is not trained yet: call fit, or use baseliner.load.")
        texts = pc.utf8_trim_whitespace(as_strings(texts))
        tokens, rows = tokenize(texts, self.steps), self.vectors_.rows(texts)
        single = np.flatnonzero((tokens.lengths == 1) & (rows < 0))
        rows[single] = self.vectors_.rows(tokens.words)[tokens.ids[tokens.offsets[single]]]
        return np.where(rows[:, None] < 0, self.vectors_.means(tokens), self.vectors_.matrix[rows]), rows

    def predict(self, texts: Texts) -> Array:
        """Texts x dimensions: a word's vector, or the mean over a text's words. With no known word, zeros."""
        return self._embedded(texts)[0]

    def in_context(self, texts: Texts) -> list[tuple[list[str], Array]]:
        """For each text, (its tokens, the vector that each has there)."""
        if not (encoder := self.vectors_.encoder):
            raise InputError(
                "Vectors in context come from the model 'elmo', or 'pretrained' with an encoder."
            )
        tokens = tokenize(texts, self.steps)
        vectors = np.split(encoder.words(tokens).astype(np.float32), tokens.offsets[1:])
        return [(tokens[row], vectors[row]) for row in range(len(tokens))]

    def _required(self, words: list[str]) -> tuple[Array, Array]:
        matrix, rows = self._embedded(words)
        for word in np.array(words, object)[~matrix.any(axis=1) & (rows < 0)]:
            raise InputError(
                f"There is no vector for {word[:60]!r}: it is not among the {len(self.vectors_):,} words."
            )
        return matrix, rows

    def similar(self, word: str, count: int = _NEIGHBOURS) -> dict[str, float]:
        """The nearest other words, with their cosines."""
        matrix, rows = self._required([word])
        return self.vectors_.named(self.vectors_.nearest(matrix, count, rows[:, None]))[0]

    def analogy(self, a: str, b: str, c: str, count: int = _NEIGHBOURS) -> dict[str, float]:
        """`a` is to `b` as `c` is to each of these."""
        matrix, rows = self._required([a, b, c])
        return self.vectors_.named(self.vectors_.analogies(matrix[None], rows[None], count))[0]

    def records(self, texts: Texts) -> list[dict[str, Any]]:
        """What `baseliner predict` prints for each text."""
        matrix, rows = self._embedded(texts)
        neighbours = self.vectors_.named(self.vectors_.nearest(matrix, _NEIGHBOURS, rows[:, None]))
        records = [
            {"vector": vector.astype(float).round(7).tolist() if vector.any() else None, "neighbours": own}
            for vector, own in zip(matrix, neighbours, strict=True)
        ]
        for record, (tokens, own) in zip(
            records, self.in_context(texts) if self.vectors_.encoder else (), strict=False
        ):
            record |= {"tokens": tokens, "vectors": own.astype(float).round(4).tolist()}
        return records

    def save_vectors(self, path: str | Path, format: Format | None = None) -> None:
        """For other tools.

        A name with `.bin` means word2vec's binary format, and any other its text format.
        """
        path = Path(path).expanduser()
        if format and format not in get_args(Format):
            raise unknown("format", format, get_args(Format))
        binary = path.name.lower().removesuffix(".gz").endswith(".bin")
        write_vectors(self.vectors_, path, format or ("word2vec-binary" if binary else "word2vec"))

    def save(self, folder: str | Path) -> None:
        options = self.steps.model_dump() | self.counting.model_dump() | self.learner.model_dump()
        description = {"model": self.model, "seed": self.seed, "options": options}
        encoder: dict[str, Any] = {ENCODER: self.vectors_.encoder} if self.vectors_.encoder else {}
        save_model(Path(folder), "embed", description, self.vectors_.arrays() | encoder)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with open_model(Path(folder)) as (saved, arrays):
            vectors = replace(Vectors.from_arrays(arrays), encoder=arrays.get(ENCODER))
            return cls(saved["model"], saved["seed"], **saved["options"]).adopt(vectors)
