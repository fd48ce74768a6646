import gzip
import io
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import baseliner
from baseliner.data import corpus, limits
from tests.samples import write_csv


def _gzip():
    Path("in.csv.gz").write_bytes(gzip.compress(b"a" * 10**7) * 1000)
    return "in.csv.gz"


def _parquet():
    texts = pa.DictionaryArray.from_arrays(np.zeros(10**6, np.int32), ["a" * 10**4])
    pq.write_table(pa.table({"text": texts}), "in.parquet", store_schema=False)
    return "in.parquet"


def _workbook():
    openpyxl.Workbook().save(empty := io.BytesIO())
    with zipfile.ZipFile(empty, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 2 * 10**7)
    Path("in.xlsx").write_bytes(empty.getvalue())
    return "in.xlsx"


def _sentence():
    Path("in.conll").write_text("a X\n\n" + "a X\nb Y\n" * limits.LONGEST_SENTENCE)
    return "in.conll"


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (_gzip, "unpacks to more than"),
        (_parquet, "unpacks to more than"),
        (_workbook, "unpacks to more than"),
        (_sentence, "in.conll, line 3: a sentence of 200,000 tokens is over the limit"),
        (lambda: write_csv("in.csv", [("a", f"id{i}") for i in range(6000)]), "6,000 classes"),
        (lambda: write_csv("in.csv", [("a", "x"), ("b " * 10**5, "y")]), "line 3: a text of 199,999 bytes"),
    ],
)
def test_input_past_a_limit_is_refused(write, message, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 10**7)
    monkeypatch.setattr(limits, "MOST_EXPANSION", 2)
    monkeypatch.setattr(corpus, "LONGEST_DOCUMENT", 10**5)
    with pytest.raises(baseliner.InputError, match=message):
        baseliner.run(write())


@pytest.mark.parametrize("settings", [{"ngrams": 8}, {"job": "lm", "order": 7}])
def test_an_order_past_the_limit_is_refused(reviews, settings):
    with pytest.raises(baseliner.InputError, match="less than or equal to"):
        baseliner.run(reviews, **settings)
