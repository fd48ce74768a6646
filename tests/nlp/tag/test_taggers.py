from itertools import product

import numpy as np
import pytest

from baseliner import InputError, Tagger
from baseliner.nlp.tag.hmm2 import deleted_interpolation
from baseliner.nlp.tag.learners import LEARNERS
from baseliner.nlp.tag.model import Sample, Sentences
from baseliner.nlp.tag.tagger import Tags, TagSteps
from baseliner.nlp.text.strings import as_lists
from baseliner.nlp.text.treebank import treebank_tokens
from tests.samples import entities, sentences

OWLS = [["the", "owl", "naps"], ["a", "cat", "hunts"]], [["D", "N", "V"]] * 2


def text(tokens):
    return Sentences(TagSteps().words(as_lists(tokens)))


def accuracy(tagger, tokens, tags):
    return np.mean(np.concatenate(tagger.predict(tokens)) == np.concatenate(tags))


@pytest.mark.parametrize("model", ["hmm", "hmm2", "perceptron"])
def test_an_unknown_word_does_not_ruin_later_tags(model):
    assert Tagger(model).fit(*OWLS).predict(["the wombat naps"]) == [["D", "N", "V"]]


def test_the_score_of_an_unknown_word_is_finite():
    assert np.isfinite(Tagger("hmm").fit(*OWLS).model_.decode(text([["the", "wombat", "naps"]]))[1]).all()


def test_emissions_are_smoothed_over_the_vocabulary():
    tagger = Tagger("hmm", epsilon=1).fit([["owl", "owl", "cat", "a", "b", "c"]], [list("NNNXXX")])
    assert tagger.model_.emissions(text([["owl", "a"]])) == pytest.approx(np.array([[3, 1], [1, 2]]) / 8)
    assert tagger.model_.transitions[0] == pytest.approx(np.array([3, 2, 1]) / 6)


def test_most_frequent():
    tagger = Tagger("most-frequent").fit([list("aaabcc")], [list("XXYZZZ")])
    assert tagger.predict(["a b new"]) == [["X", "Z", "Z"]]


def test_deleted_interpolation_favours_the_order_that_predicts():
    trigrams, bigrams = np.array([[0, 1], [2, 2], [0, 1]]), np.array([[0, 0, 9], [0, 0, 9], [9, 9, 0]])
    assert deleted_interpolation(trigrams, np.array([9, 9]), bigrams) == pytest.approx(
        np.array([1, 1, 19]) / 21
    )


def test_the_second_order_beam_finds_the_best_path():
    model, short = (
        Tagger("hmm2").fit(*sentences()).model_,
        [own for own in sentences(20, 1)[0] if len(own) == 3],
    )
    for tokens in short:
        own = text([tokens])
        emissions = np.log(model.estimates(model.links(own)) / model.sizes[:-1:2])[own.ids]

        def score(path, emissions=emissions):
            row = [10, 10, *(2 * tag for tag in path), 10]
            moves = sum(model.moves[model.contexts[row[i], row[i + 1]], row[i + 2]] for i in range(4))
            return moves + emissions[range(3), path].sum()

        assert tuple(model.tag(own)) == max(product(range(5), repeat=3), key=score)
    assert short


@pytest.mark.parametrize(
    ("model", "least"), [("hmm", 0.97), ("hmm2", 0.97), ("perceptron", 0.97), ("hmm-em", 0.6)]
)
def test_it_learns(model, least):
    assert accuracy(Tagger(model).fit(*sentences(400)), *sentences(100, seed=1)) > least


@pytest.mark.parametrize("name", LEARNERS)
def test_a_fold_equals_a_refit_whatever_is_held_out(name):
    tokens, tags = sentences()
    gold = Tags(as_lists([["?"] * len(own) for own in tags[:50]] + tags[50:]))
    sample = Sample.of(text(tokens), np.arange(50, 200), gold.codes, gold.names, 0)
    fold = Tagger(name).adopt(LEARNERS[name]().fit(sample), sample, None)
    assert fold.predict(tokens) == Tagger(name).fit(tokens[50:], tags[50:]).predict(tokens)


@pytest.mark.parametrize("model", LEARNERS)
def test_spans_are_always_well_formed(model):
    random = np.random.default_rng(0)
    noise = [random.permutation(own).tolist() for own in sentences(100, 1)[0]]
    for tags in Tagger(model).fit(*entities()).predict(noise):
        assert all(
            tag[0] != "I" or before[1:] == tag[1:] for before, tag in zip(["O", *tags], tags, strict=False)
        )


def test_bioes_in_gives_bioes_out():
    tags = [["S-X", "B-X", "I-X", "E-X", "O"]]
    assert Tagger().fit([list("abcde")] * 5, tags * 5).predict(["a b c d e"]) == tags


def test_extra_columns_are_features():
    tags = entities()[1]
    given = [{"tokens": ["same"] * len(own), "pos": own} for own in sentences()[1]]
    tagger = Tagger(features=["pos"]).fit(given, tags)
    assert tagger.predict(given) == tags
    with pytest.raises(InputError, match="trained with the feature 'pos'"):
        tagger.predict(["raw text"])


def test_ragged_input_is_refused():
    with pytest.raises(InputError, match="one tag for each token"):
        Tagger().fit([["a", "b"], ["c"]], [["X"], ["Y", "Z"]])


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (
            "I can't pay $3.50, Mr. Lee's well-known fee.",
            "I ca n't pay $ 3.50 , Mr. Lee 's well - known fee .",
        ),
        ("They’ll e-mail a@b.org (see http://x.org/a).", "They ’ll e-mail a@b.org ( see http://x.org/a ) ."),
        ('"Cannot" in the U.S. ... O\'Neil :)', '" Can not " in the U.S. ... O\'Neil :)'),
        ("किताब अच्छी है। 好吃👍🏽", "किताब अच्छी है । 好 吃 👍🏽"),
    ],
)
def test_treebank_tokens(raw, expected):
    assert treebank_tokens(raw) == expected.split()


def test_hyphens_are_split_as_in_the_training_data():
    whole, split = (
        Tagger("hmm").fit([own], [["X"] * len(own)]) for own in (["far-off"], ["far", "-", "off"])
    )
    assert [len(own.records(["well-known"])[0]["tokens"]) for own in (whole, split)] == [1, 3]
