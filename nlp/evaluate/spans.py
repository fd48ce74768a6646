"""Span tags (IOB1, IOB2, BIOES, BILOU), read as conlleval reads them: a stray I- opens a span."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from baseliner.nlp.kernel import Array

OUTSIDE, BEGIN, INSIDE, END, SINGLE = range(5)
SCHEMES = {"IOB2": "OBIIB", "BIOES": "OBIES", "BILOU": "OBILU", "BMES": "OBMES"}
"""The letter of each role."""
_ROLES = {"O": OUTSIDE, "B": BEGIN, "I": INSIDE, "M": INSIDE, "E": END, "L": END, "S": SINGLE, "U": SINGLE}
_TAG = re.compile(r"([BIMELSU])(?:[-_](.+))?|O")


def is_span_tag(tag: str) -> bool:
    return bool(_TAG.fullmatch(tag))


def scheme_of(tags: Sequence[str]) -> str | None:
    """The scheme in which to write the spans of this tag set, or None if it does not mark spans."""
    letters = {tag[:1] for tag in tags}
    if not all(map(is_span_tag, tags)) or not (letters & {"B", "I"} or "O" in letters):
        return None
    for name, telling in (("BMES", "M"), ("BILOU", "LU"), ("BIOES", "ES")):
        if letters & set(telling):
            return name if letters <= set(SCHEMES[name]) else None
    return "IOB2"


class Spans(NamedTuple):
    """In order of position."""

    first: Array
    last: Array
    kind: Array  # an index into `SpanTags.kinds`
    strict: Array  # opened by B or S; and where the tag set has E, closed by E or S


class SpanTags:
    """A tag set. A tag that is no span tag is outside every span."""

    def __init__(self, tags: Sequence[str]) -> None:
        parsed = [_TAG.fullmatch(tag) for tag in tags]
        names = [match[2] or "" if match and match[1] else None for match in parsed]
        self.kinds = sorted({name for name in names if name is not None})
        number = {name: i for i, name in enumerate(self.kinds)}
        self.roles = np.array([_ROLES[match[0][0]] if match else OUTSIDE for match in parsed], np.int8)
        self.kind_of = np.array([-1 if name is None else number[name] for name in names], np.int32)

    def spans(self, codes: Array, offsets: Array) -> Spans:
        roles, kinds = self.roles[codes], self.kind_of[codes]
        border = np.ones(len(codes) + 1, bool)  # no span runs across border i, the one before token i
        border[1:-1] = (
            (kinds[1:] != kinds[:-1]) | (roles[:-1] >= END) | (roles[1:] == BEGIN) | (roles[1:] == SINGLE)
        )
        border[offsets] = True
        first, last = np.flatnonzero(border[:-1] & (kinds >= 0)), np.flatnonzero(border[1:] & (kinds >= 0))
        closed = (roles[last] >= END) | (self.roles < END).all()
        return Spans(first, last, kinds[first], ((roles[first] == BEGIN) | (roles[first] == SINGLE)) & closed)

    def rewrite(self, codes: Array, offsets: Array, scheme: str) -> tuple[Array, list[str]]:
        """The same spans, well formed in `scheme`: (codes, all its tags for these kinds, in order)."""
        first, last, _, _ = self.spans(codes, offsets)
        kinds = self.kind_of[codes]
        roles = np.full(len(codes), INSIDE)
        roles[last], roles[first] = END, BEGIN
        roles[first[first == last]] = SINGLE
        names = [
            f"{letter}-{kind}" if kind else letter for kind in self.kinds for letter in SCHEMES[scheme][1:]
        ]
        tags, places = np.unique(["O", *names], return_inverse=True)
        return places[np.where(kinds < 0, 0, 4 * kinds + roles)].astype(np.int32), tags.tolist()
