"""What a large corpus goes through, at sizes made small."""

from pathlib import Path

import numpy as np
import pytest

import baseliner
from baseliner.data import corpus
from baseliner.data.readers import pieces, tables
from baseliner.data.readers import prose as plain_text
from baseliner.data.readers.table import Layout
from baseliner.data.source import Source
from baseliner.nlp import spill
from baseliner.nlp.lm import ngrams
from baseliner.nlp.text import counts
from tests.samples import grow, prose


def test_a_spilled_array_keeps_its_contents(monkeypatch):
    monkeypatch.setattr(spill, "LARGE", 10)
    array = spill.room(5000, np.int32)
    array[:] = np.arange(5000)
    spill.tidy()
    assert not array.flags.owndata and array.tolist() == list(range(5000))


@pytest.mark.parametrize(
    "settings",
    [{"models": "nb,svm"}, {"job": "lm", "models": "kneser-ney", "min_count": 2, "lines": "sentences"}],
    ids=["classify", "lm"],
)
def test_blocks_and_shards_change_no_result(settings, monkeypatch):
    Path("prose.txt").write_text("\n".join(f"{own}\n" * (1 + i % 2) for i, own in enumerate(prose(500))))
    file = "prose.txt" if "job" in settings else grow(500)
    whole = baseliner.run(file, folds=3, **settings)
    small = {"LARGE": 500, "BLOCK": 300, "SHARD_TOKENS": 200, "_WAVE": 3, "SHARD_BYTES": 9000}
    small |= {"PIECE_BYTES": 4000, "_RUN": 700}
    for module in (spill, counts, corpus, pieces, tables, ngrams, plain_text):
        for name in small.keys() & vars(module):
            monkeypatch.setattr(module, name, small[name])
    monkeypatch.setenv("BASELINER_HOME", "other")
    cut = baseliner.run(file, folds=3, **settings)
    assert cut.results == whole.results
    for name in cut.results["models"]:
        assert (
            Path(cut, f"models/{name}/arrays.npz").read_bytes()
            == Path(whole, f"models/{name}/arrays.npz").read_bytes()
        )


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
