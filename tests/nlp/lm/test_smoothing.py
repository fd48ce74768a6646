from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baseliner import LanguageModel
from baseliner.nlp.lm import ngrams as module
from baseliner.nlp.lm.katz import good_turing
from baseliner.nlp.lm.kneser_ney import discounts
from baseliner.nlp.lm.language_model import count_ngrams
from baseliner.nlp.lm.learners import LEARNERS
from baseliner.nlp.lm.ngrams import Ngrams
from baseliner.nlp.lm.sample import Counting, Sample
from baseliner.nlp.text.tokens import tokenize
from tests.samples import prose

T = ["I enjoy flying .", "I like NLP .", "I like deep learning ."]
DISTRIBUTIONS = [name for name in LEARNERS if name != "stupid-backoff"]
sentence = st.lists(st.sampled_from("aaabbc"), min_size=1, max_size=7).map(" ".join)


def test_add_one_worked_example():
    model = LanguageModel("add-k", k=1, order=2, closed_vocabulary=True).fit(T)
    assert model.perplexity(["I like NLP ."]) == pytest.approx(990 ** (1 / 5))


def test_maximum_likelihood_has_no_perplexity_once_an_ngram_is_unseen():
    model = LanguageModel("add-k", k=0, order=2).fit(T)
    assert model.perplexity(["I like NLP ."]) == pytest.approx(3 ** (1 / 5))
    assert model.perplexity(["I like flying ."]) is model.records(["I like flying ."])[0]["log2prob"] is None


def test_stupid_backoff_worked_example():
    model = LanguageModel("stupid-backoff").fit(T)
    assert model.distribution("enjoy like")["deep"] == pytest.approx(0.2)
    assert model.distribution("")["i"] == 1 and model.perplexity(T) is None


def test_kneser_ney_gives_an_unknown_word_its_share():
    model = LanguageModel(order=2, discount=0.75).fit(["owls hunt mice", "cats hunt mice", "cats nap"])
    after = model.distribution("hunt")
    assert (after["<unk>"], after["mice"]) == pytest.approx((27 / 896, 1195 / 1792))
    assert model.perplexity(["owls hunt moths"]) == pytest.approx(6.96860, abs=1e-5)


def test_discounts_follow_their_formulas():
    counts = np.repeat(np.arange(1, 7, dtype=np.int32), [120, 40, 20, 12, 8, 5])
    assert discounts(counts) == pytest.approx([0, 0.6, 1.1, 1.56])
    assert good_turing(counts)[1] == pytest.approx(1 - (80 / 120 - 0.25) / 0.75)


@pytest.mark.parametrize("order", [1, 2, 4])
def test_add_k_and_interpolation_equal_their_definitions_with_full_padding(order):
    texts, counts = prose(), Counter()
    for text in texts:
        words = ["<s>"] * (order - 1) + text.split() + ["</s>"]
        for end, n in ((end, n) for end in range(order, len(words) + 1) for n in range(1, order + 1)):
            counts.update([tuple(words[end - n : end]), (*words[end - n : end - 1], "*")])
    weights = [0.9 / order] * order
    add_k = LanguageModel("add-k", order=order, k=0.3).fit(texts)
    mixed = LanguageModel("interpolated", order=order, weights=weights).fit(texts)
    for length in range(4):
        history = max(texts, key=len).split()[:length]
        contexts = [(["<s>"] * order + history)[order + length - n :] for n in range(order)]
        found, blended = add_k.distribution(" ".join(history)), mixed.distribution(" ".join(history))
        for word in found:
            joint, total = ([counts[*context, last] for context in contexts] for last in (word, "*"))
            assert found[word] == pytest.approx((joint[-1] + 0.3) / (total[-1] + 0.3 * len(found)), rel=1e-5)
            assert blended[word] == pytest.approx(
                np.dot(weights, np.divide(joint, total)) + 0.1 / len(found), rel=1e-5
            )


@pytest.mark.parametrize("name", DISTRIBUTIONS)
@given(
    st.lists(sentence, min_size=1, max_size=30), sentence, st.integers(1, 6), st.integers(1, 3), st.booleans()
)
def test_it_sums_to_one_after_any_history(name, texts, history, order, min_count, closed):
    model = LanguageModel(name, order=order, min_count=min_count, closed_vocabulary=closed).fit(texts)
    for before in ("", texts[0], history, f"{history} unseen", f"unseen {history}"):
        shares = model.distribution(before)
        assert sum(shares.values()) == pytest.approx(1, abs=1e-5)
        assert closed or min(shares.values()) > 0


@pytest.mark.parametrize("name", LEARNERS)
def test_scores_and_completions_agree_with_the_distribution(name):
    model = LanguageModel(name, order=4).fit(prose(2000))
    for text in prose(8, seed=1):
        words, bits = [*text.split(), "</s>"], 0
        for i, word in enumerate(words):
            shares = model.distribution(" ".join(words[:i]))
            bits += np.log2(shares.get(word, shares.pop("<unk>")))
            for prefix, count in (("", 1), ("", 20), ("we", 3)):
                best = sorted((own for word, own in shares.items() if word.startswith(prefix)), reverse=True)
                found = model.complete(" ".join(words[:i]) + " ", prefix, count)
                assert [shares[word] for word in found] == pytest.approx(best[:count], rel=1e-5)
                assert list(found.values()) == pytest.approx(best[:count], rel=1e-5)
        assert model.log2prob([text])[0] == pytest.approx(bits)


@pytest.mark.parametrize("limits", [{}, {"min_count": 3}, {"max_size": 20}])
@pytest.mark.parametrize("name", LEARNERS)
def test_a_fold_equals_a_refit(name, limits):
    texts = prose()
    tokens = tokenize(texts)
    sample = Sample.of(count_ngrams(tokens, 4), np.arange(50, 400), Counting(**limits), tokens.copies(), 0)
    fold, refit = LEARNERS[name]().fit(sample), LanguageModel(name, **limits).fit(texts[50:])
    words, offsets = fold.held_out(np.arange(50))
    expected = refit.log2prob(texts[:50])
    assert np.add.reduceat(words["log2prob"], offsets[:-1]) == pytest.approx(expected, rel=1e-4)
    assert LanguageModel(name).adopt(fold).log2prob(texts[:50]) == pytest.approx(expected, rel=1e-4)
    histories = [" ".join(text.split()[:i]) for text in texts[:50] for i in range(len(text.split()) + 1)]
    assert sample.ngrams.vocabulary.words.take(words["guess"]).to_pylist() == refit.predict(histories)


def test_sharded_counts_survive_parquet(monkeypatch, tmp_path):
    monkeypatch.setattr(module, "SHARD_TOKENS", 100)
    count_ngrams(tokenize(prose()), 3).save(tmp_path)
    ngrams, expected = Ngrams.load(tmp_path), Counter()
    for words in (["<s>", *text.split(), "</s>"] for text in prose()):
        expected.update(
            tuple(words[max(end - n, 0) : end])
            for end in range(2, len(words) + 1)
            for n in range(1, min(end, 3) + 1)
        )
    spelled, names = [()], ngrams.vocabulary.words.to_pylist()
    for context, word in zip(ngrams.trie.contexts()[1:], ngrams.trie.words[1:], strict=True):
        spelled.append((*spelled[context], names[word]))
    assert {own: n for own, n in zip(spelled[1:], ngrams.counts[1:], strict=True) if n} == expected


def test_tuning_and_better_methods_lower_the_perplexity():
    def perplexity(name, **options):
        return LanguageModel(name, **options).fit(prose(1500)).perplexity(prose(300, seed=1))

    assert perplexity("interpolated") < perplexity("interpolated", weights="0.1,0.1,0.7")
    assert perplexity("log-linear") < perplexity("katz") < perplexity("add-k") < perplexity("add-k", k=1)


def test_log_linear_reaches_the_optimum_of_its_objective():
    """There, each word's weight balances the gap between its count and its expected count."""
    model = LanguageModel("log-linear", order=1, variance=0.5, iterations=200).fit(["a a a b", "a c"])
    shares = model.distribution()
    for word, count in {"a": 4, "b": 1, "</s>": 2}.items():
        assert count - 8 * shares[word] == pytest.approx(
            np.log(shares[word] / shares["<unk>"]) / 0.5, abs=1e-3
        )
