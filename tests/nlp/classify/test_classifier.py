"""What holds for every classifier when it shares counts with other folds, and inside scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from baseliner import InputError, TextClassifier
from baseliner.nlp.classify import model as model_module
from baseliner.nlp.classify.learners import LEARNERS
from baseliner.nlp.classify.model import SequenceModel, probabilities
from baseliner.nlp.classify.sample import Sample
from baseliner.nlp.encoders import encoder_named
from baseliner.nlp.text.counts import count
from baseliner.nlp.text.strings import as_strings
from baseliner.nlp.text.tokens import tokenize
from tests.samples import documents, tiny_encoder

TRAIN, TEST = np.arange(60, 300), np.arange(60)


def options(name):
    return {"encoder": tiny_encoder()} if name == "pretrained" else {}


def fold_probabilities(name, texts, codes):
    tokens = tokenize(texts)
    counts = count(tokens)
    encoded = encoder_named(tiny_encoder()).texts(as_strings(texts)) if options(name) else None
    sample = Sample(counts, codes, tokens.copies(), tokens=tokens, encoded=encoded)
    model = LEARNERS[name](**options(name)).fit(sample.subset(TRAIN))
    if encoded is not None:
        return probabilities(model.of_vectors(encoded[TEST]))
    if isinstance(model, SequenceModel):
        return probabilities(model.margins(tokens.take(TEST)))
    return probabilities(model.scores(counts.matrix, TEST))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", LEARNERS)
def test_a_fold_equals_a_refit_and_ignores_held_out_labels(name, classes):
    texts, labels = documents(classes=classes)
    codes = np.unique(labels, return_inverse=True)[1]
    shared = fold_probabilities(name, texts, codes)
    refit = TextClassifier(name, **options(name)).fit(texts[60:], labels[60:])
    assert shared == pytest.approx(refit.predict_proba(texts[:60]), abs=1e-5)
    codes[TEST] = (codes[TEST] + 1) % classes
    assert np.array_equal(fold_probabilities(name, texts, codes), shared)


@pytest.mark.parametrize("name", [name for name in LEARNERS if name != "majority"])
def test_it_learns(name):
    fitted = TextClassifier(name, **options(name)).fit(*documents(600, 3))
    assert fitted.score(*documents(300, 3, seed=1)) > 0.7


@pytest.mark.parametrize("name", LEARNERS)
def test_two_documents_are_enough(name):
    scores = TextClassifier(name).fit(["good", "bad"], [1, 0]).predict_proba(["good"])
    assert scores.sum() == pytest.approx(1)


def test_tuning_is_on_by_default_and_a_given_value_is_kept():
    noisy, clean = documents(2000, signal=0.03), documents(2000, 30, signal=0.7)
    assert TextClassifier().fit(*noisy).model_.tuned["c"] < TextClassifier().fit(*clean).model_.tuned["c"]
    assert TextClassifier(c=7).fit(*noisy).model_.tuned == {"c": 7}


def test_in_scikit_learn():
    texts, labels = documents()
    assert cross_val_score(TextClassifier("nb"), texts, labels, cv=3, scoring="roc_auc").min() > 0.8
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame["body"]), TextClassifier())
    search = GridSearchCV(pipeline, {"textclassifier__model": ["majority", "svm"]}, cv=3)
    assert search.fit(pd.DataFrame({"body": texts}), labels).best_params_ == {"textclassifier__model": "svm"}


@pytest.mark.parametrize(
    ("classifier", "labels", "message"),
    [
        (TextClassifier("svn"), ["a", "b"], "Did you mean 'svm'"),
        (TextClassifier("nb", alpah=1), ["a", "b"], "Did you mean 'alpha'"),
        (TextClassifier("nb", alpha=-1), ["a", "b"], "alpha=-1"),
        (TextClassifier(), ["a"], "one label for each text"),
        (TextClassifier(), ["a", None], "labels are missing"),
    ],
)
def test_bad_input_is_named(classifier, labels, message):
    with pytest.raises(InputError, match=message):
        classifier.fit(["good", "bad"], labels)


def test_too_many_weights_are_refused(monkeypatch):
    monkeypatch.setattr(model_module, "MOST_WEIGHTS", 100)
    with pytest.raises(InputError, match="more than 100 weights"):
        TextClassifier().fit(*documents())
