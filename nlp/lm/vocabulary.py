"""A language model's words, and text as one stream of their ids: `<s> a b </s> <s> c </s>`."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
from pydantic import model_validator

from baseliner.nlp.kernel import Array, kernel
from baseliner.nlp.keys import find, table_of
from baseliner.nlp.spill import room, spans
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.strings import as_strings, buffers, from_buffers, string_keys
from baseliner.nlp.text.tokens import Tokens
from baseliner.nlp.threads import offsets_of

MARKS = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END = range(len(MARKS))


class LmSteps(TextSteps):
    """Pretokenized text is taken as it is, unless a step is asked for."""

    mask_urls: bool = False
    mask_handles: bool = False

    @model_validator(mode="before")
    @classmethod
    def _as_it_is(cls, values: dict[str, Any]) -> dict[str, Any]:
        given = TextSteps.parse({"pretokenized": values.get("pretokenized", False)}).pretokenized
        return {"normalize": not given, "lowercase": not given, **values}


@kernel
def _pad(stream: Array, ends: Array, ids: Array, offsets: Array, word_of: Array) -> None:
    """Write sentences from `ends[0]` on, and fill the rest of `ends`."""
    n = ends[0]
    for row in range(len(offsets) - 1):
        stream[n] = START
        n += 1
        for i in range(offsets[row], offsets[row + 1]):
            word = word_of[np.uint32(ids[np.uint64(i)])]
            stream[np.uint64(n)] = word
            n += word != START and word != END  # text that comes padded is not padded twice
        stream[n] = END
        n += 1
        ends[row + 1] = n


@dataclass(frozen=True)
class Vocabulary:
    """The marks, then the words in byte order: no text can change that, and each prefix has a range."""

    words: pa.LargeStringArray

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def of(cls, words: pa.LargeStringArray) -> Self:
        """From distinct words."""
        import pyarrow.compute as pc

        marks = as_strings(MARKS)
        return cls(pa.concat_arrays([marks, words.filter(pc.invert(pc.is_in(words, marks))).sort()]))

    @cached_property
    def _table(self) -> Array:
        return table_of(string_keys(self.words), len(self.words))

    def ids(self, words: pa.LargeStringArray) -> Array:
        return np.maximum(find(self._table, string_keys(words)), UNKNOWN)

    def stream(self, tokens: Tokens) -> tuple[Array, Array]:
        """(ids, the offsets of the sentences among them)"""
        stream, word_of = room(len(tokens.ids) + 2 * len(tokens), np.int32), self.ids(tokens.words)
        ends = np.zeros(len(tokens) + 1, np.int64)
        for span in spans(len(tokens), len(stream)):
            _pad(stream, ends[span.start :], tokens.ids, tokens.offsets[span.start : span.stop + 1], word_of)
        return stream[: ends[-1]], ends

    def starting(self, prefix: str) -> tuple[int, int]:
        """The range of the ids of the words that start with `prefix`."""
        first, stop = (
            bisect_left(self.words, bound, len(MARKS), key=lambda word: word.as_py())
            for bound in (prefix, prefix + "\U0010ffff")
        )
        return first, stop

    def arrays(self) -> dict[str, Array]:
        data, offsets = buffers(self.words)
        return {"letters": data[offsets[0] : offsets[-1]], "word_lengths": np.diff(offsets).astype(np.uint32)}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Array]) -> Self:
        return cls(from_buffers(arrays["letters"], offsets_of(arrays["word_lengths"])))
