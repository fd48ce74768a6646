"""Training text for embeddings: ids into a vocabulary that is in order of frequency."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pydantic import Field, model_validator

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.lm.vocabulary import LmSteps
from baseliner.nlp.options import Options
from baseliner.nlp.text.tokens import Tokens
from baseliner.nlp.threads import offsets_of


class EmbedSteps(LmSteps):
    """Punctuation would take up places in every window, so it is dropped from raw text."""

    @model_validator(mode="before")
    @classmethod
    def _only_words(cls, values: dict[str, Any]) -> dict[str, Any]:
        raw = not LmSteps.parse({"pretokenized": values.get("pretokenized", False)}).pretokenized
        return {"drop_punctuation": raw, **values}


class Cutoff(Options):
    min_count: int = Field(default=5, ge=1)
    max_size: int | None = Field(default=None, ge=2)


@dataclass(frozen=True)
class Text:
    """Words outside the vocabulary are gone, so a window reaches across them."""

    ids: Array  # uint32
    offsets: Array
    words: pa.LargeStringArray
    counts: Array

    @classmethod
    def of(cls, tokens: Tokens, cutoff: Cutoff) -> Self:
        import pyarrow.compute as pc

        counts = np.bincount(tokens.ids, minlength=len(tokens.words))
        common = np.flatnonzero(counts >= cutoff.min_count)
        common = common[np.asarray(pc.sort_indices(tokens.words.take(common)))]  # settles ties
        kept = common[np.argsort(-counts[common], kind="stable")][: cutoff.max_size]
        if len(kept) < 2:
            raise InputError(
                f"Fewer than two words occur {cutoff.min_count} times or more. Give more text, "
                "or lower min_count."
            )
        rank = np.full(len(counts), -1, np.int32)
        rank[kept] = np.arange(len(kept))
        ids = rank.take(tokens.ids)
        dropped = np.flatnonzero(ids < 0)
        offsets = tokens.offsets - np.searchsorted(dropped, tokens.offsets)
        return cls(ids[ids >= 0].view(np.uint32), offsets, tokens.words.take(kept), counts[kept])

    def by_word(self) -> Array:
        """Where each word's occurrences would start, were they sorted by word."""
        return offsets_of(self.counts)
