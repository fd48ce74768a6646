from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import baseliner
from baseliner import InputError, LanguageModel
from tests.samples import prose

ARPA = """made by hand

\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-1\t<unk>
-99\t<s>\t-0.5
-0.5 </s>
-0.25\tOwl\t-0.125

\\2-grams:
-0.75\tOwl </s>
-0.1\t<s> Owl

\\end\\
"""


def test_an_arpa_file_is_read_as_it_says():
    Path("m.arpa").write_bytes(ARPA.replace("\n", "\r\n").encode("utf-8-sig"))
    scores = baseliner.load("m.arpa").log2prob(["Owl", "owl Owl", "Owl Owl"]) / np.log2(10)
    assert scores == pytest.approx([-0.85, -0.5 - 1 - 0.25 - 0.75, -0.1 - 0.375 - 0.75])


@pytest.mark.parametrize(
    ("name", "order"), [("kneser-ney", 5), ("katz", 3), ("add-k", 2), ("interpolated", 1)]
)
def test_arpa_round_trip(name, order):
    model = LanguageModel(name, order=order).fit(prose())
    model.save_arpa("m.arpa.gz")
    assert baseliner.load("m.arpa.gz").log2prob(prose(50, 1)) == pytest.approx(
        model.log2prob(prose(50, 1)), abs=1e-4
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\", "", "not a whole ARPA file"),
        ("2=2", "2=3", "announces 3 2-grams, but holds 2"),
        ("-0.75", "high", "line 14: a logarithm is not a number"),
        ("-0.75", "0.75", "line 14: the logarithm of a probability"),
        ("Owl </s>", "Owl", "line 14: expected a number, 2 words"),
        ("Owl </s>", "Cat </s>", "line 14: a word is missing"),
        ("Owl </s>", "<s> Owl", "line 15: this n-gram is listed twice"),
    ],
)
def test_a_bad_arpa_file_is_refused_with_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        LanguageModel.from_arpa(ARPA.replace(old, new))


def test_pretokenized_text_is_taken_as_it_is_and_not_padded_twice():
    model = LanguageModel("add-k", order=1, k=0, pretokenized=True).fit(["<s> Owl, <unk> </s>"])
    assert model.distribution() == pytest.approx({"Owl,": 1 / 3, "<unk>": 1 / 3, "</s>": 1 / 3})


def test_a_half_typed_word_is_a_prefix():
    model = LanguageModel().fit(["I like deep learning", "I like dogs", "I like deep water", "dense fog"])
    assert list(model.complete("I like de")) == list(model.complete("I like", "De")) == ["deep", "dense"]
    assert next(iter(model.complete("I like"))) == "deep" and model.complete("I", "z") == {}


def test_generation_is_seeded_and_follows_the_model():
    model = LanguageModel("add-k", k=0).fit(["x a"] * 3 + ["x b"])
    assert (
        model.generate(count=20, seed=1)
        == model.generate(count=20, seed=1)
        != model.generate(count=20, seed=2)
    )
    for options, share in (
        ({}, 0.75),
        ({"temperature": 0.5}, 0.9),
        ({"top_k": 1}, 1),
        ({"temperature": 0}, 1),
    ):
        drawn = Counter(model.generate("X", 500, **options))
        assert set(drawn) <= {"X a", "X b"} and drawn["X a"] / 500 == pytest.approx(share, abs=0.05)
    assert model.generate(max_words=1) == ["x"]
