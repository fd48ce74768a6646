"""What every tagger is: a learner holds settings, and fitting it gives a model made of plain arrays."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from baseliner.nlp.evaluate.folds import stopping_slice
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options
from baseliner.nlp.tag.spelling import spelling
from baseliner.nlp.text.tokens import Tokens
from baseliner.nlp.threads import spread

MOST_TAGS = 2000


class Sentences:
    """Tokens, with a key for each token from each extra column. All folds share what is derived."""

    def __init__(self, tokens: Tokens, extras: Sequence[Array] = (), templates: Array | None = None) -> None:
        self.tokens, self.ids, self.offsets = tokens, tokens.ids, tokens.offsets
        self.extras = np.array(extras, np.uint64).reshape(len(extras), len(tokens.ids))
        self.templates = templates  # the perceptron's features, if not its usual ones
        self.spelling = spelling(tokens.words)
        self.encoded: Array | None = None  # a frozen encoder's vector of each token
        self._derived: dict[Any, Any] = {}
        self._lock = threading.Lock()

    def take(self, rows: Array) -> Sentences:
        positions = spread(self.offsets, rows)[0]
        taken = Sentences(self.tokens.take(rows), list(self.extras[:, positions]))
        taken.encoded = None if self.encoded is None else self.encoded[positions]
        return taken

    def derived[T](self, make: Callable[[Sentences], T]) -> T:
        with self._lock:
            if make not in self._derived:
                self._derived[make] = make(self)
            return self._derived[make]


class Sample(NamedTuple):
    """Some `rows` of `sentences`. Their tokens, end to end, are at `positions`, and have these `tags`."""

    sentences: Sentences
    rows: Array
    positions: Array
    offsets: Array
    tags: Array  # int32 codes into `names`
    names: Sequence[str]
    seed: int

    @classmethod
    def of(cls, sentences: Sentences, rows: Array, tags: Array, names: Sequence[str], seed: int) -> Sample:
        """From the tags of all the sentences. Only those that occur in `rows` are kept."""
        positions, offsets = spread(sentences.offsets, rows)
        seen = np.bincount(tags[positions], minlength=len(names)) > 0
        codes = (np.cumsum(seen, dtype=np.int32) - 1)[tags[positions]]
        return cls(
            sentences,
            rows,
            positions,
            offsets,
            codes,
            [names[i] for i in np.flatnonzero(seen).tolist()],
            seed,
        )

    @property
    def words(self) -> Array:
        return self.sentences.ids[self.positions]

    @property
    def tokens(self) -> Tokens:
        return Tokens(self.words, self.offsets, self.sentences.tokens.words)

    @property
    def judged(self) -> Array:
        """A mask of the rows that a network is stopped by."""
        return stopping_slice(self.tokens.copies(), self.seed)


@dataclass(frozen=True)
class Model(ABC):
    """A fitted tagger."""

    def arrays(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> Self:
        return cls(**arrays)

    @abstractmethod
    def tag(self, sentences: Sentences) -> Array:
        """A tag code for each token."""

    @abstractmethod
    def is_whole(self, tags: int) -> bool:
        """Whether the arrays agree with each other, so that no kernel reads outside them."""


class Learner(Options):
    """A kind of tagger, with its settings."""

    model: ClassVar[type[Model]]
    uses_extras: ClassVar[bool] = False

    @abstractmethod
    def fit(self, sample: Sample) -> Model: ...
