"""Every format, and every way of saving it, gives the same corpus."""

import csv
import gzip
import io
import json
import tempfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baseliner.data.corpus import Corpus
from baseliner.data.labelled import Reading, ingest_labelled
from baseliner.data.readers.binary import frame_to_parquet
from baseliner.data.source import Source
from baseliner.nlp.errors import InputError

ROWS = [
    ("good, fun film", "007"),
    ('the café said "no"; we left', "NA"),
    ("NA", "007"),
    ("null", "NA"),
    ("007", "007"),
    ("a dull and long story", "NA"),
]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]


def ingest(*sources, **reading):
    out = Path(tempfile.mkdtemp(dir="."))
    ingest_labelled(sources, [], Reading.parse(reading), out)
    return Corpus(out)


def rows_of(corpus):
    return list(zip(corpus.texts["text"].to_pylist(), corpus.items["label"].to_pylist(), strict=True))


def read(name, content, **reading):
    return rows_of(ingest(Source(name, content.encode() if isinstance(content, str) else content), **reading))


def delimited(rows=ROWS, header=("text", "label"), **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **dialect}).writerows([header, *rows] if header else rows)
    return buffer.getvalue()


def workbook(*rows):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


FORMS = {
    "clean.csv": delimited(),
    "semicolons.csv": delimited(delimiter=";"),
    "hint.csv": "sep=;\n" + delimited(delimiter=";"),
    "bars.txt": delimited(delimiter="|"),
    "tabs.tsv": delimited(delimiter="\t"),
    "unquoted.tsv": "".join(f"{label}\t{text}\n" for text, label in ROWS),
    "all-quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "crlf.csv": delimited(lineterminator="\r\n"),
    "cr.csv": delimited(lineterminator="\r"),
    "bom.csv": delimited().encode("utf-8-sig"),
    "utf16.csv": delimited(delimiter="\t").encode("utf-16"),
    "windows.csv": delimited().encode("cp1252"),
    "CASE.CSV": delimited(header=(" Text", "LABEL ")),
    "empty-rows.csv": delimited().replace("\n", "\n\n,\n"),
    "title.csv": "Reviews, March\nExported by the shop\n\n" + delimited(),
    "header-twice.csv": delimited(ROWS[:3]) + delimited(ROWS[3:]),
    "index.csv": pd.DataFrame(RECORDS).to_csv(),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "list.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "columns.json": pd.DataFrame(RECORDS).to_json(),
    "frame.parquet": frame_to_parquet(pd.DataFrame(RECORDS)),
    "sheet.xlsx": workbook(["Reviews"], [], ["Text", "Label"], *ROWS),
    "fasttext.txt": "".join(f"__label__{label} {text}\n" for text, label in ROWS),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_rows(name):
    assert read(name, FORMS[name]) == ROWS


def test_several_files_and_a_folder_per_class():
    halves = Source("a.csv", delimited(ROWS[:3]).encode()), Source("b.json", json.dumps(RECORDS[3:]).encode())
    assert rows_of(ingest(*halves)) == ROWS
    for number, (text, label) in enumerate(ROWS):
        Path("classes", label).mkdir(parents=True, exist_ok=True)
        Path("classes", label, f"{number}.txt").write_text(text, encoding="utf-8")
    Path("classes/NA/.DS_Store").write_bytes(b"\0\1")
    assert sorted(rows_of(ingest(Source.read(Path("classes"))))) == sorted(ROWS)


@given(
    st.lists(st.text('ab ,;\t"\n', min_size=1).filter(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;"),
)
def test_whatever_the_csv_module_writes_is_read_back(texts, separator):
    rows = [*ROWS, *((text.strip(), "NA") for text in texts)]
    assert read("x.csv", delimited(rows, delimiter=separator)) == rows


def test_lines_of_one_text_are_not_taken_for_rows():
    rows = [("first, with a comma\nsecond", "NA"), ("plain", "007"), ("more", "NA")]
    assert read("x.csv", delimited(rows)) == rows


@pytest.mark.parametrize("separator", ["\t", ","])
def test_stray_quotes_swallow_no_rows(separator):
    rows = [
        ("fine day", "ham"),
        ('"open only', "ham"),
        ("win now", "spam"),
        ('close only"', "ham"),
        ("hi", "spam"),
    ]
    lines = [f"{label}{separator}{text}" for text, label in [("text", "label"), *rows]]
    assert read("x.txt", "\n".join(lines)) == rows


def test_labels_are_mended_and_dropped_rows_stay_on_record():
    rows = [("a", "pos"), ("b", "Pos"), ("c", "pos "), ("", "neg"), ("e", ""), ("f", "neg"), ("g", "neg\0")]
    corpus = ingest(Source("x.csv", delimited(rows).encode()))
    assert rows_of(corpus) == [("a", "pos"), ("b", "pos"), ("c", "pos"), ("f", "neg"), ("g", "neg")]
    assert corpus.items["row"].to_pylist() == [0, 1, 2, 5, 6]
    assert corpus.where([3]) == ["x.csv, line 7"]


def test_another_encoding_can_be_named():
    assert read("x.csv", "text,label\nфильм,да\n".encode("cp1251"), encoding="cp1251") == [("фильм", "да")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.csv", "", "no rows"),
        ("x.csv", "text,label\n", "no rows below its header"),
        ("x.csv", "text,label\nfine,pos\ngood, fun,pos\n", "x.csv, line 3: 3 fields"),
        ("x.csv", "id,label\n1,pos\n2,neg\n", "Name it with --text"),
        ("x.csv", "row_no,label\n1,pos\n2,neg\n", "Name it with --text"),
        ("x.csv", "text,class,category\na,b,c\nd,e,f\n", "any of 'class', 'category'. Name it with --label"),
        ("x.jsonl", '{"text": "a", "label": "b"}\n{"text": \n', "line 2: not valid JSON"),
        (
            "x.jsonl",
            '{"text": "a", "label": ["b", "c"]}\n{"text": "a", "label": "b"}',
            "line 1: 'label' holds a list",
        ),
        ("x.txt", "__label__a __label__b text\n", "line 1: 2 labels"),
        ("x.csv.gz", gzip.compress(delimited().encode())[:-9], "cut-off gzip"),
        ("x.parquet", b"PAR1 and no more", "not a readable Parquet"),
        ("x.xlsx", b"PK\x03\x04", "not a readable .xlsx"),
        ("x.csv", bytes(range(8)) * 200, "--encoding"),
    ],
)
def test_bad_files_are_refused_with_the_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)
