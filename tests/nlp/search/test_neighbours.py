import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from baseliner import Embedding, Searcher, Translator
from baseliner.nlp.embed.vectors import Vectors
from baseliner.nlp.search.index import Knn, Lsh, recalled
from baseliner.nlp.search.lsh import buckets
from baseliner.nlp.search.points import Dense, unit_rows
from baseliner.nlp.text.strings import as_strings
from baseliner.nlp.translate.maps import gradient
from tests.nlp.embed.test_training import finite_differences
from tests.samples import documents

RANDOM = np.random.default_rng(0)


def test_the_worked_bucket():
    assert buckets(np.float32([[2, -1]]) @ np.float32([[1, 0], [0, 1], [1, 1]]).T, 1, 3).tolist() == [[5]]


@pytest.mark.parametrize("size", [1, 3, 1001])
def test_exact_search_and_probing_every_bucket_equal_brute_force(size):
    points, queries = RANDOM.normal(size=(size, 21)), RANDOM.normal(size=(70, 21))
    expected = np.argsort(-queries @ unit_rows(points).T)[:, :5]
    for learner in Knn(), Lsh(probes=10**6):
        rows = learner.fit(Dense(points)).nearest(Dense(queries), 5).rows
        assert rows[:, :size].tolist() == expected.tolist() and (rows[:, size:] == -1).all()


def test_lsh_tunes_itself_to_the_recall_asked_for():
    matrix = RANDOM.normal(size=(20_200, 12)) @ RANDOM.normal(size=(12, 40))
    points, queries = Dense(matrix[200:]), Dense(matrix[:200])
    index = Lsh(tables=8).fit(points)
    found, wanted = recalled(index.nearest(queries, 10), points.nearest(queries, 10))
    assert 0.9 < found.sum() / wanted.sum() < 1
    assert index.tuned["probes"] < 32


@pytest.mark.parametrize("model", ["knn", "lsh"])
def test_document_scores_equal_scikit_learns(model):
    texts, queries = documents()[0], ["w0x1 w1x3 unseen", "w2x7 w2x7 w0x2"]
    vectorizer = TfidfVectorizer(sublinear_tf=True)
    cosines = (vectorizer.fit_transform(texts) @ vectorizer.transform(queries).T).toarray().T
    *found, nothing = (
        Searcher(model, **{"probes": 99} if model == "lsh" else {}).fit(texts).predict([*queries, "unseen"])
    )
    for hits, own in zip(found, cosines, strict=True):
        assert [hit["score"] for hit in hits] == pytest.approx(np.sort(own)[::-1][:10], abs=1e-5)
        assert all(hit["text"] == texts[hit["row"]] and own[hit["row"]] > 0 for hit in hits)
    assert nothing == []


def test_the_gradient_of_the_map():
    x, y, r = RANDOM.normal(size=(9, 3)), RANDOM.normal(size=(9, 4)), RANDOM.normal(size=(3, 4))
    slopes = finite_differences(lambda: np.sum((x @ r - y) ** 2) / 9, r)
    assert gradient(r, x.T @ x / 9, x.T @ y / 9) == pytest.approx(slopes, abs=1e-6)


@pytest.mark.parametrize(
    ("model", "index"), [("gradient", "knn"), ("procrustes", "knn"), ("procrustes", "lsh")]
)
def test_a_planted_rotation_is_recovered(model, index):
    matrix, rotation = RANDOM.normal(size=(300, 10)), np.linalg.qr(RANDOM.normal(size=(10, 10)))[0]
    words = [[f"{language}{i}" for i in range(300)] for language in "ab"]
    sides = (
        Embedding.of(Vectors(as_strings(own), m.astype("f4")))
        for own, m in zip(words, (matrix, matrix @ rotation), strict=True)
    )
    translator = Translator(model, index=index).fit(list(zip(*words, strict=True))[:100], *sides)
    assert translator.map_ == pytest.approx(rotation, abs=1e-3)
    assert translator.predict([*words[0][100:], "unseen"]) == [*words[1][100:], None]
