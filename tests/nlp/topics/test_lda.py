import itertools

import numpy as np
import pytest
from scipy.special import gammaln

from baseliner import TopicModel
from baseliner.nlp.topics.coherence import coherence
from baseliner.nlp.topics.gibbs import Sampler
from tests.samples import themed


@pytest.mark.parametrize("held_out", [1, 7, 500])
def test_one_topic_of_four_even_words_has_perplexity_four(held_out):
    model = TopicModel(topics=1, sweeps=5).fit(["owl cat dog elk"] * 9)
    assert model.perplexity(["owl owl cat elk dog unseen"] * held_out) == pytest.approx(4)


def test_coherence_is_finite_where_a_word_is_absent():
    ids, offsets = np.array([0, 1, 1, 0, 1, 2, 0, 2]), np.array([0, 3, 5, 6, 8])
    expected = np.log(0.5 / (0.75 * 0.5)) / -np.log(0.5)
    assert coherence(np.array([[0, 1], [0, 9], [8, 9]]), ids, offsets) == pytest.approx([expected, -1, -1])


def test_planted_topics_are_recovered_alike_on_any_number_of_threads(monkeypatch):
    found = []
    for threads in "13":
        monkeypatch.setenv("BASELINER_THREADS", threads)
        found.append(TopicModel(topics=4, sweeps=80).fit(themed()))
    assert np.array_equal(found[0].topics_.chances, found[1].topics_.chances)
    themes = [{word[:2] for word in own} for own in found[0].top_words(12)]
    assert sorted(map(tuple, themes)) == [("t0",), ("t1",), ("t2",), ("t3",)]
    (shares,) = found[0].predict(["t2w1 t2w5 t2w7 t2w0"])
    assert shares.sum() == pytest.approx(1) and themes[shares.argmax()] == {"t2"}
    assert found[0].perplexity(themed(seed=1)) < 20


def test_the_sampler_draws_from_the_posterior():
    """Two tokens of one word in one document, with more topics than one set of lanes holds.

    A large β makes the frozen totals immaterial, so the posterior is that of the document's prior alone.
    """
    alpha = np.linspace(0.02, 0.3, 20)
    sampler, seen = Sampler(np.zeros(2, "u4"), np.array([0, 2]), 1, alpha, 1e4, 0), np.zeros((20, 20))
    for _ in range(1500):
        sampler.sweep()
        seen[tuple(sampler.tokens["topic"])] += 1 / 1500
    pairs = itertools.product(range(20), repeat=2)
    exact = np.exp([gammaln(alpha + np.bincount(pair, minlength=20)).sum() for pair in pairs]).reshape(20, 20)
    exact /= exact.sum()
    assert seen.trace() == pytest.approx(exact.trace(), abs=0.04)
    assert seen.sum(axis=0) == pytest.approx(exact.sum(axis=0), abs=0.03)


def test_counts_follow_the_topics_when_several_are_drawn_at_once():
    ids = np.sort(np.random.default_rng(0).integers(24, size=(3001, 20)), axis=1).astype("u4").ravel()
    sampler = Sampler(ids, np.arange(3002) * 20, 24, np.full(20, 0.1), 0.01, 0)
    before = sampler.tokens["topic"].copy()
    sampler.sweep()
    tokens = sampler.tokens
    assert np.mean(tokens["topic"] != before) > 0.8
    for name, counts in (("word", sampler.words), ("document", sampler.documents)):
        expected = np.zeros_like(counts)
        np.add.at(expected, (tokens[name], tokens["topic"]), 1)
        assert np.array_equal(counts, expected)
    assert np.array_equal(sampler.totals, sampler.words.sum(axis=0))
