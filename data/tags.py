"""Mending tags: stray spellings join the usual one, and spans become well formed."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from baseliner.data.labels import Spellings
from baseliner.nlp.evaluate.spans import SpanTags, is_span_tag, scheme_of
from baseliner.nlp.kernel import Array
from baseliner.nlp.text.strings import as_strings, flat, sorted_codes

RESPELLED, ILL_FORMED, NOT_A_SPAN = range(1, 4)
_STRAY_SHARE = 0.05


class Mended(NamedTuple):
    tags: pa.LargeStringArray
    causes: Array  # for each token, 0 or what is wrong with its tag
    notes: list[str]


def _usual_spellings(values: pa.Array, sizes: dict[str, int]) -> dict[str, str]:
    """Some tag sets use case to mean something, so only a rare spelling is a stray."""
    if {"B", "I", "O", "b", "o"} <= {name[:1] for name in sizes}:  # lower case marks spans inside a gap
        return {}
    spellings = Spellings(values)
    usual = {name: spellings.usual[spellings.key(name)] for name in sizes}
    usual |= {"0": "O"} if "0" in sizes and "O" in sizes and any(name[:2] == "B-" for name in sizes) else {}
    return {
        name: own for name, own in usual.items() if sizes[name] <= max(1, _STRAY_SHARE * sizes.get(own, 1e18))
    }


def mend_tags(lists: pa.LargeListArray, merge: bool) -> Mended:
    values, offsets = flat(lists)
    codes, written = sorted_codes(values)
    sizes = dict(zip(written, np.bincount(codes).tolist(), strict=True))
    usual = _usual_spellings(values, sizes) if merge else {}
    places, names = sorted_codes(as_strings([usual.get(name, name) for name in written]))
    causes = RESPELLED * np.array([usual.get(name, name) != name for name in written], np.int8)[codes]
    codes, notes = places[codes], []
    if scheme := scheme_of(names):
        tags, before = SpanTags(names), as_strings(names).take(codes)
        spans = tags.spans(codes, offsets)
        codes, names = tags.rewrite(codes, offsets, scheme)
        needless_b = spans.strict[1:] & (spans.first[1:] > spans.last[:-1] + 1)
        if scheme == "IOB2" and 2 * (spans.strict.sum() + needless_b.sum()) < len(spans.strict):
            notes.append("The tags mark spans in IOB1, and are written as IOB2")
        else:
            notes.append(f"The tags mark spans in {scheme}")
            causes[np.asarray(before) != np.array(names, object)[codes]] = ILL_FORMED
    else:
        other = ~np.array([is_span_tag(name) for name in names], bool)[codes]
        if 0 < other.sum() < 0.02 * len(codes):
            causes[other] = NOT_A_SPAN
    return Mended(as_strings(names).take(codes), causes, notes)
