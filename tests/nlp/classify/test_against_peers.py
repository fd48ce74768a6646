"""Each model against a worked example or scikit-learn."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from baseliner import TextClassifier
from baseliner.nlp.classify.dual import BIAS_FEATURE
from baseliner.nlp.classify.freq_logreg import FrequencyLogisticRegression, frequency_features
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.classify.svm import SHARPNESS
from baseliner.nlp.classify.weighting import Weighting
from baseliner.nlp.text.counts import Counter, count
from baseliner.nlp.text.terms import Features
from baseliner.nlp.text.tokens import tokenize
from tests.samples import documents

TINY = ["good good fun", "good film", "bad film"], ["pos", "pos", "neg"]
WORDS = {"ngrams": 1, "prefix": 0}


def test_naive_bayes_worked_example():
    model = TextClassifier("nb", alpha=1, weighting="counts", **WORDS).fit(*TINY)
    assert model.records(["good film zzz"])[0]["scores"]["pos"] == pytest.approx(32 / 41)


def test_naive_bayes_threshold_drops_weak_words():
    model = TextClassifier("nb", alpha=1, weighting="counts", threshold=0.5, **WORDS).fit(*TINY)
    prior, film, bad = model.decision_function(["", "film", "bad"])
    assert film == prior == pytest.approx(np.log(2))
    assert bad == pytest.approx(np.log(2) + np.log((1 / 9) / (2 / 6)))


def test_frequency_features_worked_example():
    counts = count(tokenize([*TINY[0], "good good film"]), Features(**WORDS))
    sample = Sample(counts, np.array([1, 1, 0, 0]), np.arange(4), rows=np.arange(3))
    words, totals = Weighting.fit(sample, "binary"), sample.totals("counts").astype(np.float32)
    assert frequency_features(words, totals, counts.matrix, np.array([3])).tolist() == [[1, 4]]


def test_frequency_features_leave_a_rows_own_words_out():
    counts = count(tokenize([f"only{i}" for i in range(20)]), Features(**WORDS))
    sample = Sample(counts, np.arange(20) % 2, np.arange(20))
    assert not FrequencyLogisticRegression().design(sample, sample.rows).features.values.any()


@pytest.mark.parametrize("scheme", ["tfidf", "log-tfidf"])
def test_tfidf_of_a_fold(scheme):
    texts, _ = documents()
    counter = Counter(tokenize(texts), Features(prefix=0))
    counts, origins = counter.count()
    fold = Sample(counts, np.zeros(300, int), np.arange(300)).subset(np.arange(250))
    ours = Weighting.fit(fold, scheme)(counts.matrix, np.arange(250, 300)).to_scipy(len(counts.keys))
    peer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=scheme != "tfidf").fit(texts[:250])
    column = {term: i for i, term in enumerate(counter.spell(origins).to_pylist())}
    ours = ours[:, [column[term] for term in peer.get_feature_names_out()]]
    assert ours.toarray() == pytest.approx(peer.transform(texts[250:]).toarray(), abs=1e-6)


def both(classes, vectorizer, peer, model, **options):
    """(our model, the peer, new texts, the peer's features of them)"""
    (texts, labels), (new, _) = documents(classes=classes), documents(60, classes, seed=1)
    peer.fit(vectorizer.fit_transform(texts), labels)
    return TextClassifier(model, prefix=0, **options).fit(texts, labels), peer, new, vectorizer.transform(new)


@pytest.mark.parametrize("classes", [2, 3, 20])
@pytest.mark.parametrize("weighting", ["counts", "binary", "tfidf"])
def test_naive_bayes(classes, weighting):
    kind = TfidfVectorizer if weighting == "tfidf" else CountVectorizer
    vectorizer = kind(ngram_range=(1, 2), binary=weighting == "binary")
    ours, peer, new, x = both(
        classes, vectorizer, MultinomialNB(alpha=0.5), "nb", alpha=0.5, weighting=weighting
    )
    assert ours.predict_proba(new) == pytest.approx(peer.predict_proba(x), abs=1e-4)


def log_tfidf():
    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)


@pytest.mark.parametrize("classes", [2, 3, 20])
@pytest.mark.parametrize("loss", ["hinge", "squared-hinge"])
def test_svm(classes, loss):
    peer = LinearSVC(loss=loss.replace("-", "_"), intercept_scaling=BIAS_FEATURE, tol=1e-6, max_iter=10**5)
    ours, peer, new, x = both(classes, log_tfidf(), peer, "svm", c=1, loss=loss, tolerance=1e-4)
    assert ours.decision_function(new) / SHARPNESS == pytest.approx(peer.decision_function(x), abs=5e-3)


@pytest.mark.parametrize("classes", [2, 3, 20])
@pytest.mark.parametrize("solver", ["dual", "lbfgs"])
def test_logistic_regression(classes, solver):
    from scipy.sparse import hstack
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer

    bias = FunctionTransformer(lambda x: hstack([x, np.full((x.shape[0], 1), BIAS_FEATURE)]).tocsr())
    peer = make_pipeline(bias, LogisticRegression(alpha=1 / 5, fit_intercept=False, tol=1e-8, max_iter=1000))
    ours, peer, new, x = both(classes, log_tfidf(), peer, "logreg", c=5, solver=solver, tolerance=1e-4)
    assert ours.predict_proba(new) == pytest.approx(peer.predict_proba(x), abs=3e-3)


def test_nbsvm_follows_wang_and_manning():
    (texts, labels), (new, _) = documents(), documents(60, seed=1)
    vectorizer = CountVectorizer(ngram_range=(1, 2), binary=True)
    x, positive = vectorizer.fit_transform(texts).toarray(), np.array(labels) == "pos"
    p, q = 1 + x[positive].sum(axis=0), 1 + x[~positive].sum(axis=0)
    r = np.log(p / p.sum()) - np.log(q / q.sum())
    svm = LinearSVC(C=0.1, intercept_scaling=BIAS_FEATURE, tol=1e-6).fit(x * r, positive)
    w = 0.75 * np.abs(svm.coef_).mean() + 0.25 * svm.coef_[0]
    expected = (vectorizer.transform(new).toarray() * r) @ w + 0.25 * svm.intercept_
    ours = TextClassifier("nbsvm", c=0.1, prefix=0, tolerance=1e-4).fit(texts, labels)
    assert ours.decision_function(new) / SHARPNESS == pytest.approx(expected, abs=2e-3)


def test_the_forest_as_arrays_votes_as_scikit_learns_does():
    texts, labels = documents(classes=3)
    ours, counts = TextClassifier("forest", trees=10).fit(texts, labels), count(tokenize(texts))
    sample = Sample(counts, np.unique(labels, return_inverse=True)[1], np.arange(300))
    weighting = Weighting.fit(sample, "log-tfidf", 2)
    terms = [term for term in np.argsort(counts.keys) if weighting.scale[term]]
    x = weighting(counts.matrix, sample.rows).to_scipy(len(counts.keys))[:, terms]
    peer = RandomForestClassifier(10, random_state=0).fit(x, labels)
    assert ours.predict_proba(texts) == pytest.approx(peer.predict_proba(x), abs=1e-5)
