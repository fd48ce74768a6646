import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score, precision_score, recall_score
from seqeval.metrics.sequence_labeling import get_entities
from sklearn.metrics import v_measure_score

from baseliner.nlp.evaluate import significance
from baseliner.nlp.evaluate.comparison import compare
from baseliner.nlp.evaluate.sequences import cluster_scores, sequence_scores
from baseliner.nlp.evaluate.spans import SpanTags, scheme_of
from baseliner.nlp.threads import offsets_of

TAGS = ["O", *(f"{letter}-{kind}" for letter in "BIES" for kind in ("LOC", "ORG"))]
tag = st.sampled_from(TAGS)


def coded(sentences):
    return np.array([TAGS.index(own) for sentence in sentences for own in sentence]), offsets_of(
        list(map(len, sentences))
    )


def scores(gold, predicted):
    codes, offsets = coded(gold)
    return sequence_scores(codes, coded(predicted)[0], codes < 0, offsets, TAGS)


@given(st.lists(st.lists(st.tuples(tag, tag), min_size=1, max_size=6), min_size=1, max_size=4))
def test_span_scores_equal_seqevals(pairs):
    gold, predicted = ([[pair[side] for pair in own] for own in pairs] for side in (0, 1))
    for name, peer in {"f1": f1_score, "precision": precision_score, "recall": recall_score}.items():
        assert scores(gold, predicted).value(f"span_{name}") == pytest.approx(
            peer(gold, predicted, zero_division=0)
        )


@given(st.lists(tag, min_size=1, max_size=8), st.sampled_from(["IOB2", "BIOES"]))
def test_rewriting_keeps_the_spans_and_makes_them_well_formed(tags, scheme):
    codes, offsets = coded([tags])
    codes, names = SpanTags(TAGS).rewrite(codes, offsets, scheme)
    assert get_entities([names[code] for code in codes]) == get_entities(tags)
    assert SpanTags(names).spans(codes, offsets).strict.all()


def test_a_stray_i_counts_as_in_conlleval_or_strictly():
    names = ["B-LOC", "I-LOC", "O", "B-ORG"]
    own = sequence_scores(np.arange(4), np.array([1, 1, 2, 3]), np.zeros(4, bool), np.array([0, 4]), names)
    assert (own.value("span_f1"), own.value("strict_span_f1")) == pytest.approx((1, 2 / 3))
    assert own.value("unknown_accuracy") is None


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [
        ("O B I", "IOB2"),
        ("O I-n.food", "IOB2"),
        ("O U-X", "BILOU"),
        ("B M E S", "BMES"),
        ("O N V", None),
        ("IN I", None),
    ],
)
def test_schemes(tags, scheme):
    assert scheme_of(tags.split()) == scheme


def test_twelve_wins_in_one_sentence_prove_nothing():
    gold, wrong = [["O"] * 12] * 5, [["B-LOC"] * 12] + [["O"] * 12] * 4
    (pair,) = compare({"a": scores(gold, gold), "b": scores(gold, wrong)}, np.zeros(5), "accuracy")[
        "comparisons"
    ]
    assert (pair["test"], pair["p"], pair["p_mcnemar"], pair["only_a"]) == ("permutation", 1, 1, 1)


@pytest.mark.parametrize("blocks", [2048, 32])
def test_errors_that_cluster_in_sentences_give_few_false_positives(monkeypatch, blocks):
    monkeypatch.setattr(significance, "_MOST_BLOCKS", blocks)
    random, gold, offsets = np.random.default_rng(0), np.zeros(4000, int), np.arange(0, 4001, 20)

    def tagger(worse=0.0):
        errors = random.random(4000) < worse + np.repeat(random.beta(0.3, 2, 200), 20)
        return sequence_scores(gold, errors.astype(int), errors, offsets)

    p_values = [significance.permutation_test(tagger(), tagger(), "accuracy", 300, 0) for _ in range(200)]
    assert np.mean(np.array(p_values) < 0.05) <= 0.08
    assert significance.permutation_test(tagger(), tagger(0.1), "accuracy", 300, 0) < 0.05


def test_cluster_scores():
    gold, states = np.array([0, 0, 1, 1, 2, 2]), np.array([3, 3, 3, 1, 0, 0])
    assert cluster_scores(gold, states) == pytest.approx((5 / 6, v_measure_score(gold, states)))
