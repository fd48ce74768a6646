"""The features and weights of every parser: templates over a row of values, hashed into one table.

Saved parsers hold such a table, so a change to the hash or to any template is a new format.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from baseliner.nlp.kernel import Array, kernel, step
from baseliner.nlp.keys import mix

WORD, TAG, FINE, ENDING, CODE = range(5)
"""The columns of a word's atoms. CODE numbers the coarse tags; the others are keys."""
PARTS = 5
_SMALLEST = 0.15  # an averaged weight below this is dropped


class Text(NamedTuple):
    atoms: Array  # uint64, a row for each word
    offsets: Array


class Templates(NamedTuple):
    places: Array  # of the values that each joins. Value 0 must be 1.
    factors: Array


@kernel
def _factors(count: int, salt: int) -> Array:
    factors = np.empty(count, np.uint64)
    for i in range(count):
        factors[i] = mix(np.uint64(i + 1), np.uint64(salt)) | np.uint64(1)
    return factors


def templates(listed: str, names: Sequence[str]) -> Templates:
    """From a list such as `s0w s0t, b0t`. `names` are those of the values from 1 on."""
    joined = [[names.index(name) + 1 for name in own.split()] for own in listed.split(",")]
    places = np.array([own + [0] * (PARTS - len(own)) for own in joined], np.uint8)
    return Templates(places, _factors(places.size, len(names)).reshape(places.shape))


@step
def hash_values(rows: Array, values: Array, templates: Templates, shift: np.uint64) -> None:
    """The row of the table for each template."""
    places, factors = templates
    for f in range(len(places)):
        key = values[places[f, 0]] * factors[f, 0] + values[places[f, 1]] * factors[f, 1]
        key += values[places[f, 2]] * factors[f, 2] + values[places[f, 3]] * factors[f, 3]
        rows[f] = (key + values[places[f, 4]] * factors[f, 4]) >> shift


@kernel
def hide(shown: Templates, templates: Templates, dropout: int, clock: int) -> Templates:
    """The templates that one training sentence may use. `shown` is room for them."""
    kept = 0
    for f in range(len(templates.places)):
        if np.int64(mix(np.uint64(clock), np.uint64(f)) & np.uint64(255)) >= dropout:
            for part in range(PARTS):
                shown.places[kept, part], shown.factors[kept, part] = (
                    templates.places[f, part],
                    templates.factors[f, part],
                )
            kept += 1
    return Templates(shown.places[:kept], shown.factors[:kept])


@kernel
def framed(text: Text, start: int, stop: int) -> Array:
    """A sentence's atoms, between two rows of zeros that stand for no word."""
    atoms = np.zeros((stop - start + 2, CODE + 1), np.uint64)
    for word in range(stop - start):
        for column in range(CODE + 1):
            atoms[word + 1, column] = text.atoms[start + word, column]
    return atoms


@step
def distance_class(distance: int) -> int:
    return (
        distance if distance < 6 else 6 if distance < 9 else 7 if distance < 14 else 8 if distance < 25 else 9
    )


class Table(NamedTuple):
    weights: Array  # float32, a power of two of rows
    shift: np.uint64

    @classmethod
    def empty(cls, bits: int, columns: int) -> Table:
        return cls(np.zeros((1 << bits, columns), np.float32), np.uint64(64 - bits))

    @classmethod
    def unpacked(cls, arrays: dict[str, Array], columns: int) -> Table:
        if not 8 <= (bits := int(arrays["bits"])) <= 26:
            raise ValueError("its table has an impossible size")
        table = cls.empty(bits, columns)
        table.weights.ravel()[np.unpackbits(arrays["filled"]).view(bool)] = arrays["values"]
        return table

    def packed(self) -> dict[str, Array]:
        filled = self.weights.ravel() != 0
        values = self.weights.ravel()[filled].astype(np.float16)
        return {"bits": np.array(64 - int(self.shift)), "filled": np.packbits(filled), "values": values}

    def average(self, lagged: Array, clock: int) -> Table:
        """End training. The weights are rounded as saving rounds them."""
        weights = self.weights
        weights -= lagged / np.float32(clock)
        weights[:] = np.where(np.abs(weights) < _SMALLEST, 0, weights.clip(-6e4, 6e4)).astype(np.float16)
        return self
