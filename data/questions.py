"""The files that embeddings are scored on: analogies, and pairs of words with how alike people find them."""

import re
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.readers.fields import read_fields
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError

_SCORE = re.compile(r"[-+]?\d*[.,]?\d+")
_HEADERS = (["a", "b", "c", "d"], ["word1", "word2", "word3", "word4"], ["word1", "word2", "word3", "target"])


def attach_analogies(source: Source, path: Path) -> None:
    """Lines of `a b c d`, under lines of `: section`. Five fields begin with the section."""
    rows: list[dict[str, Any]] = []
    section = "all"
    for place, fields in read_fields(source):
        if fields[0].startswith(":") and (len(fields) != 4 or fields[0] == ":"):
            section = " ".join(fields).lstrip(": ")
        elif len(fields) not in (4, 5) or not all(fields):
            raise InputError(
                f"{source.name}, line {place}: expected four words, but found {' '.join(fields)[:60]!r}."
            )
        elif rows or [own.lower() for own in fields[-4:]] not in _HEADERS:
            rows.append({"section": fields[0] if len(fields) == 5 else section, "words": fields[-4:]})
    if not rows:
        raise InputError(f"{source.name} holds no analogies: expected four words on each line.")
    pq.write_table(pa.Table.from_pylist(rows), path)


def attach_similarity(source: Source, path: Path) -> None:
    """Two words, and the first number after them. Lines before the first such are a title or a header."""
    rows = []
    for place, fields in read_fields(source):
        if score := next((own for own in fields[2:] if _SCORE.fullmatch(own)), None):
            rows.append({"words": fields[:2], "score": float(score.replace(",", "."))})
        elif rows:
            raise InputError(
                f"{source.name}, line {place}: expected two words and a score, "
                f"but found {' '.join(fields)[:60]!r}."
            )
    if not rows:
        raise InputError(f"{source.name} holds no word pairs: expected two words and a score on each line.")
    pq.write_table(pa.Table.from_pylist(rows), path)
