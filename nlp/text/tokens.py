"""A corpus as integers: text becomes ids once, and no later step makes an object per token."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.nlp.kernel import Array
from baseliner.nlp.keys import hash_sequences, merge, number
from baseliner.nlp.spill import read_column, rest, room, spans, write_columns
from baseliner.nlp.text.characters import character_kinds
from baseliner.nlp.text.scanner import join_spans, scan
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.strings import Texts, as_strings, buffers, flat, string_keys
from baseliner.nlp.threads import in_parallel, offsets_of, shards, spread

SHARD_BYTES = 1 << 18


@dataclass(frozen=True)
class Tokens:
    """Text `i` is `words[ids[offsets[i]:offsets[i + 1]]]`. Words are in order of first appearance."""

    ids: Array  # int32
    offsets: Array  # int64
    words: pa.LargeStringArray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> list[str]:
        return self.words.take(self.ids[self.offsets[row] : self.offsets[row + 1]]).to_pylist()

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    def take(self, rows: Array) -> Self:
        """Some of the texts, with the same words."""
        positions, offsets = spread(self.offsets, rows)
        return type(self)(self.ids[positions], offsets, self.words)

    def copies(self) -> Array:
        """One id for each text, shared by texts with the same words in any case. Empty ones share none."""
        import pyarrow.compute as pc

        words, parts = string_keys(pc.utf8_lower(self.words)), spans(len(self), len(self.ids))
        keys = np.concatenate(
            [hash_sequences(self.ids, self.offsets[own.start : own.stop + 1], words) for own in parts]
        )
        empty = np.flatnonzero(self.lengths == 0)
        keys[empty] = empty
        return number(keys, len(keys))[0]

    @classmethod
    def of_lists(cls, lists: pa.LargeListArray, steps: TextSteps) -> Self:
        """From given tokens, none of which is split or dropped: only the steps on characters apply."""
        import pyarrow.compute as pc

        tokens, offsets = flat(lists)
        ids, first = number(string_keys(tokens), len(tokens) // 8)
        forms = tokens.take(first)
        odd = np.full(len(forms), True) if steps.lowercase else ~np.asarray(pc.string_is_ascii(forms))
        folded = as_strings([steps.fold(form) for form in forms.filter(odd).to_pylist()])
        forms = pc.replace_with_mask(forms, odd, folded)
        word_of, first = number(string_keys(forms), len(forms))
        return cls(word_of.take(ids), offsets, forms.take(first))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The same as if the texts of all `parts` had been tokenised together."""
        if len(parts) == 1:
            return parts[0]
        merged, first = merge([string_keys(part.words) for part in parts])
        offsets = offsets_of(np.concatenate([part.lengths for part in parts]))
        ids, done = room(offsets[-1], np.int32), 0
        for new, part in zip(merged, parts, strict=True):
            ids[done : done + len(part.ids)] = new[part.ids]
            done += len(part.ids)
            rest()
        return cls(ids, offsets, pa.concat_arrays([part.words for part in parts]).take(first))

    def save(self, folder: Path) -> None:
        write_columns(folder / "tokens.parquet", {"id": self.ids})
        write_columns(folder / "lengths.parquet", {"tokens": self.lengths})
        pq.write_table(pa.table({"word": self.words}), folder / "words.parquet", use_dictionary=False)

    @classmethod
    def load(cls, folder: Path) -> Self:
        ids, lengths = (
            read_column(folder / "tokens.parquet", "id"),
            read_column(folder / "lengths.parquet", "tokens"),
        )
        words = pq.ParquetFile(folder / "words.parquet").read()["word"]
        return cls(ids, offsets_of(lengths), as_strings(words))


def tokenize(texts: Texts, steps: TextSteps | None = None) -> Tokens:
    """Split and normalise `texts`, shard by shard."""
    steps = steps or TextSteps()
    data, offsets = buffers(as_strings(texts))
    character_table = character_kinds()

    def scan_shard(shard: Array) -> tuple[Array, Array, Array, Array]:
        keys, spans, lengths = scan(data, shard, character_table, steps.pretokenized)
        ids, first = number(keys, len(keys) // 5)
        return ids, keys[first], spans[first], lengths

    ids, keys, spans, lengths = zip(*in_parallel(scan_shard, shards(offsets, SHARD_BYTES)), strict=True)
    merged, first = merge(list(keys))
    distinct = np.concatenate(spans)[first]

    # Several raw forms may become one word, or none.
    forms = as_strings(steps.apply(join_spans(data, distinct).tobytes().decode(), distinct[:, 2]))
    kept = np.flatnonzero(np.diff(buffers(forms)[1]))
    word_of = np.full(len(forms), -1, np.int32)
    word_of[kept], first = number(string_keys(forms)[kept], len(kept))

    all_ids = np.concatenate([word_of[new].take(old) for new, old in zip(merged, ids, strict=True)])
    ends = offsets_of(np.concatenate(lengths))
    if len(kept) < len(forms):
        all_ids, ends = all_ids[all_ids >= 0], offsets_of(all_ids >= 0)[ends]
    return Tokens(all_ids, ends, forms.take(kept[first]))
