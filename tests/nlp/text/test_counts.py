import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from baseliner.nlp.text import counts as module
from baseliner.nlp.text.counts import Counter, Counts
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.terms import Features
from baseliner.nlp.text.tokens import tokenize
from tests.samples import documents


def terms(text, steps=None, **features):
    counter = Counter(tokenize([text], steps), Features.parse({"prefix": 0, **features}))
    counts, origins = counter.count()
    names = counter.spell(origins).take(counts.matrix.columns).to_pylist()
    return dict(zip(names, counts.matrix.values, strict=True))


def test_sharded_counts_equal_scikit_learns(monkeypatch, tmp_path):
    monkeypatch.setattr(module, "SHARD_TOKENS", 200)
    texts, _ = documents()
    counter = Counter(tokenize(texts), Features(ngrams=3, prefix=0))
    counts, origins = counter.count()
    counts.save(tmp_path, lambda terms: counter.spell(origins[terms]))
    peer = CountVectorizer(ngram_range=(1, 3))
    expected = peer.fit_transform(texts).toarray()
    columns = [peer.vocabulary_[term] for term in counter.spell(origins).to_pylist()]
    assert len(columns) == expected.shape[1]
    assert np.array_equal(Counts.load(tmp_path).matrix.to_scipy(len(columns)).toarray(), expected[:, columns])


def test_a_stop_list_keeps_negation():
    steps = TextSteps(stop_words="english")
    assert terms("it is not tasty", steps) == {"not": 1, "tasty": 1, "not tasty": 1}
    assert terms("it is tasty", steps) == {"tasty": 1}


def test_character_ngrams_prefixes_and_clusters():
    assert terms("cat", ngrams=0, chars="3") == {"<ca": 1, "cat": 1, "at>": 1}
    assert terms("films filmed it", ngrams=0, prefix=4) == {"film": 2}
    assert terms("cat dog car", ngrams=0, clusters={"cat": "pet", "dog": "pet"}) == {"pet": 2}


def test_scripts_without_spaces_get_character_ngrams():
    assert set(terms("很好吃", ngrams=1)) == {"很", "好", "吃", "很 好", "好 吃", "很 好 吃"}
