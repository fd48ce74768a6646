import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

import baseliner
from baseliner.nlp.evaluate.pairs import auc_parts, pair_scores
from baseliner.nlp.match.examples import partners
from baseliner.nlp.match.model import best_threshold
from tests.samples import paraphrases

SCORED = st.lists(st.tuples(st.integers(0, 6), st.booleans()), min_size=1, max_size=30)


@given(SCORED)
def test_threshold_and_auc_equal_brute_force_and_scikit_learn(rows):
    values, same = (np.array(own) for own in zip(*rows, strict=True))
    best = max(np.sum((values > cut) == same) for cut in range(-1, 7))
    assert np.sum((values > best_threshold(values, same)) == same) == best
    if 0 < same.sum() < len(same):
        scores = pair_scores(same, same, auc_parts(values, same), np.zeros(len(same)))
        assert scores.value("auc") == pytest.approx(roc_auc_score(same, values))


@given(st.lists(st.integers(0, 4), min_size=2, max_size=30).map(np.array))
def test_partners_are_other_texts_and_rightly_marked(labels):
    left, right, same = partners(labels, np.random.default_rng(0))
    assert (left != right).all() and np.array_equal(labels[left] == labels[right], same)


def test_tfidf_equals_scikit_learn_and_counts_unseen_words():
    texts, labels = paraphrases()
    matcher, peer = baseliner.Matcher().fit(texts, labels), TfidfVectorizer().fit_transform(texts)
    found = matcher.similarity(zip(texts[::2], texts[1::2], strict=True))
    assert found == pytest.approx(np.ravel(peer[::2].multiply(peer[1::2]).sum(axis=1)), abs=1e-5)
    assert matcher.similarity(["zebra\tzebra", "zebra\tyak", ""]).tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    "options",
    [
        *({"loss": loss} for loss in ("contrastive", "cosine", "softmax", "triplet")),
        {"loss": "triplet", "mining": "random"},
    ],
    ids=str,
)
def test_each_loss_teaches_one_shot_labelling_of_new_classes(options):
    texts, labels = paraphrases(120)

    def accuracy(matcher):
        found = matcher.fit(texts[:800], labels[:800]).label(texts[801::8], texts[800::8], labels[800::8])
        return np.mean(np.array(found) == labels[801::8])

    assert accuracy(baseliner.Matcher("siamese", **options)) >= 0.9


def test_a_siamese_lstm_learns_word_order():
    words = np.random.default_rng(0).integers(8, size=(600, 2))
    same = np.arange(600) % 2 == 0
    pairs = [
        (f"a{a} b{b} x{i}", f"a{a} b{b} y{i}" if same[i] else f"b{b} a{a} y{i}")
        for i, (a, b) in enumerate(words)
    ]
    matcher = baseliner.Matcher("siamese", layer="lstm", dimensions=16).fit(pairs[:500], same[:500])
    assert np.mean(matcher.predict(pairs[500:]) == same[500:]) > 0.9


@pytest.mark.parametrize(
    ("items", "labels"), [([("a", "b")] * 2, ["yes", "no"]), (["a", "b"], ["x", "x"]), (["a"], [0, 1])]
)
def test_bad_labels_are_refused(items, labels):
    with pytest.raises(baseliner.InputError, match="Expected true or false"):
        baseliner.Matcher().fit(items, labels)
