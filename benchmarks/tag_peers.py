"""CRFsuite and NLTK's TnT, each as a function that trains and returns a function that tags."""

import tempfile
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from typing import Any

from benchmarks.corpora import Tagged


@lru_cache(None)
def _shape(word: str) -> str:
    signs = ("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word)
    return "".join(sign for sign, _ in groupby(signs))


def features(words: list[str], pos: list[str] | None = None) -> list[list[str]]:
    """The word, its affixes and shape, a window of two each side and bigrams; with `pos`, its n-grams too."""
    low = ["<", "<", *(word.lower() for word in words), ">", ">"]
    shape, p = ["<", "<", *map(_shape, words), ">", ">"], ["<", "<", *(pos or ()), ">", ">"]
    rows = []
    for i, word in enumerate(words, 2):
        own, before, after = low[i], low[i - 1], low[i + 1]
        row = ["bias", "w=" + word, "l=" + own, "s=" + shape[i], "s-=" + shape[i - 1], "s+=" + shape[i + 1]]
        row += ["p1=" + own[:1], "p2=" + own[:2], "p3=" + own[:3], "p4=" + own[:4]]
        row += ["x1=" + own[-1:], "x2=" + own[-2:], "x3=" + own[-3:], "x4=" + own[-4:]]
        row += ["l--=" + low[i - 2], "l-=" + before, "l+=" + after, "l++=" + low[i + 2]]
        row += ["x-=" + before[-3:], "x+=" + after[-3:], f"b-={before}|{own}", f"b+={own}|{after}"]
        if pos:
            row += [f"t{n}{j}={'|'.join(p[i + j : i + j + n])}" for n in (1, 2, 3) for j in range(-2, 4 - n)]
        rows.append(row)
    return rows


def crfsuite(train: Tagged, algorithm: str) -> Callable[[Tagged], Any]:
    import pycrfsuite

    settings = {"ap": {"max_iterations": 10}, "lbfgs": {"c1": 0.05, "c2": 0.05, "max_iterations": 100}}
    trainer = pycrfsuite.Trainer(
        algorithm, {**settings[algorithm], "feature.possible_transitions": True}, False
    )
    for words, tags, *pos in zip(*train, strict=True):
        trainer.append(features(words, *pos), tags)
    tagger = pycrfsuite.Tagger()
    with tempfile.NamedTemporaryFile() as file:
        trainer.train(file.name)
        tagger.open(file.name)
    return lambda test: [tagger.tag(features(words, *pos)) for words, _, *pos in zip(*test, strict=True)]


def tnt(train: Tagged) -> Callable[[Tagged], Any]:
    from nltk.tag.tnt import TnT

    tagger = TnT(C=True)
    tagger.train([list(zip(words, tags, strict=True)) for words, tags in zip(*train[:2], strict=True)])
    return lambda test: [[tag for _, tag in tagger.tag(words)] for words in test[0]]
