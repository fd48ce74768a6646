"""Hard constraints on arcs: how far to each side a word of one tag may find a head of another."""

from collections.abc import Sequence

import numpy as np

from baseliner.nlp.errors import InputError, unknown
from baseliner.nlp.kernel import Array
from baseliner.nlp.parse.arcs import LONGEST, places
from baseliner.nlp.parse.hashed import CODE
from baseliner.nlp.parse.model import Treebank

_SIDES = ("left", "right")


def unconstrained(tags: int) -> Array:
    """reach[the dependent's tag, the head's, whether the head is to the right]. Tag 0 is the root."""
    return np.full((tags + 1, tags + 1, 2), LONGEST, np.int16)


def learned(treebank: Treebank, coverage: float) -> Array:
    """Each kind of arc may be half again as long as ever seen.

    The rarest kinds, beyond `coverage`, are barred.
    """
    codes, heads = treebank.text.atoms[:, CODE].astype(np.int64), treebank.heads
    gaps, reach = heads - places(treebank.text.offsets), np.zeros_like(unconstrained(len(treebank.tags)))
    head_codes = np.where(heads > 0, codes[np.maximum(np.arange(len(heads)) + gaps, 0)], 0)
    kinds = np.ravel_multi_index((codes, head_codes, gaps > 0), reach.shape)
    np.maximum.at(reach.ravel(), kinds, np.where(heads > 0, 2 + 3 * np.abs(gaps) // 2, LONGEST))
    counts = np.bincount(kinds, minlength=reach.size)
    rarest = np.argsort(counts, kind="stable")
    reach.ravel()[rarest[np.cumsum(counts[rarest]) <= (1 - coverage) * len(kinds)]] = 0
    return reach


def imposed(reach: Array, rules: Sequence[str], tags: Sequence[str]) -> Array:
    """Rules such as `DET NOUN|PROPN right 6` replace all that was learned about their dependent's tag."""
    names, reach, ruled = ["ROOT", *tags], reach.copy(), set()
    for number, rule in enumerate(rules, 1):
        if not (words := rule.split()) or rule.lstrip().startswith("#"):
            continue
        most = min(int(words.pop()), LONGEST) if len(words) > 2 and words[-1].isdecimal() else LONGEST
        sides = (
            [_SIDES.index(words.pop().lower())] if len(words) > 2 and words[-1].lower() in _SIDES else [0, 1]
        )
        if len(words) != 2:
            raise InputError(
                f"Constraint {number}, {rule!r}: expected DEPENDENT HEAD [left|right] [DISTANCE]."
            )
        dependents, heads = (names if own == "*" else own.split("|") for own in words)
        if strange := [name for name in (*dependents, *heads) if name not in names]:
            raise InputError(f"Constraint {number}: {unknown('tag', strange[0], names)}")
        for code in map(names.index, dependents):
            reach[code] *= code in ruled
            reach[np.ix_([code], list(map(names.index, heads)), sides)] = most
            reach[code, 0] = LONGEST if "ROOT" in heads else reach[code, 0]
            ruled.add(code)
    return reach
