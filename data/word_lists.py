"""The small files that settings can name: stop words and word clusters."""

import re
from pathlib import Path
from typing import Any

from baseliner.data.readers.decode import decode, lines_of
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError
from baseliner.nlp.text.steps import TextSteps


def read_lines(path: str) -> list[str]:
    return lines_of(decode(Source.read(Path(path)).content(), path)[0])


def read_words(path: str) -> list[str]:
    """Words apart by spaces or line ends."""
    return [word for line in read_lines(path) for word in line.split()]


def read_clusters(path: str) -> dict[str, str]:
    """Lines of `word cluster`, or of `bits word count` as Brown clustering writes them."""
    clusters: dict[str, str] = {}
    for number, line in enumerate(read_lines(path), 1):
        fields = line.split() if len(line.split()) > 1 else re.split("[,;]", line.strip())
        fields = line.strip().split("\t") if line.strip().count("\t") == 1 else fields
        if len(fields) == 3 and not fields[0].strip("01") and fields[2].isdecimal():
            clusters.setdefault(fields[1], fields[0])
        elif len(fields) == 2:
            clusters.setdefault(fields[0].removesuffix(",") or ",", fields[1])
        elif line.strip():
            raise InputError(
                f"{path}, line {number}: expected a word and its cluster, but found {line[:60]!r}."
            )
    return clusters


def with_stop_words(values: dict[str, Any], steps: type[TextSteps]) -> dict[str, Any]:
    """Settings in which the words of `stop_words_file` have joined `stop_words`."""
    if "stop_words_file" not in values:
        return values
    rest = {key: value for key, value in values.items() if key != "stop_words_file"}
    listed = steps.parse({key: value for key, value in values.items() if key == "stop_words"}).stop_words
    return {**rest, "stop_words": [*listed, *read_words(values["stop_words_file"])]}


def with_clusters(values: dict[str, Any]) -> dict[str, Any]:
    """Settings in which `clusters_file` has become `clusters`."""
    rest = {key: value for key, value in values.items() if key != "clusters_file"}
    return (
        {**rest, "clusters": read_clusters(values["clusters_file"])} if "clusters_file" in values else values
    )
