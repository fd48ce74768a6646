import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support
from statsmodels.stats.contingency_tables import mcnemar as peer_mcnemar
from statsmodels.stats.multitest import multipletests

from baseliner.nlp.evaluate.classes import class_scores
from baseliner.nlp.evaluate.comparison import compare
from baseliner.nlp.evaluate.significance import corrected_t, holm, mcnemar, permutation_test


def scores(right):
    gold = np.arange(len(right)) % 2
    return class_scores(gold, np.where(right, gold, 1 - gold), 2)


@pytest.mark.parametrize(
    ("b", "c", "p"), [(9, 2, 0.0654296875), (6, 0, 0.03125), (4, 4, 1), (0, 0, 1), (900, 1000, 0.0231088)]
)
def test_mcnemar_values(b, c, p):
    assert mcnemar(b, c) == mcnemar(c, b) == pytest.approx(p, rel=1e-5)


@given(st.integers(0, 3000), st.integers(1, 3000))
def test_mcnemar_equals_statsmodels(b, c):
    assert mcnemar(b, c) == pytest.approx(peer_mcnemar([[0, b], [c, 0]], exact=True).pvalue)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    raw = np.random.default_rng(0).random(15) ** 4
    assert holm(raw) == pytest.approx(multipletests(raw, method="holm")[1])


def test_corrected_t():
    t, p, _ = corrected_t(np.array([0.02, 0.01, 0.03, 0, 0.02, 0.01, 0.04, -0.01, 0.02, 0.01]))
    assert (t, p) == pytest.approx((2.27704, 0.048798), rel=1e-5)


def test_imbalance_micro_and_macro():
    always_ham = class_scores(np.array([0] * 99 + [1]), np.zeros(100, int), 2)
    assert [always_ham.value("accuracy"), always_ham.value("macro_f1")] == pytest.approx([0.99, 0.497487])
    always_a = class_scores(np.array([0] * 8 + [1, 2]), np.zeros(10, int), 3)
    assert [always_a.value("micro_f1"), always_a.value("macro_f1")] == pytest.approx([0.8, 8 / 27])


@pytest.mark.parametrize("average", ["macro", "micro"])
def test_metrics_equal_scikit_learns(average):
    gold, predicted = np.random.default_rng(0).integers([[0], [-1]], 5, (2, 200))
    ours = [class_scores(gold, predicted, 5).value(f"{average}_{n}") for n in ("precision", "recall", "f1")]
    peer = precision_recall_fscore_support(gold, predicted, labels=range(5), average=average)
    assert ours == pytest.approx(peer[:3])


@pytest.mark.parametrize("order", ["AB", "BA"])
def test_the_right_winner_is_named(order):
    right = {"A": np.array([1] * 9 + [0] * 2 + [1] * 9, bool), "B": np.array([0] * 9 + [1] * 11, bool)}
    (pair,) = compare({name: scores(right[name]) for name in order}, np.zeros(20), "accuracy")["comparisons"]
    assert (pair["a"], pair["only_a"], pair["only_b"], pair["significant"]) == ("A", 9, 2, False)
    assert pair["p"] == pytest.approx(0.0654296875)
    assert pair["interval"][0] < pair["difference"] == pytest.approx(0.35)


def test_models_that_never_disagree():
    same = scores(np.arange(40) % 3 > 0)
    results = compare({"a": same, "b": same}, np.arange(40) % 4, "accuracy")
    assert results["comparisons"][0]["p"] == 1
    assert "no disagreements" in results["verdict"]


def test_a_lead_in_one_fold_alone_is_not_significant():
    folds = np.arange(1000) // 100
    results = compare({"a": scores(folds >= 0), "b": scores(folds > 0)}, folds, "accuracy")
    (pair,) = results["comparisons"]
    assert pair["p_adjusted"] < 1e-9 < 0.05 < pair["p_folds"]
    assert "cannot be told apart" in results["verdict"]


def test_the_permutation_test_of_accuracy_approaches_mcnemar():
    a, b = scores(np.arange(60) >= 8), scores((np.arange(60) < 8) | (np.arange(60) >= 26))
    assert permutation_test(a, b, "accuracy", 20000, 0) == pytest.approx(mcnemar(18, 8), abs=0.006)


@pytest.mark.parametrize(("metric", "folds"), [("accuracy", 10), ("accuracy", 1), ("macro_f1", 1)])
def test_equal_models_rarely_differ_and_unequal_ones_usually_do(metric, folds):
    random = np.random.default_rng(0)

    def significant(gap):
        models = {"a": scores(random.random(400) < 0.8), "b": scores(random.random(400) < 0.8 - gap)}
        return compare(models, np.arange(400) // (400 // folds), metric)["comparisons"][0]["significant"]

    assert np.mean([significant(0) for _ in range(100)]) <= 0.08
    assert np.mean([significant(0.2) for _ in range(20)]) >= 0.9


def test_macro_f1_is_pooled_when_a_fold_lacks_a_class():
    gold = np.array([0, 1] * 10 + [2])
    results = compare({"a": class_scores(gold, gold, 3)}, np.arange(21) // 7, "macro_f1")
    assert results["models"]["a"]["metrics"]["macro_f1"]["mean"] == 1
