"""Sentences as taggers and parsers take them: raw text, a list of tokens, or a dict with `tokens`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array
from baseliner.nlp.options import Options
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.strings import as_lists
from baseliner.nlp.text.tokens import Tokens
from baseliner.nlp.text.treebank import treebank_tokens

TOKENS = "tokens"


def listed(items: Any) -> list[Any]:
    """From any sequence, Arrow array or pandas column. A DataFrame gives its rows."""
    if isinstance(items, str):
        raise InputError("Expected a list, but got a single text: wrap it in a list.")
    if hasattr(items, "to_pylist"):
        return items.to_pylist()
    return list(items.to_numpy() if hasattr(items, "to_numpy") else items)


class TagSteps(Options):
    """How text becomes the words that a tagger or a parser sees."""

    pretokenized: bool = False
    """Split raw text at spaces only."""
    normalize: bool = True
    lowercase: bool = False

    def split(self, sentences: Any, keep_hyphens: bool) -> pa.LargeListArray:
        def tokens(sentence: Any) -> Any:
            if isinstance(sentence, str):
                return sentence.split() if self.pretokenized else treebank_tokens(sentence, keep_hyphens)
            return sentence.get(TOKENS) if isinstance(sentence, Mapping) else sentence

        return as_lists([own if type(own) is list else tokens(own) for own in listed(sentences)])

    def characters(self) -> TextSteps:
        return TextSteps(normalize=self.normalize, lowercase=self.lowercase)

    def words(self, tokens: pa.LargeListArray) -> Tokens:
        return Tokens.of_lists(tokens, self.characters())


def keeps_hyphens(words: pa.Array, ids: Array) -> bool:
    """Whether a corpus has more words such as `well-known` than lone hyphens."""
    import pyarrow.compute as pc

    counts = np.bincount(ids, minlength=len(words))
    whole, lone = (
        counts @ np.asarray(pc.match_substring_regex(words, own)) for own in (r"^\pL+-\pL+$", "^-$")
    )
    return bool(whole > lone / 2)
