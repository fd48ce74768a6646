"""The correctors, by the names that users type. Each adds to the one before."""

from typing import ClassVar

from pydantic import Field

from baseliner.nlp.lm.trie import MOST_ORDER
from baseliner.nlp.options import Options


class Frequency(Options):
    """Fewest edits first, then the commonest word."""

    min_count: int = Field(default=1, ge=1)
    """A rarer word is not taken to be right."""

    uses_errors: ClassVar[bool] = False


class Channel(Frequency):
    """P(typed | word) P(word), with an error model."""

    errors: tuple[tuple[str, str], ...] = Field(default=(), repr=False)
    """Examples of (misspelling, correction) to learn from."""
    prior_weight: float = Field(default=0.7, ge=0)
    """The exponent of P(word)."""

    uses_errors = True


class Context(Channel):
    """The same, with P(word) from a Kneser-Ney model of the words around it."""

    order: int = Field(default=3, ge=2, le=MOST_ORDER)


LEARNERS: dict[str, type[Frequency]] = {"frequency": Frequency, "channel": Channel, "context": Context}
