"""The files that embeddings are scored on: analogies, and pairs of words with how alike people find them."""

import re
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from baseliner.data.readers.fields import read_fields
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError

_SCORE = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d\d?)?")
_NO_SCORE = re.compile(r"nan|-?inf(inity)?|n/?a|null|#.*", re.IGNORECASE)
_HEADERS = (["a", "b", "c", "d"], ["word1", "word2", "word3", "word4"], ["word1", "word2", "word3", "target"])


def attach_analogies(source: Source, path: Path) -> None:
    """Lines of `a b c d`, under lines of `: section`. Five fields begin with the section."""
    rows: list[dict[str, Any]] = []
    section, width = "all", 0
    for place, fields in read_fields(source):
        if fields[0].startswith(":") and (len(fields) != 4 or fields[0] == ":"):
            section = " ".join(fields).lstrip(": ")
        elif len(fields) not in (4, 5) or not all(fields):
            raise InputError(
                f"{source.name}, line {place}: expected four words, but found {' '.join(fields)[:60]!r}."
            )
        elif rows and len(fields) != width:
            raise InputError(
                f"{source.name}, line {place}: {len(fields)} fields, where the lines above have {width}."
            )
        elif rows or [own.lower() for own in fields[-4:]] not in _HEADERS:
            width = len(fields)
            rows.append({"section": fields[0] if len(fields) == 5 else section, "words": fields[-4:]})
    if not rows:
        raise InputError(f"{source.name} holds no analogies: expected four words on each line.")
    pq.write_table(pa.Table.from_pylist(rows), path)


def attach_similarity(source: Source, path: Path) -> None:
    """Two words, and the first number after them. Lines before the first such are a title or a header."""
    rows, below_header = [], False
    for place, fields in read_fields(source):
        score = next((own for own in fields[2:] if _SCORE.fullmatch(own)), None)
        if score and all(fields[:2]):
            rows.append({"words": fields[:2], "score": float(score.replace(",", "."))})
        elif rows or below_header or _NO_SCORE.fullmatch(fields[-1]):
            raise InputError(
                f"{source.name}, line {place}: expected two words and a score, "
                f"but found {' '.join(fields)[:60]!r}."
            )
        else:
            below_header = len(fields) > 2 and all(own.lower().startswith("word") for own in fields[:2])
    if not rows:
        raise InputError(f"{source.name} holds no word pairs: expected two words and a score on each line.")
    pq.write_table(pa.Table.from_pylist(rows), path)
