"""The small files that settings can name: stop words and word clusters."""

import re
from pathlib import Path

from baseliner.data.readers.decode import decode, lines_of
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError


def _lines(path: str) -> list[str]:
    return lines_of(decode(Source.read(Path(path)).content(), path)[0])


def read_words(path: str) -> list[str]:
    """Words apart by spaces or line ends."""
    return [word for line in _lines(path) for word in line.split()]


def read_clusters(path: str) -> dict[str, str]:
    """Lines of `word cluster`, or of `bits word count` as Brown clustering writes them."""
    clusters: dict[str, str] = {}
    for number, line in enumerate(_lines(path), 1):
        fields = line.split() if len(line.split()) > 1 else re.split("[,;]", line.strip())
        if len(fields) == 3 and not fields[0].strip("01") and fields[2].isdecimal():
            clusters.setdefault(fields[1], fields[0])
        elif len(fields) == 2:
            clusters.setdefault(fields[0].removesuffix(",") or ",", fields[1])
        elif line.strip():
            raise InputError(
                f"{path}, line {number}: expected a word and its cluster, but found {line[:60]!r}."
            )
    return clusters
