"""A topic model of raw text, with its own preprocessing."""

from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field

from baseliner.nlp.embed.text import Cutoff, Text
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Several, settings_of
from baseliner.nlp.saved import open_model, save_model
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.strings import Texts, packed, unpacked
from baseliner.nlp.text.tokens import Tokens, tokenize
from baseliner.nlp.topics.lda import LEARNERS, Topics

_NO_TOPIC = "'s but can't didn't doesn't don't isn't more most no nor not only out over too up very won't"


class TopicSteps(TextSteps):
    """Negations matter to sentiment but not to topics, so they join the stop words."""

    stop_words: Several[str] = tuple(sorted(["english", *_NO_TOPIC.split()]))
    drop_punctuation: bool = True


class TopicCutoff(Cutoff):
    min_count: int = Field(default=2, ge=1)


class TopicModel:
    """`options` are the learner's settings, the vocabulary's and the text steps."""

    topics_: Topics

    def __init__(self, model: str = "lda", seed: int = 0, **options: Any) -> None:
        self.model, self.seed = model, seed
        self.steps, self.cutoff, self.learner = settings_of(
            model, LEARNERS, options, steps=TopicSteps, counting=TopicCutoff
        )

    def fit(self, texts: Texts) -> Self:
        self.topics_ = self.learner.fit(Text.of(tokenize(texts, self.steps), self.cutoff), self.seed)
        return self

    def _tokens(self, texts: Texts) -> Tokens:
        if not hasattr(self, "topics_"):
            raise InputError("This topic model is not trained yet: call fit, or use baseliner.load.")
        return tokenize(texts, self.steps)

    def predict(self, texts: Texts) -> Array:
        """Texts x topics; rows sum to 1. A text with no known word gets the prior."""
        tokens = self._tokens(texts)
        return self.topics_.shares(tokens)

    def perplexity(self, texts: Texts) -> float | None:
        """By document completion. None if no text has two known words."""
        tokens = self._tokens(texts)
        bits, words = (own.sum() for own in self.topics_.completion(tokens))
        return float(2 ** (-bits / words)) if words else None

    def top_words(self, count: int = 10) -> list[list[str]]:
        return [self.topics_.words.take(own).to_pylist() for own in self.topics_.top(count)]

    def records(self, texts: Texts) -> list[dict[str, Any]]:
        """What `baseliner predict` prints for each text."""
        shares, words = self.predict(texts).astype(float), self.top_words(5)
        return [{"topics": own.round(8).tolist(), "words": words[own.argmax()]} for own in shares]

    def save(self, folder: str | Path) -> None:
        options = self.steps.model_dump() | self.cutoff.model_dump() | self.learner.model_dump()
        description = {
            "model": self.model,
            "seed": self.seed,
            "top_words": self.top_words(),
            "options": options,
        }
        arrays = {
            **packed(self.topics_.words, "words"),
            "chances": self.topics_.chances,
            "alpha": self.topics_.alpha,
        }
        save_model(Path(folder), "topics", description, arrays)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        with open_model(Path(folder)) as (saved, arrays):
            model = cls(saved["model"], saved["seed"], **saved["options"])
            model.topics_ = Topics(unpacked(arrays, "words"), arrays["chances"], arrays["alpha"])
            if np.shape(arrays["chances"]) != (len(model.topics_.words), len(arrays["alpha"])):
                raise ValueError("its arrays do not fit together")
            return model
