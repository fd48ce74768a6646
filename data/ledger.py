"""What a model was trained on, as hashes: enough to tell old items from new, and to see data drift."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from baseliner.data.corpus import Corpus, numbers
from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import hash_sequences
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.strings import as_lists, as_strings, string_keys
from baseliner.nlp.text.tokens import Tokens, tokenize

FILE = "ledger.npz"
# Not the run's own steps, so that an item keeps its key when settings change.
_STEPS = TextSteps(pretokenized=True, normalize=False, lowercase=True, mask_urls=False, mask_handles=False)


def as_text(column: pa.ChunkedArray) -> pa.LargeStringArray:
    """Any column's values as strings; a list's are joined by spaces."""
    import pyarrow.compute as pc

    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        return as_strings(pc.binary_join(as_lists(column), pa.scalar(" ", pa.large_string())))
    return as_strings(column)


def joint_keys(*columns: Array) -> Array:
    """One key for each row of several columns of keys."""
    keys = np.column_stack([column.astype(np.uint64) for column in columns]).ravel()
    return hash_sequences(np.arange(len(keys)), np.arange(0, len(keys) + 1, len(columns)), keys)


@dataclass(frozen=True)
class Ledger:
    items: Array
    """A key for each training item's text, whatever its case and spacing."""
    answered: Array
    """A key for each one's text and answer together."""
    words: Array
    novelty: Array
    """The share of tokens whose word occurs once: how many unseen ones more text of this kind would have."""

    def save(self, folder: Path) -> None:
        np.savez(folder / FILE, allow_pickle=False, **vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        from zipfile import BadZipFile

        try:
            with (folder / FILE).open("rb") as file:
                return cls(**np.load(file, allow_pickle=False))
        except (FileNotFoundError, EOFError, ValueError, TypeError, BadZipFile) as error:
            raise InputError(f"{folder / FILE} is damaged: {error}. Promote another version.") from None


class Census:
    """Today's corpus in a ledger's terms. `answers` names the items' column of gold answers, if any."""

    def __init__(self, corpus: Corpus, answers: str | None) -> None:
        self.tokens: Tokens = tokenize(as_text(corpus.texts.column(0)), _STEPS)
        self.words = string_keys(self.tokens.words)
        self.items = hash_sequences(self.tokens.ids, self.tokens.offsets, self.words)
        given = [string_keys(as_text(corpus.items[answers]))] if answers else []
        self.answered = joint_keys(self.items, *given)
        self.training = ~numbers(corpus.items, "test")

    def word_counts(self, items: Array) -> Array:
        """In the items of a mask."""
        return np.bincount(self.tokens.ids[np.repeat(items, self.tokens.lengths)], minlength=len(self.words))

    def ledger(self) -> Ledger:
        counts = self.word_counts(self.training)
        novelty = np.array(np.sum(counts == 1) / max(counts.sum(), 1))
        return Ledger(
            self.items[self.training], self.answered[self.training], self.words[counts > 0], novelty
        )
