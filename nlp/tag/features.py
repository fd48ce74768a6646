"""The features of a token in its sentence, as keys. Saved perceptrons hold them: a change is a new format."""

from functools import cache

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.keys import mix
from baseliner.nlp.tag.model import Sentences
from baseliner.nlp.tag.spelling import ATTRIBUTES, CASE, FORM, LENGTH, LOWER, PREFIX, SHAPE, SUFFIX

_PARTS = 3
Template = list[tuple[int, int]]
"""(offset from the token, attribute) for each thing that a feature joins. Extra columns follow ATTRIBUTES."""

_OF_WORDS: list[Template] = [
    [],
    *([(0, attribute)] for attribute in (FORM, LOWER, SHAPE)),
    *([(0, PREFIX + n)] for n in range(4)),
    *([(0, SUFFIX + n)] for n in range(5)),
    *([(offset, LOWER)] for offset in (-2, -1, 1, 2)),
    *([(offset, attribute)] for offset in (-1, 1) for attribute in (SHAPE, SUFFIX + 1, SUFFIX + 2)),
    [(0, CASE), (0, LENGTH)],
    [(-1, CASE), (0, CASE), (1, CASE)],
    [(-1, LOWER), (0, LOWER)],
    [(0, LOWER), (1, LOWER)],
]


def _of_column(column: int) -> list[Template]:
    return [
        *([(start + i, column) for i in range(n)] for n in (1, 2, 3) for start in range(-2, 4 - n)),
        *([(0, LOWER), (offset, column)] for offset in (-1, 0, 1)),
    ]


def as_templates(listed: list[Template]) -> Array:
    """Templates x _PARTS x 2; an attribute of -1 ends one."""
    return np.array([template + [(0, -1)] * (_PARTS - len(template)) for template in listed], np.int64)


@cache
def _usual(extras: int) -> Array:
    return as_templates(
        _OF_WORDS + [template for i in range(extras) for template in _of_column(ATTRIBUTES + i)]
    )


@step
def _attribute(words: Array, spelling: Array, extras: Array, position: int, attribute: int) -> np.uint64:
    if attribute < ATTRIBUTES:
        return spelling[np.uint32(words[np.uint64(position)]), np.uint64(attribute)]
    return extras[attribute - ATTRIBUTES, position]


@kernel
def _features(words: Array, offsets: Array, spelling: Array, extras: Array, templates: Array) -> Array:
    keys = np.empty((offsets[-1] - offsets[0], len(templates)), np.uint64)
    for row in range(len(offsets) - 1):
        start, stop = offsets[row], offsets[row + 1]
        for f in range(len(templates)):
            for t in range(start, stop):
                key = mix(np.uint64(f), np.uint64(1))
                for part in range(_PARTS):
                    at, attribute = t + templates[f, part, 0], templates[f, part, 1]
                    if attribute < 0:
                        break
                    inside = start <= at < stop
                    key = mix(
                        key, _attribute(words, spelling, extras, at, attribute) if inside else ~np.uint64(0)
                    )
                keys[np.uint64(t - offsets[0]), f] = key
    return keys


def feature_keys(sentences: Sentences, offsets: Array) -> Array:
    """Tokens x templates, for the neighbouring sentences between `offsets`."""
    templates = _usual(len(sentences.extras)) if sentences.templates is None else sentences.templates
    return _features(sentences.ids, offsets, sentences.spelling, sentences.extras, templates)
