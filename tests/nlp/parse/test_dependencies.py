import gzip
from functools import cache
from itertools import product

import numba
import numpy as np
import pytest

from baseliner import InputError, Parser
from baseliner.data.readers.conll import read_conll
from baseliner.nlp.evaluate.trees import arc_scores
from baseliner.nlp.parse import shift_reduce
from baseliner.nlp.parse.arcs import crossing, faults
from baseliner.nlp.parse.learners import LEARNERS
from baseliner.nlp.parse.trees import chu_liu_edmonds, eisner
from tests.samples import SHARED, needs_corpora, treebank


def is_tree(heads):
    def reaches_root(word):
        for _ in heads:
            word = word and heads[word - 1]
        return word == 0

    return list(heads).count(0) == 1 and all(map(reaches_root, range(1, len(heads) + 1)))


def crosses(heads):
    spans = [sorted(arc) for arc in enumerate(heads, 1)]
    return any(a < c < b < d for a, b in spans for c, d in spans)


@cache
def all_trees(n):
    return [heads for heads in product(range(n + 1), repeat=n) if is_tree(heads)]


@pytest.mark.parametrize("n", range(1, 6))
@pytest.mark.parametrize("search", [eisner, chu_liu_edmonds])
def test_the_best_tree_equals_brute_force(search, n):
    random, words = np.random.default_rng(n), np.arange(1, n + 1)
    trees = np.array([heads for heads in all_trees(n) if search is not eisner or not crosses(heads)])
    for turn in range(60):
        scores = random.normal(size=(n + 1, n + 1)).round(turn % 3)  # with ties
        scores[0] += turn % 2 * 5  # many words would like to be the root
        found = search(scores)
        assert found.tolist() in trees.tolist()
        assert scores[found, words].sum() == pytest.approx(scores[trees, words].sum(axis=1).max())


def test_faults_and_crossings_equal_brute_force():
    every = list(product(range(5), repeat=4))
    heads, offsets = np.array(every, np.int32).ravel(), np.arange(len(every) + 1) * 4
    assert (~faults(heads, offsets).reshape(-1, 4).any(axis=1)).tolist() == list(map(is_tree, every))
    trees = np.array(all_trees(4), np.int32)
    assert crossing(trees.ravel(), offsets[: len(trees) + 1]).tolist() == list(map(crosses, all_trees(4)))


@numba.njit
def replayed(moves, size):
    items, found = (
        np.empty((size + 1 + 2 * len(moves), shift_reduce.FIELDS), np.int32),
        np.zeros(size, np.int32),
    )
    shift_reduce.begin(items, size)
    stack, buffer, codes = 0, 1, np.zeros(size + 2, np.uint64)
    for turn, move in enumerate(moves):
        if not shift_reduce.allows(items, stack, buffer, move, 1):
            raise ValueError("The move is not allowed.")
        shift_reduce.attach(found, items, stack, move)
        stack, buffer = shift_reduce.make(items, size + 1 + 2 * turn, stack, buffer, move, codes)
    return found, shift_reduce.allows(items, stack, buffer, shift_reduce.DONE, 0)


def rebuilt(heads):
    moves = shift_reduce.oracle(np.array(heads, np.int32))
    found, finished = replayed(moves, len(heads))
    assert finished and (shift_reduce.SWAP in moves) == crosses(heads)
    return found.tolist()


def test_the_oracle_rebuilds_every_tree_of_up_to_six_words():
    for heads in (heads for n in range(1, 7) for heads in all_trees(n)):
        assert rebuilt(heads) == list(heads)


@cache
def ewt(part):
    table = read_conll(
        part, gzip.decompress((SHARED / f"ud_english_ewt/en_ewt-ud-{part}.conllu.gz").read_bytes()).decode()
    )
    tokens, tags, heads, relations = (table.columns[i].to_pylist() for i in (1, 3, 6, 7))
    return tokens, tags, [list(map(int, own)) for own in heads], relations


@needs_corpora
def test_the_oracle_rebuilds_every_training_tree():
    assert all(rebuilt(heads) == heads for heads in ewt("train")[2])


@needs_corpora
@pytest.mark.parametrize("model", ["transition", "eisner", "mst", "constraint"])
def test_a_real_treebank(model):
    parser = Parser(model, gold_tags=True, epochs=3).fit(*(own[:1200] for own in ewt("dev")))
    tokens, tags, heads, _ = (own[:500] for own in ewt("test"))
    found = parser.predict([{"tokens": a, "tags": b} for a, b in zip(tokens, tags, strict=True)])
    assert [own["tags"] for own in found] == tags
    assert np.mean(np.concatenate([own["heads"] for own in found]) == np.concatenate(heads)) > 0.74


@pytest.mark.parametrize("model", LEARNERS)
def test_output_is_always_one_tree_with_one_root(model):
    parser, random = Parser(model).fit(*treebank()), np.random.default_rng(0)
    words = [word for own in treebank()[0] for word in own] + ["zzz"]
    for own in parser.predict([random.choice(words, size).tolist() for size in [*range(1, 30), 1100]]):
        assert is_tree(own["heads"])
        assert [name == "root" for name in own["relations"]] == [head == 0 for head in own["heads"]]


@pytest.mark.parametrize("model", ["transition", "mst", "constraint"])
def test_crossing_arcs_are_learned(model):
    sentence = ["a", "hearing", "is", "on", "it", "today"], list("DNVPRA"), [2, 3, 0, 2, 4, 3], list("dsrmot")
    parser = Parser(model).fit(*([own] * 8 for own in sentence))
    assert crosses(sentence[2]) and parser.predict([sentence[0]])[0]["heads"] == sentence[2]


def test_given_constraints_bind():
    parser = Parser("constraint", gold_tags=True, constraints=["DT VBD|VBZ"]).fit(*treebank())
    (found,) = parser.predict([{"tokens": treebank()[0][0], "tags": treebank()[1][0]}])
    assert (found["heads"][0], found["heads"][3]) == (3, 3)
    with pytest.raises(InputError, match="Constraint 1: Unknown tag 'DET'"):
        Parser("constraint", constraints=["DET NN right 3"]).fit(*treebank())


def test_uas_and_las():
    heads_right = np.equal([2, 0, 2, 2], [2, 0, 2, 3])
    scores = arc_scores(heads_right, np.array([False, True, True, True]), heads_right, np.array([0, 4]))
    assert (scores.value("uas"), scores.value("las")) == (0.75, 0.5)
