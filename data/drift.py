"""The checks of today's data against the champion's. One that fails stops promotion."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
from pydantic import Field

from baseliner.data.checks import Check, Suite, within
from baseliner.data.corpus import Corpus
from baseliner.data.ledger import Census, Ledger
from baseliner.nlp.options import Options

_ENOUGH_TOKENS = 200


class Tolerance(Options):
    """Each is a share; 1 turns its check off."""

    max_lost: float = Field(default=0.05, ge=0, le=1)
    max_relabelled: float = Field(default=0.05, ge=0, le=1)
    max_mix_shift: float = Field(default=0.2, ge=0, le=1)
    max_drift: float = Field(default=0.3, ge=0, le=1)
    max_collapse: float = Field(default=0.1, ge=0, le=1)


def bounded(
    tolerance: Tolerance, setting: str, title: str, problem: str, value: float, rows: list[str] | None = None
) -> Suite:
    """One figure against one of the tolerances. `rows` are examples of the trouble."""
    most, name = getattr(tolerance, setting), setting.removeprefix("max_").replace("_", "-")
    check = Check(name, title, f"{problem} The limit is {most:.0%} ({setting}).", *within("share", most=most))
    return Suite({"share": [value]}, [check], lambda _: rows or [])


def _mix_shift(before: Mapping[str, int], after: Mapping[str, int]) -> float:
    """The share of items that would need another label to bring the old mix back."""
    old, new = sum(before.values()), sum(after.values())
    return sum(abs(before.get(own, 0) / old - after.get(own, 0) / new) for own in {**before, **after}) / 2


def drift_suites(
    corpus: Corpus,
    today: Census,
    then: Ledger,
    labels: tuple[Mapping[str, int] | None, Mapping[str, int] | None],
    tolerance: Tolerance,
) -> Iterator[Suite]:
    """`labels` has the count of each label then and today."""
    check, items = partial(bounded, tolerance), today.items[today.training]
    gone = int(np.sum(~np.isin(then.items, items)))
    lost = max(gone, len(then.items) - len(items))  # copies can vanish while their first stays
    yield check(
        "max_lost",
        "The champion's rows are still there",
        f"Rows were lost: {lost:,} of the champion's {len(then.items):,} are gone, "
        f"and {len(items):,} were read.",
        lost / len(then.items),
    )
    known = today.training & np.isin(today.items, then.items)
    changed = np.flatnonzero(known & ~np.isin(today.answered, then.answered))
    yield check(
        "max_relabelled",
        "Known rows keep their labels",
        f"Labels changed on {len(changed):,} of the {known.sum():,} rows that the champion was trained on.",
        len(changed) / max(int(known.sum()), 1),
        corpus.where(changed[:5]),
    )
    if labels[0] and labels[1]:
        shift = _mix_shift(labels[0], labels[1])
        yield check(
            "max_mix_shift", "The label mix is steady", f"The label mix shifted by {shift:.0%}.", shift
        )
    counts = today.word_counts(today.training & ~known)
    if counts.sum() >= _ENOUGH_TOKENS:
        unseen = counts[~np.isin(today.words, then.words)].sum() / counts.sum()
        yield check(
            "max_drift",
            "New rows use familiar words",
            f"The vocabulary drifted: {unseen:.0%} of the words in new rows are unseen, "
            f"where about {float(then.novelty):.0%} were to be expected.",
            unseen - float(then.novelty),
        )
