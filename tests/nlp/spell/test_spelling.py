import itertools

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA, DamerauLevenshtein, Levenshtein

from baseliner import Corrector, alignment, edit_distance
from baseliner.nlp.spell.candidates import Index
from baseliner.nlp.spell.errors import SIZE, learn_costs, slip_cost
from baseliner.nlp.spell.letters import Alphabet
from baseliner.nlp.text.strings import as_strings

word = st.text("abé好", max_size=9)
WORDS = {
    "the": 90,
    "quick": 5,
    "owl": 5,
    "don't": 3,
    "is": 9,
    "at": 9,
    "see": 4,
    "café": 2,
    "fort": 3,
    "form": 1,
}


def test_worked_examples():
    pairs = [("cat", "cut"), ("play", "stay"), ("intention", "execution")]
    assert [edit_distance(*pair, replace=2) for pair in pairs] == [2, 4, 8]
    assert [edit_distance(*pair) for pair in pairs] == [1, 2, 5]


def test_kinds_of_distance_are_kept_apart():
    pairs = [("ot", "two"), ("lemon", "lemmon"), ("form", "from")]
    assert [edit_distance(*pair, transpose=1) for pair in pairs] == [2, 1, 1]
    assert [edit_distance(*pair, transpose=1, restricted=True) for pair in pairs] == [3, 1, 1]
    assert [edit_distance(*pair) for pair in pairs] == [3, 1, 2]


@given(word, word, st.tuples(*[st.integers(1, 4)] * 3))
def test_distances_equal_rapidfuzzs_and_alignments_explain_them(a, b, weights):
    costs = dict(zip(("insert", "delete", "replace"), weights, strict=True))
    assert edit_distance(a, b, **costs) == Levenshtein.distance(a, b, weights=weights)
    assert edit_distance(a, b, transpose=1) == DamerauLevenshtein.distance(a, b)
    assert edit_distance(a, b, transpose=1, restricted=True) == OSA.distance(a, b)
    assert sum(costs.get(step[0], 0) for step in alignment(a, b, **costs)) == edit_distance(a, b, **costs)
    steps = alignment(a, b, transpose=1)
    assert ["".join(step[side] for step in steps) for side in (1, 2)] == [a, b]


def test_candidates_are_exactly_the_words_within_two_edits():
    random = np.random.default_rng(0)
    drawn = ["".join(random.choice(list("abé"), random.integers(1, 13))) for _ in range(3300)]
    words, typed = sorted(set(drawn[100:]) - set(drawn[:100])), [*drawn[:100], "zz", "a" * 70]
    alphabet = Alphabet.of(as_strings(words))
    index = Index(alphabet.spell(as_strings(words)), len(alphabet))
    for costs in (np.empty((0, 64, 64), np.float32), learn_costs(alphabet, [])[0]):
        spelled, priors = alphabet.spell(as_strings(typed)), 10 * random.random(len(words))
        best, merits = index.rank(spelled, priors, costs, len(words))
        assert np.array_equal(index.rank(spelled, priors, costs, 2)[0], best[:, :2])
        for own, found, scores in zip(typed, best, merits, strict=True):
            near = {word: OSA.distance(own, word) for word in words if OSA.distance(own, word) <= 2}
            assert sorted(words[i] for i in found[found >= 0]) == list(near)
            assert len(costs) or [near[words[i]] for i in found[found >= 0]] == list(
                np.ceil(-scores[found >= 0] / 1000)
            )


def test_frequency_ranks_by_distance_and_then_by_count():
    suggested = (
        Corrector("frequency").fit({"for": 1, "form": 2, "fort": 3, "the": 99, "far": 99}).records(["fore"])
    )
    assert suggested == [{"corrected": "fort", "suggestions": {"fore": ["fort", "form", "for", "far"]}}]


def test_the_channel_knows_usual_slips_and_learns_others():
    assert Corrector("frequency").fit({"across": 9, "actress": 2, "access": 5}).predict(["acess"]) == [
        "access"
    ]
    words = {"better": 1, "peter": 3}
    assert [Corrector(name).fit(words).predict(["beter"])[0] for name in ("frequency", "channel")] == [
        "peter",
        "better",
    ]
    assert Corrector("channel").fit(WORDS).predict(["forq"]) == ["fort"]
    assert Corrector("channel", errors=[("roaq", "roam")] * 9).fit(WORDS).predict(["forq"]) == ["form"]


def test_context_uses_the_words_on_both_sides():
    corrector = Corrector().fit(["we hold the fort"] * 9 + ["fill in a form today"] * 9)
    assert corrector.predict(["hold the forx", "a forx", "forx today"]) == [
        "hold the fort",
        "a form",
        "form today",
    ]


@pytest.mark.parametrize("model", ["frequency", "channel", "context"])
def test_running_text_keeps_all_but_its_misspellings(model):
    kept = "\t42 t3h http://teh.org/quik teh@owll.com #teh @teh "
    kept += "teh_owll teh.txt /teh/owll tEh owl’s isn't 好吃 x\u00a0"
    corrector = Corrector(model).fit([word for word, count in WORDS.items() for _ in range(count)])
    assert corrector.predict([f"Teh  QUIK-owll,{kept}(cafe) dno’t… zzzzzz", "teh", ""]) == [
        f"The  QUICK-owl,{kept}(café) don’t… zzzzzz",
        "the",
        "",
    ]


def test_a_slips_cost_owes_nothing_to_what_its_table_held_before():
    cost = numba.njit(lambda *arguments: slip_cost(*arguments))
    costs = np.random.default_rng(0).uniform(1, 9, (4, SIZE, SIZE)).astype(np.float32)
    words = [np.array(own, np.uint32) for n in range(1, 6) for own in itertools.product((2, 3), repeat=n)]
    for meant, typed in itertools.product(words, repeat=2):
        if abs(len(meant) - len(typed)) <= 2:
            found = {cost(np.full((9, 9), old, np.float32), meant, typed, costs) for old in (-99, 99)}
            assert len(found) == 1 and 0 <= found.pop() < np.inf
