"""A corpus of whole documents without labels: rows of a table, or lines, paragraphs or files of plain
text."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from baseliner.data.plain import Part, PlainLayout, files_of, rows_of, table_of_texts, write_plain
from baseliner.data.readers.decode import decode, with_line_feeds
from baseliner.data.readers.prose import kind_of_lines, split_prose
from baseliner.data.source import Source
from baseliner.nlp.text.strings import as_strings

MANY_FILES = 10


class Reading(PlainLayout):
    documents: Literal["lines", "paragraphs", "files"] | None = None
    """What a document of plain text is; inferred unless given."""


def _read(source: Source, reading: Reading, many: bool, test: bool) -> Part:
    import pyarrow.compute as pc

    if found := table_of_texts(source, reading, test):
        table, column, groups = found
        more = {"group": table.text(groups[0])} if groups else {}
        texts = pc.utf8_trim_whitespace(table.text(column))
        notes = "; ".join([*table.notes, f"text from '{table.names[column]}'"])
        return rows_of(source.name, table.unit, table.places, texts, **more), notes
    text, encoding = decode(source.content(), source.name, reading.encoding)
    text = with_line_feeds(text)
    wrapped = kind_of_lines(text) == "wrapped" and re.search(r"\S\s*\n[^\S\n]*\n\s*\S", text)
    kind = reading.documents or ("files" if many else "paragraphs" if wrapped else "lines")
    if kind == "lines":
        texts, places = split_prose(text, "sentences")
    elif kind == "files":
        texts, places = as_strings([text.strip()]), [0]  # type: ignore[assignment]
    else:
        lines, numbers = split_prose(text, "sentences")
        firsts = [i for i in range(len(numbers)) if not i or numbers[i] > numbers[i - 1] + 1]
        listed = lines.to_pylist()
        texts = as_strings([" ".join(listed[a:b]) for a, b in zip(firsts, [*firsts[1:], None], strict=False)])
        places = numbers[firsts]
    return rows_of(source.name, "line", places, texts), f"{encoding}; a document a {kind.removesuffix('s')}"


def ingest_documents(sources: Sequence[Source], tests: Sequence[Source], reading: Reading, out: Path) -> None:
    training, testing = list(files_of(sources)), list(files_of(tests))
    sides = (
        [_read(file, reading, len(files) >= MANY_FILES, test) for file in files]
        for files, test in ((training, False), (testing, True))
    )
    write_plain(next(sides), next(sides), out)
