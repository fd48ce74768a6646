"""One Kneser-Ney n-gram model for each class, over one vocabulary; the likeliest class wins."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field

from baseliner.nlp.classify.model import Learner, SequenceModel
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.kernel import Array
from baseliner.nlp.lm import sample as prose
from baseliner.nlp.lm.backoff import Backoff
from baseliner.nlp.lm.kneser_ney import KneserNey
from baseliner.nlp.lm.ngrams import Ngrams
from baseliner.nlp.lm.trie import MOST_ORDER
from baseliner.nlp.lm.vocabulary import START, UNKNOWN, Vocabulary
from baseliner.nlp.text.tokens import Tokens


@dataclass(frozen=True)
class ClassModels(SequenceModel):
    vocabulary: Vocabulary
    models: list[Backoff]
    priors: Array

    def margins(self, tokens: Tokens) -> Array:
        """A word that no class has seen is ignored: it would favour whichever class has least text."""
        stream, offsets = self.vocabulary.stream(tokens)
        bits = [
            np.add.reduceat(own.each_log2prob(stream) * (stream != UNKNOWN), offsets[:-1])
            for own in self.models
        ]
        return np.log(2) * np.column_stack(bits) + self.priors

    def arrays(self) -> dict[str, Array]:
        own = {
            name: array
            for k, model in enumerate(self.models)
            for name, array in model.arrays(f"{k} ").items()
        }
        return {"priors": self.priors, **self.vocabulary.arrays(), **own}

    @classmethod
    def from_arrays(cls, classes: Array, arrays: dict[str, Array]) -> Self:
        vocabulary = Vocabulary.from_arrays(arrays)
        models = [Backoff.from_arrays(arrays, vocabulary, f"{k} ") for k in classes]
        return cls(classes, vocabulary, models, arrays["priors"].reshape(len(classes)))


class ClassLanguageModels(Learner):
    order: int = Field(default=2, ge=1, le=MOST_ORDER)

    def learn(self, sample: Sample) -> ClassModels:
        assert sample.tokens is not None
        words = sample.tokens.words.filter(
            np.bincount(sample.tokens.take(sample.rows).ids, minlength=len(sample.tokens.words)) > 0
        )
        vocabulary, models = Vocabulary.of(words), []
        known = np.arange(len(vocabulary)) != START
        for label in sample.classes:
            own = sample.tokens.take(sample.rows[sample.labels[sample.rows] == label])
            ngrams, rows = Ngrams.count(vocabulary, *vocabulary.stream(own), self.order), np.arange(len(own))
            models.append(
                KneserNey(order=self.order)
                .fit(prose.Sample(ngrams, rows, ngrams.counts, known, rows, 0))
                .backoff
            )
        return ClassModels(
            sample.classes, vocabulary, models, np.log(sample.sizes[sample.classes] / len(sample.rows))
        )
