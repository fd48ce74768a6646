"""Any file or folder as tables."""

import re
from collections.abc import Collection
from functools import partial

from baseliner.data.readers.binary import read_parquet, read_workbook
from baseliner.data.readers.decode import decode, with_line_feeds
from baseliner.data.readers.delimited import read_delimited
from baseliner.data.readers.pieces import PIECE_BYTES, read_in_pieces
from baseliner.data.readers.records import FASTTEXT_LABEL, read_fasttext, read_json
from baseliner.data.readers.table import Layout, Table
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError

_DELIMITED = {".csv", ".tsv", ".tab"}
_JSON = {".json", ".jsonl", ".ndjson"}
TABLE_SUFFIXES = _DELIMITED | _JSON | {".parquet", ".xlsx"}


def read_table(source: Source, layout: Layout, expected: Collection[str]) -> Table:
    """`expected` holds column names, in `plain_name` form, by which a header can be recognised."""
    data, name, suffix = source.content(), source.name, source.suffix
    if data.startswith(b"PAR1") or suffix == ".parquet":
        return read_parquet(name, data)
    if data.startswith(b"PK\x03\x04") or suffix in (".xlsx", ".xls"):
        return read_workbook(name, data, layout, expected)
    read = partial(_read_text, name, suffix, layout, expected)
    return (suffix in _DELIMITED and len(data) > 2 * PIECE_BYTES and read_in_pieces(data, read)) or read(data)


def _read_text(name: str, suffix: str, layout: Layout, expected: Collection[str], data: bytes) -> Table:
    text, encoding = decode(data, name, layout.encoding)
    first_line = text[:65536].lstrip().partition("\n")[0]
    if suffix in _JSON or (suffix not in _DELIMITED and re.match(r'\[?\s*\{\s*"', text[:4096].lstrip())):
        table = read_json(name, with_line_feeds(text))
    elif first_line.startswith("__label__") if suffix in _DELIMITED else FASTTEXT_LABEL.search(text[:65536]):
        table = read_fasttext(name, text)
    else:
        table = read_delimited(name, text, suffix, layout, expected)
    table.notes.insert(0, encoding)
    return table


def _class_folders(folder: Source, classes: dict[str, Source], layout: Layout) -> Table:
    texts, labels, files, encodings = [], [], [], {}
    for label, members in classes.items():
        inside = (members.members or {}).values()
        if label.lower() in ("train", "test") and any(
            m.members or m.suffix in TABLE_SUFFIXES for m in inside
        ):
            raise InputError(f"{members.name} is a split, not a class: give the training folder, and --test.")
        for file in members.files():
            text, encoding = decode(file.content(), file.name, layout.encoding)
            encodings[encoding] = True
            texts.append(with_line_feeds(text))
            labels.append(label)
            files.append(file.name)
    loose = len(folder.members or {}) - len(classes)
    notes = [
        "a folder per class",
        *encodings,
        *[f"{loose:,} files outside the class folders passed over"] * (loose > 0),
    ]
    return Table(folder.name, ["text", "label"], [texts, labels], [0] * len(texts), notes=notes, files=files)


def read_tables(source: Source, layout: Layout, expected: Collection[str]) -> list[Table]:
    """A file, a folder with a folder per class, or a folder of table files."""
    if source.members is None:
        return [read_table(source, layout, expected)]
    if classes := {name: member for name, member in source.members.items() if member.members is not None}:
        return [_class_folders(source, classes, layout)]
    files = [file for file in source.files() if file.suffix in TABLE_SUFFIXES]
    if not files:
        raise InputError(f"{source.name} holds neither a folder for each class nor table files.")
    tables = [read_table(file, layout, expected) for file in files]
    if others := len(source.members) - len(files):
        tables[0].notes.append(f"{others:,} files beside it that are not tables passed over")
    return tables
