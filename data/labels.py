"""Mending labels that differ only in how they were typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

import pyarrow as pa

COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_UNSEEN = re.compile(rf"{COLOUR_CODE.pattern}|[\0\u200b\ufeff]")
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")


def label_key(label: str) -> str:
    """What near misses share: `Pos`, `pos ` and `pos.` are `pos`; `1.0` is `1`, but `007` is not `7`."""
    key = " ".join(_UNSEEN.sub("", unicodedata.normalize("NFKC", label)).split()).casefold()
    if whole := _WHOLE_NUMBER.fullmatch(key):
        return whole[1]
    return key[:-1] if key[-1:] == "." and key[-2:-1].isalpha() else key


class Spellings:
    """The usual spelling of each label of a column."""

    def __init__(self, labels: pa.Array, merge: bool = True) -> None:
        self.key = label_key if merge else str.strip
        counted = labels.value_counts()
        sizes: Counter[str] = Counter()
        for label, size in zip(counted.field(0).to_pylist(), counted.field(1).to_pylist(), strict=True):
            sizes[label.strip()] += size
        self.usual: dict[str, str] = {"": ""}
        for label in sorted(sizes, key=lambda label: (-sizes[label], label != label_key(label), label)):
            self.usual.setdefault(self.key(label), label)

    def mend(self, labels: pa.Array) -> pa.Array:
        """Each label in its usual spelling; one that the column never had stays as it is."""
        encoded = labels.dictionary_encode()
        mended = [self.usual.get(self.key(label), label.strip()) for label in encoded.dictionary.to_pylist()]
        return pa.array(mended, pa.large_string()).take(encoded.indices)


def probable_typos(sizes: Mapping[str, int]) -> dict[str, str]:
    """Rare labels that are spelled almost like a far commoner one. They are reported, not merged."""
    import difflib

    largest, typos = max(sizes.values(), default=0), {}
    for label in [label for label, size in sizes.items() if 20 * size <= largest and size < 5][:200]:
        common = [other for other, size in sizes.items() if size >= 20 * sizes[label]]
        if near := difflib.get_close_matches(label, common, n=1, cutoff=0.8):
            typos[label] = near[0]
    return typos
