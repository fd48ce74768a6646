import gzip
from pathlib import Path

import numpy as np
import pytest

import baseliner
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.text.strings import as_strings

WORDS = ["the", "Zürich", "好", "3.5", ",", "null"]
MATRIX = np.random.default_rng(0).normal(size=(6, 5)).astype("f4")
TEXT = "2 3\nking 0.5 -1 2e-1\nqueen 1 0 .25\n"


@pytest.fixture
def keyed_vectors():
    return pytest.importorskip("gensim.models", reason="gensim is installed by .ci/gensim").KeyedVectors


def embedding(words=WORDS):
    return baseliner.Embedding.of(Vectors(as_strings(words), MATRIX[: len(words)]))


@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.bin.gz", "glove.txt"])
def test_gensim_reads_ours_and_we_read_gensims(name, keyed_vectors):
    binary, bare = ".bin" in name, "glove" in name
    embedding().save_vectors(name, "glove" if bare else None)
    theirs = keyed_vectors.load_word2vec_format(name, binary=binary, no_header=bare)
    theirs.save_word2vec_format(f"their-{name}", binary=binary, write_header=not bare)
    for ours in map(baseliner.load, (name, f"their-{name}")):
        assert theirs.index_to_key == ours.words == WORDS
        assert np.array_equal(theirs.vectors, MATRIX) and np.array_equal(ours.predict(WORDS), MATRIX)


def test_a_word_with_a_space_is_refused_by_name():
    with pytest.raises(baseliner.InputError, match="'ice cream' cannot be written"):
        embedding(["ice cream", "tea"]).save_vectors("v.vec")
    assert not list(Path().glob("*v*"))


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", " \r\n").encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        gzip.compress(TEXT[4:].replace(" ", "\t").encode()),
        ("\n" + TEXT.replace("\n", "\n\n")).strip(" ").encode(),
    ],
)
def test_other_ways_to_save_a_file(content):
    Path("v.txt").write_bytes(content)
    assert (
        baseliner.load("v.txt").predict(["King", "queen"]).tolist()
        == np.float32([[0.5, -1, 0.2], [1, 0, 0.25]]).tolist()
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace(" .25", "").encode(), "line 3: expected a word and 3 numbers"),
        (TEXT.replace(".25", ".25 0.5").encode(), "line 3: expected a word and 3 numbers"),
        (TEXT.replace("1 0 ", "1.5 0 7 ").encode(), "line 3: expected a word and 3 numbers"),
        (TEXT.replace(".25", "x").encode(), "line 3"),
        (TEXT.replace(".25", "nan").encode(), "'queen' is not all finite"),
        (TEXT.replace("2 3", "9 3").encode(), "promises 9 vectors"),
        (b"99999999999 5\nking " + MATRIX[0].tobytes(), "cut off"),
    ],
)
def test_a_bad_file_is_refused(content, message):
    Path("v.txt").write_bytes(content)
    with pytest.raises(baseliner.InputError, match=message):
        baseliner.load("v.txt")


def test_neighbours_and_analogies_equal_gensims(keyed_vectors):
    theirs = keyed_vectors(5)
    theirs.add_vectors(WORDS, MATRIX)
    assert embedding().similar("the") == pytest.approx(dict(theirs.most_similar("the")), abs=1e-5)
    expected = theirs.most_similar(positive=["好", ","], negative=["the"], topn=3)
    assert embedding().analogy("the", "好", ",") == pytest.approx(dict(expected), abs=1e-5)
