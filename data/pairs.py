"""A corpus for matching: pairs of texts marked same or different, or single texts with a class each.

A pair is stored as one text with a tab in the middle, as `predict` reads it.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from baseliner.data import labelled, labelled_suites
from baseliner.data.checks import Suite
from baseliner.data.columns import label_column, reads_like_text
from baseliner.data.corpus import Corpus
from baseliner.data.labels import label_key
from baseliner.data.readers.table import Layout, Table, plain_name
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError
from baseliner.nlp.match.examples import MANY_CLASSES
from baseliner.nlp.options import Several
from baseliner.nlp.text.strings import as_strings

SAME, DIFFERENT = "same", "different"
PAIRED = "paired"
"""The items have a column of this name if they are pairs."""
_STEMS = ("text", "sentence", "question", "title", "s", "q")
PAIR_NAMES = [
    *((f"{stem}{a}", f"{stem}{b}") for stem in _STEMS for a, b in ("12", ("_1", "_2"), ("_a", "_b"))),
    *[("a", "b"), ("left", "right"), ("first", "second"), ("premise", "hypothesis")],
]
_ANSWER_NAMES = ("label", "same", "is_duplicate", "duplicate", "match", "is_match", "is_same", "paraphrase")
_YES = {"1", "true", "yes", "y", "same", "duplicate", "match", "paraphrase", "similar"}
_MISSING = {"nan", "na", "n/a", "#n/a", "null"}
_NO = re.compile(r"0|-1|false|no|n|different|dissimilar|mismatch|distinct|no[nt]?[ _-]?(\w+)")


class Reading(Layout):
    """Which columns to read."""

    text: str | None = None
    other: str | None = None
    """The second text of each pair."""
    label: str | None = None
    group: str | None = None
    same: Several[str] = ()
    """The labels that mark a match; any other marks a difference."""


def _is_no(key: str) -> bool:
    found = _NO.fullmatch(key)
    return bool(found and (found[1] is None or found[1] in _YES))


def two_texts(table: Table, text: str | None, other: str | None, taken: Sequence[int] = ()) -> list[int]:
    """The two columns of a table of pairs. Of a table of single texts, none."""
    if other:
        if not text:
            raise InputError("The setting 'other' names a pair's second column: name the first with --text.")
        return [table.find(text, "--text"), table.find(other, "other")]
    for names in PAIR_NAMES:
        found = [column for name in names for column in table.matching([name])]
        if len(found) == 2 and (not text or table.find(text, "--text") == found[0]):
            return found
    found = [
        column for column in range(len(table.names)) if column not in taken and reads_like_text(table, column)
    ]
    if len(found) > 2 and not text:
        listed = ", ".join(repr(table.names[column][:40]) for column in found[:20])
        raise InputError(
            f"Cannot tell which columns of {table.source} to match: it could be any of {listed}. "
            "Name them with --text and --set other=COLUMN."
        )
    return found if len(found) == 2 and not text else []


def joined(table: Table, columns: Sequence[int]) -> pa.ChunkedArray:
    """Each pair as one text. A pair that lacks a side is empty."""
    import pyarrow.compute as pc

    sides = [pc.replace_substring(table.trimmed(column), "\t", " ") for column in columns]
    whole = pc.and_(*(pc.not_equal(side, "") for side in sides))
    return pc.if_else(whole, pc.binary_join_element_wise(*sides, pa.scalar("\t", pa.large_string())), "")


def sides_of(texts: pa.ChunkedArray, paired: bool) -> pa.LargeStringArray:
    """Every text on its own: the two of a pair are neighbours."""
    import pyarrow.compute as pc

    return as_strings(pc.list_flatten(pc.split_pattern(texts, "\t")) if paired else texts)


def is_paired(corpus: Corpus) -> bool:
    return PAIRED in corpus.items.column_names


def raw_texts(corpus: Corpus) -> pa.LargeStringArray:
    return sides_of(corpus.texts["text"], is_paired(corpus))


def _answers(table: Table, column: int, same: Sequence[str]) -> pa.Array:
    coded = table.text(column).dictionary_encode()
    written = coded.dictionary.to_pylist()
    keys = ["" if key in _MISSING else key for key in map(label_key, written)]
    yes = {label_key(own) for own in same} or _YES
    listed = ", ".join(map(repr, written[:8]))
    if same and not yes & set(keys):
        raise InputError(
            f"No row of {table.source} has the label {same[0]!r}: '{table.names[column]}' holds {listed}."
        )
    for code, key in enumerate(keys):
        if key and not same and key not in yes and not _is_no(key):
            raise InputError(
                f"{table.where(coded.indices.index(code).as_py())}: cannot tell whether "
                f"{written[code][:40]!r} means same or different. The labels are {listed}: "
                "name those that mean same with --set same=LABEL."
            )
    return as_strings([key and (SAME if key in yes else DIFFERENT) for key in keys]).take(coded.indices)


def _columns(
    reading: Reading, shapes: list[bool], table: Table, taken: list[int]
) -> tuple[pa.ChunkedArray, pa.Array]:
    given = [table.find(reading.label, "--label")] if reading.label else []
    texts = two_texts(table, reading.text, reading.other, [*taken, *given])
    shapes.append(bool(texts))
    if len(set(shapes)) > 1:
        raise InputError(
            f"{table.source} has {'pairs' if texts else 'single texts'}, unlike the file before it."
        )
    if not texts:
        return labelled.one_text(reading.text, reading.label, table, taken)
    label = given[0] if given else label_column(table, [*taken, *texts], _ANSWER_NAMES)
    if len({*texts, label}) < 3:
        raise InputError(f"The two texts and the label must be three different columns of {table.source}.")
    first, second, answers = (table.names[column] for column in (*texts, label))
    table.notes.append(f"pairs from '{first}' and '{second}', labels from '{answers}'")
    return joined(table, texts), _answers(table, label, reading.same)


def ingest_pairs(sources: Sequence[Source], tests: Sequence[Source], reading: Reading, out: Path) -> None:
    shapes: list[bool] = []
    names = [
        *_ANSWER_NAMES,
        *(name for own in PAIR_NAMES for name in own),
        plain_name(reading.other or "text"),
    ]
    plain = labelled.Reading(**reading.model_dump(exclude={"other", "same"}))
    rows = labelled.read_rows(sources, tests, plain, partial(_columns, reading, shapes), names)

    def finish(items: dict[str, np.ndarray], classes: list[str]) -> None:
        if shapes[0]:
            items[PAIRED] = np.ones(len(items["row"]), bool)
        elif not reading.group and len(classes) >= MANY_CLASSES:
            items["group"], items["stratum"] = items["stratum"], np.zeros_like(items["stratum"])

    labelled.write_corpus(rows, plain, out, finish)


def corpus_suites(corpus: Corpus) -> Iterator[Suite]:
    yield from labelled_suites.label_suites(corpus, matched=not is_paired(corpus))
