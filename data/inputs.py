"""What `predict` is given, read into what a model takes."""

import json
import re
from typing import Any, NamedTuple

import pyarrow as pa

from baseliner.data.columns import LABEL_NAMES, TEXT_NAMES, text_column
from baseliner.data.readers.decode import decode, lines_of
from baseliner.data.readers.table import Layout, plain_name
from baseliner.data.readers.tables import TABLE_SUFFIXES, read_table
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError

_GIVEN_TOKENS = re.compile(r'\s*(\[\s*".*"\s*\]|\[\s*\]|\{\s*".*\})\s*')


class Request(NamedTuple):
    source: Source
    column: str | None
    encoding: str | None
    pretokenized: bool


def texts(request: Request, model: Any) -> Any:
    """A table's column of texts, or else each line."""
    source, column, encoding, _ = request
    if not column and source.suffix not in TABLE_SUFFIXES:
        return lines_of(decode(source.content(), source.name, encoding)[0])
    table = read_table(
        source, Layout(encoding=encoding), {*TEXT_NAMES, *LABEL_NAMES, plain_name(column or "text")}
    )
    return table.text(text_column(table, column))


def sentences(request: Request, model: Any) -> Any:
    """The tokens of a CoNLL file or a table, or else texts, which may give their tokens as JSON."""
    from baseliner.data.readers.conll import TOKEN_NAMES
    from baseliner.data.readers.sentences import CONLL_SUFFIXES, lists_of, read_sentences
    from baseliner.data.tagged import token_column

    source = request.source
    if source.suffix in CONLL_SUFFIXES | {".json", ".jsonl", ".ndjson", ".parquet"}:
        table = read_sentences(source, Layout(encoding=request.encoding))
        if table.lines is not None or table.matching(TOKEN_NAMES):
            columns = {
                name: table.find(name, "the model's features") for name in getattr(model, "features", ())
            }
            columns["tokens"] = token_column(table, request.column)
            return pa.table({name: lists_of(table, column) for name, column in columns.items()})

    def parsed(number: int, line: str) -> Any:
        if not _GIVEN_TOKENS.fullmatch(line):
            return line.split() if request.pretokenized else line
        try:
            given = json.loads(line)
        except ValueError, RecursionError:
            return line
        if isinstance(given, dict) and not isinstance(given.get("tokens"), list):
            raise InputError(f'{source.name}, line {number}: expected a list under "tokens".')
        return given

    lines = texts(request, model)
    return [parsed(*own) for own in enumerate(lines if isinstance(lines, list) else lines.to_pylist(), 1)]


def to_parse(request: Request, model: Any) -> Any:
    """As `sentences`, with the tags of a CoNLL-U file. Of trees in brackets, their words."""
    from baseliner.data.readers.sentences import CONLL_SUFFIXES, read_sentences
    from baseliner.data.treebanks import read_brackets, tags_of

    if request.source.suffix in (".ptb", ".mrg"):
        return read_brackets(request.source, request.encoding)[0]["tokens"].to_pylist()
    found = sentences(request, model)
    if not isinstance(found, pa.Table):
        return found
    if request.source.suffix in CONLL_SUFFIXES:
        tags = tags_of(read_sentences(request.source, Layout(encoding=request.encoding)), None)
        if tags is not None:
            offsets = found["tokens"].combine_chunks().offsets
            found = found.append_column("tags", pa.LargeListArray.from_arrays(offsets, tags))
    return found.to_pylist()


def pairs(request: Request, model: Any) -> Any:
    """A table's two columns of texts, or else lines with a tab in each."""
    from baseliner.data.pairs import PAIR_NAMES, two_texts

    source, column, encoding, _ = request
    if source.suffix not in TABLE_SUFFIXES:
        lines = lines_of(decode(source.content(), source.name, encoding)[0])
        for number, line in enumerate(lines, 1):
            if line.strip() and line.count("\t") != 1:
                raise InputError(
                    f"{source.name}, line {number}: expected two texts with one tab between them."
                )
        return lines
    first, _, second = (column or "").partition(",")
    expected = {*(name for own in PAIR_NAMES for name in own), plain_name(first or "text")}
    table = read_table(source, Layout(encoding=encoding), expected)
    columns = two_texts(table, first, second) or [0, 1] * (len(table.names) == 2)
    if not columns:
        raise InputError(
            f"Cannot tell which two columns of {source.name} to match: give --text FIRST,SECOND."
        )
    return list(zip(*(table.text(own).to_pylist() for own in columns), strict=True))
