"""The vocabulary and the co-occurrence counts, and the checks on them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from baseliner.data.checks import Suite
from baseliner.data.suites import total_suite
from baseliner.nlp.embed.cooccurrence import Cooccurrences
from baseliner.nlp.embed.model import Counting
from baseliner.nlp.embed.text import Cutoff, Text
from baseliner.nlp.options import Options
from baseliner.nlp.text.tokens import Tokens
from baseliner.tasks import word_counts
from baseliner.tasks.job import Folders
from baseliner.tasks.shared import shared


class Needs(Counting):
    pairs: bool = Field(default=True, exclude=True)
    """Whether any model of the run reads co-occurrences."""


def text_of(tokens: Path, cutoff: Cutoff) -> Text:
    return Text.of(shared(Tokens.load, tokens), cutoff)


def count(tokens: Path, steps: Options, counting: Needs, out: Path) -> None:
    word_counts.count(tokens, steps, counting, out)
    text = shared(text_of, tokens, counting)
    if counting.pairs:
        Cooccurrences.of(text, counting.window).save(out)


def count_suites(folders: Folders, counting: Any) -> Iterable[Suite]:
    yield from word_counts.count_suites(folders, counting)
    if counting.pairs:
        pairs, lengths = (
            shared(Cooccurrences.load, folders.counts),
            np.diff(shared(text_of, folders.tokens, counting).offsets),
        )
        found = 2 * pairs.flat.sum(dtype=np.float64) - pairs.flat[pairs.word == pairs.context].sum(
            dtype=np.float64
        )
        expected = sum(
            2 * int((lengths - distance).clip(0).sum()) for distance in range(1, counting.window + 1)
        )
        exact = abs(found - expected) <= expected * 2**-23  # a count above 16 million is rounded
        yield total_suite(
            "pairs-add-up",
            "The co-occurrences add up to the windows",
            expected if exact else int(found),
            expected,
        )
