"""Which items train and which are scored."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from baseliner.data.corpus import Corpus, numbers, read_parquet
from baseliner.nlp.errors import InputError
from baseliner.nlp.evaluate.folds import Fold, hold_out, k_fold
from baseliner.nlp.kernel import Array
from baseliner.tasks.job import COPIES
from baseliner.tasks.shared import shared


class Splitting(NamedTuple):
    """A test file, where the corpus has one, overrides the rest; then `shares`; then `folds`."""

    folds: int  # 0 holds nothing out
    insist: bool  # the user chose `folds`, so it is not lowered to suit a tiny corpus
    shares: tuple[float, ...] | None
    seed: int


def read_copies(tokens: Path) -> Array:
    return numbers(read_parquet(tokens / COPIES, ["copy"]), "copy")


def _column(tokens: Path, name: str) -> Array | None:
    present = name in pq.read_schema(tokens / COPIES).names
    return numbers(read_parquet(tokens / COPIES, [name]), name) if present else None


def read_texts(tokens: Path) -> Array:
    """Items x their texts, equal for duplicates. No text may be on both sides of a split."""
    sides = [own for name in ("left", "right") if (own := _column(tokens, name)) is not None]
    return np.column_stack(sides) if sides else shared(read_copies, tokens)[:, None]


def group_column(corpus: Corpus) -> str | None:
    return next((name for name in ("group", "document") if name in corpus.items.column_names), None)


def read_units(corpus: Path, tokens: Path) -> Array:
    """What must stay on one side of any split: the user's groups, documents, or else sets of duplicates."""
    items, copies = shared(Corpus, corpus).items, shared(read_copies, tokens)
    if not (column := group_column(shared(Corpus, corpus))):
        return copies if (units := _column(tokens, "unit")) is None else units
    groups = numbers(items, column)
    return np.where(groups >= 0, groups, groups.max() + 1 + copies)


def make_folds(corpus: Path, tokens: Path, splitting: Splitting) -> Sequence[Fold]:
    items, copies = shared(Corpus, corpus).items, shared(read_texts, tokens)
    test, strata = numbers(items, "test"), numbers(items, "stratum")
    if test.any():
        return [Fold(np.flatnonzero(~test), np.flatnonzero(test))]
    if not splitting.folds:
        return [Fold(np.arange(len(test)), np.arange(0))]
    units, grouped = shared(read_units, corpus, tokens), "group" in items.column_names
    available = int(np.count_nonzero(np.bincount(units)))
    parts = len(splitting.shares) if splitting.shares else splitting.folds
    if parts > available and (splitting.shares or splitting.insist or grouped or available < 2):
        fix = f"Use --folds {available} or fewer." if available > 1 else "There is nothing to hold out."
        raise InputError(
            f"{parts} {'parts' if splitting.shares else 'folds'} need at least as many "
            f"{group_column(shared(Corpus, corpus)) or 'distinct item'}s, "
            f"but there {'are' if available > 1 else 'is'} only {available}. {fix}"
        )
    folds: Sequence[Fold]
    if splitting.shares:
        folds = [hold_out(units, copies, strata, splitting.shares, splitting.seed)]
    else:
        folds = k_fold(units, copies, strata, min(parts, available), splitting.seed)
    if not all(len(fold.train) for fold in folds):
        raise InputError(
            "Nothing is left to train on: every item outside a held-out group is a copy of one in it."
        )
    return folds
