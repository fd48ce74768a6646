"""What a large corpus goes through, at sizes made small."""

from pathlib import Path

import numpy as np
import pytest

import baseliner
from baseliner.data import corpus
from baseliner.data.readers import pieces, tables
from baseliner.data.readers.table import Layout
from baseliner.data.source import Source
from baseliner.nlp import spill
from baseliner.nlp.text import counts
from tests.samples import grow


def test_a_spilled_array_keeps_its_contents(monkeypatch):
    monkeypatch.setattr(spill, "LARGE", 10)
    array = spill.room(5000, np.int32)
    array[:] = np.arange(5000)
    spill.tidy()
    assert not array.flags.owndata and array.tolist() == list(range(5000))


def test_blocks_and_shards_change_no_result(monkeypatch):
    whole = baseliner.run(grow(500), models="nb,svm", folds=3)
    small = {
        "LARGE": 500,
        "BLOCK": 300,
        "SHARD_TOKENS": 200,
        "_WAVE": 3,
        "SHARD_BYTES": 9000,
        "PIECE_BYTES": 4000,
    }
    for module in (spill, counts, corpus, pieces, tables):
        for name in small.keys() & vars(module):
            monkeypatch.setattr(module, name, small[name])
    monkeypatch.setenv("BASELINER_HOME", "other")
    cut = baseliner.run("reviews.csv", models="nb,svm", folds=3)
    assert cut.results == whole.results
    for file in ("models/nb/arrays.npz", "models/svm/arrays.npz"):
        assert Path(cut, file).read_bytes() == Path(whole, file).read_bytes()


ROWS = [f"row {i} café,{'ab'[i % 2]}" for i in range(200)]


@pytest.mark.parametrize(
    "data",
    [
        "\r\n".join(["\ufefftext,label", *ROWS]).encode(),
        "\n".join(ROWS).encode(),
        "\n".join(["A title", "text,label", *ROWS[:90], "", "text,label", *ROWS[90:]]).encode(),
        "\n".join(["text,label", *(f'"{row}\n""{row}""\r",a' for row in ROWS)]).encode(),
        "\n".join(["text,label", *ROWS[:50], '"stray,a', *ROWS[50:150], 'quote",b', *ROWS[150:]]).encode(),
        "\n".join(["text,label", *ROWS]).encode() + b"\ncaf\xe9,a",
        "\n".join(["\ufefftext,label", *("上" + row for row in ROWS)]).encode("utf-16-be"),
        "\n".join(f"__label__a {row}" for row in ROWS).encode(),
    ],
)
def test_a_file_reads_the_same_in_pieces(data, monkeypatch):
    def read():
        table = tables.read_table(Source("in.csv", data), Layout(), {"text", "label"})
        return table.names, [table.text(i).to_pylist() for i in range(2)], list(table.places)

    whole = read()
    for module in (pieces, tables):
        monkeypatch.setattr(module, "PIECE_BYTES", 300)
    assert read() == whole
