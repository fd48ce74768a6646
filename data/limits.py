"""The largest inputs that are taken. Each is far above real use, and is tested before the work is done."""

from collections.abc import Callable

from baseliner.nlp.errors import InputError
from baseliner.nlp.kernel import Array

LONGEST_DOCUMENT = 100_000_000  # bytes
LONGEST_SENTENCE = 100_000  # tokens, for a tagger
MOST_CLASSES = 5_000
FREE_EXPANSION, MOST_EXPANSION = 256_000_000, 100
"""A compressed file may unpack to the first in bytes, or to the second times its size if that is more."""


def refuse_long(
    lengths: Array, most: int, what: str, unit: str, where: Callable[[int], str], fix: str
) -> None:
    if lengths.max(initial=0) > most:
        row = int((lengths > most).argmax())
        raise InputError(
            f"{where(row)}: a {what} of {lengths[row]:,} {unit} is over the limit of {most:,}. {fix}"
        )


def refuse_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > (most := max(FREE_EXPANSION, MOST_EXPANSION * packed)):
        raise InputError(
            f"{name} unpacks to more than {most / 1e6:,.0f} MB, the limit for a compressed file of its "
            "size. If that is intended, give the data uncompressed, such as in a CSV file."
        )
