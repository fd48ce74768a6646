"""The checks on dependency trees. Brackets are checked as they are read."""

from collections.abc import Iterator

import numpy as np

from baseliner.data import plain_suites
from baseliner.data.checks import Check, Suite, within
from baseliner.data.corpus import Corpus, listed_numbers
from baseliner.nlp.parse.arcs import CYCLE, OUT_OF_RANGE, SECOND_ROOT, faults

_FAULTS = {
    OUT_OF_RANGE: (
        "heads",
        "Every head is a word of its sentence",
        "Heads that are missing or out of range: {}.",
    ),
    CYCLE: ("cycles", "No heads form a cycle", "Cycles, in which a word is its own head or its head's: {}."),
    SECOND_ROOT: ("roots", "Each sentence has one root", "Words that are a second root: {}."),
}


def corpus_suites(corpus: Corpus) -> Iterator[Suite]:
    yield from plain_suites.corpus_suites(corpus, "tree")
    (heads, offsets), (lines, _) = (listed_numbers(corpus.items, name) for name in ("heads", "lines"))
    found = faults(heads, offsets)

    def describe(words: list[int]) -> list[str]:
        return corpus.where(np.searchsorted(offsets, words, side="right") - 1, lines[words].tolist())

    columns = {texts[0]: (found == fault).astype(np.int8) for fault, texts in _FAULTS.items()}
    yield Suite(
        columns, [Check(*texts, *within(texts[0], most=0), True) for texts in _FAULTS.values()], describe
    )
