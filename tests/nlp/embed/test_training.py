import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.decomposition import PCA

from baseliner import Embedding, InputError, Tagger, TextClassifier
from baseliner.nlp.embed import glove
from baseliner.nlp.embed.cbow import softmax_gradients
from baseliner.nlp.embed.cooccurrence import Cooccurrences
from baseliner.nlp.embed.examples import Batch, make_batch, noise, segments
from baseliner.nlp.embed.svd import decompose
from baseliner.nlp.embed.text import Cutoff, EmbedSteps, Text
from baseliner.nlp.embed.word2vec import Skipgram, cbow, skipgram
from baseliner.nlp.lanes import padded
from baseliner.nlp.text.tokens import tokenize
from tests.samples import prose, themed

T = ["I enjoy flying .", "I like NLP .", "I like deep learning ."]
RANDOM = np.random.default_rng(0)


def text_of(lines):
    return Text.of(tokenize(lines, EmbedSteps(pretokenized=True)), Cutoff(min_count=1))


def finite_differences(loss, array):
    slopes = np.zeros(array.shape)
    for at in np.ndindex(array.shape):
        for sign in (1, -1):
            array[at] += sign * 1e-5
            slopes[at] += sign * loss() / 2e-5
            array[at] -= sign * 1e-5
    return slopes


def test_the_worked_cooccurrence_matrix():
    pairs = Cooccurrences.of(text_of(T), 1)
    matrix = pairs.matrix(pairs.flat, 8)
    assert matrix.sum() == 20
    assert decompose(matrix, 4, False, 0)[1] == pytest.approx([2.7573, 2.6782, 1.8922, 1.6180], abs=1e-4)


def test_cooccurrences_equal_a_count_by_hand():
    text = text_of(prose())
    pairs, expected = Cooccurrences.of(text, 3), np.zeros((3, len(text.words), len(text.words)))
    for ids in np.split(text.ids, text.offsets[1:-1]):
        for i, j in np.ndindex(len(ids), len(ids)):
            if 0 < (distance := abs(i - j)) <= 3:
                expected[:, ids[i], ids[j]] += 1, 4 - distance, 1 / distance
    for own, values in zip(expected, pairs[2:], strict=True):
        assert pairs.matrix(values, len(text.words)).toarray() == pytest.approx(own)


def test_pca_of_a_sparse_matrix_equals_scikit_learns():
    dense = (RANDOM.random((700, 3)) @ RANDOM.random((3, 600)) * (RANDOM.random((700, 600)) < 0.9)).astype(
        "f4"
    )
    assert decompose(csr_array(dense), 3, True, 0)[1] == pytest.approx(
        PCA(3).fit(dense).singular_values_, rel=1e-3
    )


def test_negatives_follow_counts_to_the_three_quarters():
    assert noise(np.array([16, 81, 1])) == pytest.approx(np.array([8, 27, 1]) / 36)
    text = text_of([" ".join(RANDOM.permutation(["a"] * 81 + ["b"] * 16 + ["c"]))] * 200)
    kept, odds = Skipgram(subsample=0.05).subsampling(text)
    batch = make_batch(
        text.ids, segments(text.offsets, 5), kept, odds, np.full(3, -1, "i4"), 5, 5, np.uint64(1)
    )
    drawn = batch.words[batch.targets[:, 1:].ravel()]
    assert len(batch.windows) < 0.6 * len(text.ids)
    assert np.bincount(drawn) / len(drawn) == pytest.approx(np.array([27, 8, 1]) / 36, abs=0.015)


def test_no_sentence_is_cut_short():
    text = text_of([" ".join(f"w{i:05}" for i in range(12_345))])
    kept, odds = Skipgram(subsample=0).subsampling(text)
    slots = np.full(len(kept), -1, "i4")
    batch = make_batch(text.ids, segments(text.offsets, 1), kept, odds, slots, 1, 1, np.uint64(1))
    centres, firsts, lasts = batch.words[batch.stream[batch.windows - [0, 0, 1]]].astype(int).T
    assert centres.tolist() == list(range(12_345))
    assert (firsts == (centres - 1).clip(0)).all() and (lasts == (centres + 1).clip(0, 12_344)).all()


@pytest.mark.parametrize("model", ["skipgram", "cbow"])
def test_a_sampled_step_follows_the_gradient(model):
    """Word 1 is the centre, with 0 and 2 around it, and the negatives are 3 and 4."""
    inputs, outputs = RANDOM.normal(0, 0.3, (2, 5, 20))

    def loss():
        hidden = [inputs[0], inputs[2]] if model == "skipgram" else [(inputs[0] + inputs[2]) / 2]
        return sum(np.logaddexp(0, outputs[[1, 3, 4]] @ own * [-1, 1, 1]).sum() for own in hidden)

    words, rate = np.arange(5, dtype="u4"), np.float32(1e-3)
    batch = Batch(words, words[:3], np.array([[1, 0, 3]], "i4"), np.array([[1, 3, 4]], "u4"))
    after = padded(inputs, "f4"), padded(outputs, "f4")
    skipgram(batch, *after, rate) if model == "skipgram" else cbow(batch, *after, rate, np.float32([0, 1]))
    for before, own, factor in zip((inputs, outputs), after, (1 + (model == "cbow"), 1), strict=True):
        assert (before - own[:, :20]) / rate == pytest.approx(
            factor * finite_differences(loss, before), abs=4e-3
        )


def test_the_softmax_gradients():
    weights = [RANDOM.normal(size=shape) for shape in ((6, 4), 4, (6, 4), 6)]
    examples = csr_array(RANDOM.dirichlet(np.ones(6), 5)), RANDOM.integers(6, size=5)
    for weight, gradient in zip(weights, softmax_gradients(*examples, weights)[1], strict=True):
        slopes = finite_differences(lambda: softmax_gradients(*examples, weights)[0], weight)
        assert gradient == pytest.approx(slopes, abs=1e-6)


def test_a_glove_step_follows_the_gradient():
    w, c = RANDOM.normal(0, 0.5, (2, 1, 21))  # the last is the bias

    def loss():
        return (
            0.7
            * (
                (w[0, :20] @ c[0, :20] + w[0, 20] + c[0, 20] - 2) ** 2
                + 0.1 * np.sum(w[0, :20] ** 2 + c[0, :20] ** 2)
            )
            / 2
        )

    sides = [
        part for own in (w, c) for part in (padded(own[:, :20], "f4"), np.float32([[own[0, 20], 1e6, 1e6]]))
    ]
    glove.descend(np.array([(0, 0, 2, 0.7)], glove.CELL), *sides, np.float32(10), np.float32(0.1))
    for before, vector, own in ((w, *sides[:2]), (c, *sides[2:])):
        assert (before - np.append(vector[0, :20], own[0, 0])) * 100 == pytest.approx(
            finite_differences(loss, before), abs=1e-3
        )


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("skipgram", {}),
        ("fasttext", {"chars": [5, 6], "drop_axes": 0}),
        ("glove", {"drop_axes": 0}),
        ("cbow", {}),
        ("cbow", {"distance_weighted": True}),
        ("cbow", {"form": "softmax", "subsample": 0}),
        ("svd", {}),
        ("svd", {"contexts": "documents", "weighting": "log", "pca": True}),
        ("svd", {"weighting": "correlation", "stop_contexts": "t0w0,english"}),
        ("svd", {"weighting": "counts", "distance": "flat", "matrix": "mean"}),
    ],
)
def test_planted_themes_are_found_alike_on_any_number_of_threads(model, options, monkeypatch):
    found = []
    for threads in "13":
        monkeypatch.setenv("BASELINER_THREADS", threads)
        found.append(Embedding(model, 7, dimensions=8, **options).fit(themed()))
    assert np.array_equal(found[0].vectors_.matrix, found[1].vectors_.matrix)
    assert (
        np.mean([near[:2] == word[:2] for word in found[0].words for near in found[0].similar(word, 3)]) > 0.9
    )


def test_only_fasttext_has_a_vector_for_an_unseen_word():
    assert next(iter(Embedding("fasttext", dimensions=8).fit(themed()).similar("t2w99"))).startswith("t2")
    with pytest.raises(InputError, match="no vector for 't2w99'"):
        Embedding(dimensions=8).fit(themed()).similar("t2w99")


def test_vectors_and_clusters_reach_words_that_training_lacks():
    embedding = Embedding("svd", dimensions=8).fit(themed())
    seen, unseen, labels = (
        [f"t{theme}w{i}" for theme in (0, 1) for i in own] for own in (range(6), range(6, 12), ["0"] * 6)
    )
    assert TextClassifier("vectors", embedding=embedding).fit(seen, labels).predict(unseen).tolist() == labels
    clusters = {word: "even" if int(word[3:]) % 2 else "odd" for word in seen + unseen}
    tags = [[clusters[word]] for word in seen + unseen]
    tagger = Tagger(clusters=clusters).fit([[word] for word in seen], tags[:12])
    tagger.save("tagger")
    assert Tagger.load("tagger").predict(unseen) == tags[12:]


def test_unseen_pairs_never_occur_and_keep_to_the_lower_triangle():
    text = text_of(prose(300))
    pairs = Cooccurrences.of(text, 2)
    drawn = glove.unseen_pairs(pairs.word, pairs.context, len(text.words), 0)
    seen = set(zip(pairs.word.tolist(), pairs.context.tolist(), strict=True))
    unseen = {pair for pair in zip(pairs.word.tolist(), drawn.tolist(), strict=True) if pair[1] >= 0}
    assert len(unseen) > len(seen) / 10 and not unseen & seen
    assert all(context <= word for word, context in unseen)


def test_whitening_evens_out_the_axes_that_are_kept():
    matrix = np.random.default_rng(0).normal(size=(500, 8)).astype(np.float32) * np.arange(
        1, 9, dtype=np.float32
    )
    spreads = np.linalg.svd(glove.Glove(drop_axes=1, whiten=1).cleaned(matrix, matrix), compute_uv=False)
    assert spreads / spreads[0] == pytest.approx([1] * 7 + [0], abs=1e-3)
