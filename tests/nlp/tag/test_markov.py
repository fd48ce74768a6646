import doctest
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baseliner import HMM, InputError
from tests.samples import ROOT


def random_model(states, size, seed):
    random = np.random.default_rng(seed)
    return HMM.from_counts(
        *(random.random(shape) ** 3 for shape in (states, (states, states), (states, size)))
    )


def all_paths(model, symbols):
    """(every path, its probability together with the symbols)"""
    paths = np.array(list(product(range(len(model.start)), repeat=len(symbols))))
    moves = model.transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    return paths, model.start[paths[:, 0]] * moves * model.emissions[paths, symbols].prod(axis=1)


def test_worked_example():
    model = HMM([0.6, 0.4], [[0.7, 0.3], [0.4, 0.6]], [[0.5, 0.4, 0.1], [0.1, 0.3, 0.6]])
    path, score = model.viterbi([0, 1, 2])
    assert (path.tolist(), np.exp(score)) == ([0, 0, 1], pytest.approx(0.01512))
    assert np.exp(model.log_likelihood([0, 1, 2])) == pytest.approx(0.03628)
    assert model.posteriors([0, 1, 2])[:, 0] == pytest.approx([0.876516, 0.622933, 0.212128], abs=1e-6)


def test_the_examples_in_the_docs():
    failed, attempted = doctest.testfile(str(ROOT / "docs/hmm.md"), module_relative=False)
    assert attempted and not failed


@given(
    st.sampled_from([1, 2, 3, 8, 9, 17]),
    st.lists(st.integers(0, 3), min_size=1, max_size=4),
    st.integers(0, 99),
)
def test_everything_equals_brute_force(states, symbols, seed):
    model = random_model(states, 4, seed)
    paths, weights = all_paths(model, symbols)
    path, score = model.viterbi(symbols)
    assert np.exp(score) == pytest.approx(weights.max()) == weights[(paths == path).all(axis=1)][0]
    assert model.log_likelihood(symbols) == pytest.approx(np.log(weights.sum()))
    posteriors = np.array([np.bincount(column, weights, states) for column in paths.T]) / weights.sum()
    assert model.posteriors(symbols) == pytest.approx(posteriors)
    if len(symbols) > 1:
        flows, emitted = np.zeros((states, states)), np.zeros((4, states))
        np.add.at(flows, (paths[:, :-1], paths[:, 1:]), weights[:, None])
        np.add.at(emitted, symbols, posteriors)
        expected, found = (
            HMM.from_counts(posteriors[0], flows, emitted.T),
            model.baum_welch(symbols, None, 1)[0],
        )
        for name in ("start", "transitions", "emissions"):
            assert getattr(found, name) == pytest.approx(getattr(expected, name))


@pytest.mark.parametrize("seed", range(3))
def test_baum_welch_never_lowers_the_likelihood_over_many_shards(seed):
    symbols, lengths = random_model(3, 6, 99).sample(30_000, seed)[1], [0, 1, 9, 20] * 1000
    start = random_model(4, 6, seed)
    model, history = start.baum_welch(symbols, lengths, iterations=25)
    assert history[0] == pytest.approx(start.log_likelihood(symbols, lengths))
    assert (np.diff([*history, model.log_likelihood(symbols, lengths)]) > -1e-7).all()
    assert len(start.baum_welch(symbols, lengths, iterations=25, tolerance=1e9)[1]) == 2


def test_baum_welch_leaves_no_empty_row():
    model = HMM([1, 0], [[0.5, 0.5], [0.5, 0.5]], np.eye(2)).baum_welch([0, 0, 1], iterations=1)[0]
    assert model.transitions == pytest.approx(np.full((2, 2), 0.5))


def test_a_million_symbols_do_not_underflow():
    model = HMM([1, 0], [[0.9, 0.1], [0, 1]], [[0.7, 0.3], [0.2, 0.8]])
    states, symbols = model.sample(1_000_000)
    entropy = -(0.2 * np.log(0.2) + 0.8 * np.log(0.8))
    assert model.log_likelihood(symbols) / 1e6 == pytest.approx(-entropy, rel=0.01)
    assert np.mean(model.viterbi(symbols)[0] == states) > 0.999
    assert np.allclose(model.posteriors(symbols).sum(axis=1), 1)


def test_an_impossible_sequence():
    model = HMM([1, 0], np.eye(2), np.eye(2))
    assert model.log_likelihood([0, 1]) == model.viterbi([0, 1])[1] == -np.inf
    with pytest.raises(InputError, match="impossible"):
        model.posteriors([0, 1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: HMM([0.5, 0.4], np.eye(2), np.eye(2)), "sum to 1"),
        (lambda: HMM([1, 0], np.eye(3), np.eye(2)), "shape"),
        (lambda: HMM([1], [[1]], [[1]]).viterbi([1]), "from 0 to 0"),
        (lambda: HMM([1], [[1]], [[1]]).viterbi([0, 0], [3]), "add up to 3"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
