"""The spell job's corpus: running text or word counts to learn from, and misspellings to be scored on."""

import re
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from baseliner.data.plain import Part, Reading, files_of, read_plain, rows_of, write_plain
from baseliner.data.readers.decode import decode, lines_of
from baseliner.data.readers.table import Layout, Table
from baseliner.data.readers.tables import TABLE_SUFFIXES, read_table
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError
from baseliner.nlp.storage import read_json, write_json
from baseliner.nlp.text.strings import as_strings

_TYPED = ("misspelling", "misspelled", "misspelt", "typo", "wrong", "error")
_MEANT = ("correction", "correct", "corrected", "right")
_CONTEXT = ("context", "sentence", "text")
_WORDS, _COUNTS = ("word", "term", "token"), ("count", "frequency", "freq", "n")
_NUMBER = r"\d{1,3}(?:[,\u00a0 ]\d{3})+|\d+(?:\.\d+)?(?:[eE]\+?\d\d?)?"
_WORD_FIRST = re.compile(rf"\s*(?P<word>\S+?)[\s,;]+(?P<count>{_NUMBER})\s*")
_COUNT_FIRST = re.compile(rf"\s*(?P<count>{_NUMBER})[\s,;]+(?P<word>\S+)\s*")
_BINARY = (".parquet", ".xlsx")


def _lines(source: Source, layout: Layout) -> list[tuple[int, str]]:
    if source.suffix in _BINARY:
        return []
    lines = lines_of(decode(source.content(), source.name, layout.encoding)[0])
    return [(place, line.strip()) for place, line in enumerate(lines, 1) if line.strip()]


def _listed_misspellings(source: Source, lines: list[tuple[int, str]]) -> Table | None:
    """`$word` and then its misspellings, as in the Birkbeck corpora; or `wrong->right`, as in codespell."""
    rows, meant = [], ""
    if lines and lines[0][1].startswith("$"):
        for place, line in lines:
            meant = line[1:] if line.startswith("$") else meant
            rows += [] if line.startswith("$") else [(line.replace("_", " "), meant.replace("_", " "), place)]
    elif lines and "->" in lines[0][1]:
        for place, line in lines:
            typed, arrow, corrections = line.partition("->")
            if not arrow:
                raise InputError(f"{source.name}, line {place}: expected misspelling->correction.")
            rows.append((typed, corrections.partition(",")[0], place))
    else:
        return None
    columns = [[row[column] for row in rows] for column in (0, 1)]
    return Table(
        source.name, ["misspelling", "correction"], [*columns], [row[2] for row in rows], notes=["a list"]
    )


def read_misspellings(source: Source, layout: Layout) -> Part:
    """`text` is the misspelling, or the sentence around it; it is empty where either word is missing."""
    table = _listed_misspellings(source, _lines(source, layout)) or read_table(
        source, layout, {*_TYPED, *_MEANT, *_CONTEXT}
    )
    found = [table.matching(_TYPED), table.matching(_MEANT)]
    if not all(found):
        raise InputError(
            f"{source.name} needs the columns 'misspelling' and 'correction', named in a header."
        )
    typed, meant = ([cell.strip() for cell in table.text(own[0]).to_pylist()] for own in found)
    texts = [word * bool(right) for word, right in zip(typed, meant, strict=True)]
    for column in table.matching(_CONTEXT)[:1]:
        for row, sentence in enumerate(table.text(column).to_pylist()):
            if texts[row] and sentence.strip():
                if typed[row] not in sentence:
                    raise InputError(f"{table.where(row)}: the sentence does not hold {typed[row]!r}.")
                texts[row] = sentence
    pairs = {"misspelling": as_strings(typed), "correction": as_strings(meant)}
    return rows_of(source.name, table.unit, table.places, as_strings(texts), **pairs), "; ".join(table.notes)


def attach_errors(source: Source, path: Path) -> None:
    rows = read_misspellings(source, Layout())[0]
    pairs = zip(rows["misspelling"].to_pylist(), rows["correction"].to_pylist(), strict=True)
    write_json(path, [pair for pair in pairs if all(pair)])


def attached_errors(path: Path) -> list[tuple[str, str]]:
    return [(typed, meant) for typed, meant in read_json(path)] if path.exists() else []


def _count(cell: str, where: str) -> float:
    if not re.fullmatch(_NUMBER, cell.strip()):
        raise InputError(f"{where}: {cell[:40]!r} is not a count.")
    return float(re.sub(r"[,\s]", "", cell))


def _word_counts(source: Source, reading: Reading) -> Part | None:
    """A table with columns such as `word` and `count`, or lines of a word and a number in either order."""
    table, lines = None, _lines(source, reading)
    if source.suffix in TABLE_SUFFIXES:
        table = read_table(source, reading, {*_WORDS, *_COUNTS})
        table = table if table.matching(_WORDS) and table.matching(_COUNTS) else None
    for pattern in () if table else (_WORD_FIRST, _COUNT_FIRST):
        head = [pattern.fullmatch(line) for _, line in lines[:1000]]
        if head and sum(map(bool, head[1:] or head)) >= 0.9 * len(head[1:] or head):
            rows = [(place, pattern.fullmatch(line)) for place, line in lines[not head[0] :]]
            if bad := next((place for place, match in rows if not match), None):
                raise InputError(f"{source.name}, line {bad}: expected a word and its count.")
            columns = [[match[name] for _, match in rows if match] for name in ("word", "count")]
            table = Table(source.name, ["word", "count"], [*columns], [place for place, _ in rows])
            break
    if table is None:
        return None
    words, counts = (table.text(table.matching(names)[0]) for names in (_WORDS, _COUNTS))
    numbers = pa.array(
        [_count(cell, table.where(row)) for row, cell in enumerate(counts.to_pylist())], pa.float64()
    )
    return rows_of(source.name, table.unit, table.places, words, count=numbers), "word counts"


def ingest_spelling(sources: Sequence[Source], tests: Sequence[Source], reading: Reading, out: Path) -> None:
    training = [
        (not reading.text and _word_counts(file, reading)) or read_plain(file, reading)
        for file in files_of(sources)
    ]
    if len({"count" in part.column_names for part, _ in training}) > 1:
        raise InputError("Give either running text or word counts, not both.")
    if not tests:
        training[0] = training[0][0], f"{training[0][1]}; with no --test, the misspellings are synthetic"
    write_plain(training, [read_misspellings(file, reading) for file in files_of(tests)], out)
