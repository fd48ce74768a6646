"""A bilingual dictionary. An item is a source word with all its translations, so none straddles two folds."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from baseliner.data.checks import Check, Suite, within
from baseliner.data.corpus import Corpus, numbers
from baseliner.data.plain import Part, files_of, rows_of, write_plain
from baseliner.data.readers.fields import read_fields
from baseliner.data.readers.table import Layout, plain_name
from baseliner.data.source import Source
from baseliner.data.suites import size_suites
from baseliner.data.vector_files import attached_vectors
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.errors import InputError
from baseliner.nlp.text.strings import as_lists, as_strings

SIDES = ("source", "target")
_LANGUAGE = re.compile(
    "english|french|german|spanish|italian|eng?|fra?|fre|deu?|ger|es|spa|ita?|pt|por|nld?|rus?|zho?",
    re.IGNORECASE,
)
_HEADERS = ({"source", "target"}, {"word", "translation"}, {"src", "tgt"}, {"src", "trg"})


def _first_pair(rows: list[tuple[int, list[str]]], usual: int, header: bool | None) -> int:
    """Below any title of one word, or below any title and a header such as `English French`."""
    top = next((i for i, (_, fields) in enumerate(rows) if len(fields) == usual), 0)
    if header is None and rows:
        header = all(map(_LANGUAGE.fullmatch, rows[top][1])) and len(set(rows[top][1])) > 1
    return top + 1 if header else next((i for i, (_, fields) in enumerate(rows) if len(fields) > 1), 0)


def word_pairs(source: Source, layout: Layout) -> list[tuple[Any, ...]]:
    rows = read_fields(source, layout)
    names = [[plain_name(field) for field in fields] for _, fields in rows[:30]]
    header = next((i for i, own in enumerate(names) if any(known <= set(own) for known in _HEADERS)), None)
    columns = [0, 1]
    if header is not None and layout.header is not False:
        columns = [
            next(i for i, name in enumerate(names[header]) if name in own)
            for own in (("source", "word", "src"), ("target", "translation", "tgt", "trg"))
        ]
        rows = [row for row in rows[header + 1 :] if row[1] != rows[header][1]]
    else:
        widths = [len(fields) for _, fields in rows[:200]]
        usual = max(reversed(widths), key=widths.count, default=2)
        rows = rows[_first_pair(rows, usual, layout.header) :]
        for place, fields in rows:
            if len(fields) > usual or usual < 2:
                raise InputError(
                    f"{source.name}, line {place}: expected a word and its translation, but found "
                    f"{' '.join(fields)[:60]!r}. Put a tab between the two."
                )
    return [
        (place, *((fields + [""] * max(columns))[column] for column in columns)) for place, fields in rows
    ]


def _read(source: Source, layout: Layout, vectors: Sequence[Vectors]) -> Part:
    """The text of a word that cannot be used is empty."""
    pairs = word_pairs(source, layout)
    sources, targets = (
        own.rows(as_strings([pair[i + 1] for pair in pairs])).tolist() for i, own in enumerate(vectors)
    )
    entries: dict[int | str, tuple[int, str, dict[int, None]]] = {}
    for (place, word, _), row, translation in zip(pairs, sources, targets, strict=True):
        found = entries.setdefault(row if row >= 0 else word, (place, word, {}))[2]
        if row >= 0 and translation >= 0:
            found[translation] = None
    places, words, translations = zip(*entries.values(), strict=True) if entries else ((), (), ())
    if not any(translations):
        raise InputError(
            f"No pair in {source.name} has a vector for both of its words. "
            "Are source and target the right way round?"
        )
    texts = as_strings([word * bool(own) for word, own in zip(words, translations, strict=True)])
    golds = as_lists([[vectors[1].words[row].as_py() for row in own] for own in translations])
    return rows_of(source.name, "line", places, texts, translations=golds), f"{len(pairs):,} pairs"


def ingest_dictionary(sources: Sequence[Source], tests: Sequence[Source], layout: Layout, out: Path) -> None:
    vectors = [own for side in SIDES if (own := attached_vectors(out / side))]
    training, testing = ([_read(file, layout, vectors) for file in files_of(own)] for own in (sources, tests))
    write_plain(training, testing, out)


def corpus_suites(corpus: Corpus) -> Iterator[Suite]:
    problem = "Words dropped because they, or all their translations, have no vector: {}."
    covered = Check(
        "covered", "Every word and a translation of it have vectors", problem, *within("length", 1)
    )
    yield Suite({"length": numbers(corpus.origin, "length")}, [covered], corpus.where_read)
    yield from size_suites(corpus, ["row", "test", "stratum", "translations"])
