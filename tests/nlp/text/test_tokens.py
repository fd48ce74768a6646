import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from baseliner.nlp.errors import InputError
from baseliner.nlp.text import tokens as module
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.tokens import Tokens, tokenize


def words(text, **steps):
    return tokenize([text], TextSteps.parse(steps))[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("किताब अच्छी है", "किताब अच्छी है"),
        ("vitamin C 5 stars :(", "vitamin c 5 stars :("),
        ("Don’t pay 1,000.50!!!", "don't pay 1,000.50 !!!"),
        ("好吃👍🏽👩‍💻🇮🇳", "好 吃 👍🏽 👩‍💻 🇮🇳"),
        ("ดีมาก", "ดี ม า ก"),
        ("see https://a.org/x?y=1. @amy", "see <url> . <user>"),
        ("\x1b[32mgood\x1b[0m\u00a0film\0", "good film"),
        (unicodedata.normalize("NFD", "Café"), "café"),
    ],
)
def test_default_tokens(text, expected):
    assert words(text) == expected.split(" ")


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ({"stop_words": "english"}, "not running 2 cats , sadly :("),
        ({"stop_words": "cats,the"}, "not running 2 , sadly :("),
        ({"drop_punctuation": True}, "not running the 2 cats sadly :("),
        ({"stem": "english", "mask_numbers": True}, "not run the <number> cat , sad :("),
        ({"pretokenized": True, "lowercase": False}, "Not running the 2 cats, sadly :("),
    ],
)
def test_each_step(steps, expected):
    assert words("Not running the 2 cats, sadly :(", **steps) == expected.split()


def test_copies_ignore_case_and_spacing():
    copies = tokenize(["Claim your prize", "other", "claim  your PRIZE"], TextSteps(lowercase=False)).copies()
    assert copies[0] == copies[2] != copies[1]


@given(st.lists(st.text(max_size=30), min_size=1, max_size=8))
def test_a_text_is_split_alike_alone_and_in_any_shard(texts):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "SHARD_BYTES", 16)
        together = tokenize(texts)
    assert [together[row] for row in range(len(texts))] == [tokenize([text])[0] for text in texts]


def test_tokens_survive_parquet(tmp_path):
    tokenize(["a b", "", "b c"]).save(tmp_path)
    loaded = Tokens.load(tmp_path)
    assert [loaded[row] for row in range(len(loaded))] == [["a", "b"], [], ["b", "c"]]


def test_one_string_is_not_taken_for_a_list_of_letters():
    with pytest.raises(InputError, match="wrap it in a list"):
        tokenize("good film")
