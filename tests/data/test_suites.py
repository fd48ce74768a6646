"""Each stage boundary has a suite, and each suite catches its bad input."""

import numpy as np
import pyarrow.parquet as pq
import pytest

from baseliner.data.checks import DataCheckError, run_suites, stop_if_fatal
from baseliner.data.corpus import ITEMS, Corpus
from baseliner.data.labelled import Reading, ingest_labelled
from baseliner.data.labelled_suites import corpus_suites, count_suites, token_suites
from baseliner.data.source import Source
from baseliner.data.suites import result_suites
from baseliner.nlp.text.counts import count
from baseliner.nlp.text.steps import TextSteps
from baseliner.nlp.text.tokens import tokenize
from tests.samples import documents, write_csv

CLEAN = list(zip(*documents(), strict=True))


@pytest.fixture
def corpus_of(tmp_path):
    def ingest(rows, test=()):
        tests = [Source.read(write_csv(tmp_path / "test.csv", test), "test.csv")] if test else []
        ingest_labelled(
            [Source.read(write_csv(tmp_path / "x.csv", rows), "x.csv")], tests, Reading(), tmp_path
        )
        return Corpus(tmp_path)

    return ingest


def failed(suites):
    return {finding["id"]: finding for finding in run_suites(suites) if not finding["passed"]}


def after_tokens(corpus, texts=None, **steps):
    tokens = tokenize(texts or corpus.texts["text"], TextSteps(**steps))
    return token_suites(corpus, tokens.lengths, tokens.copies())


def test_a_clean_corpus_passes(corpus_of):
    corpus = corpus_of(CLEAN)
    tokens = tokenize(corpus.texts["text"])
    assert not failed([*corpus_suites(corpus), *after_tokens(corpus)])
    assert not failed(count_suites(corpus, tokens, count(tokens), True))


def test_what_can_be_mended_is_reported_with_its_rows(corpus_of):
    found = failed(corpus_suites(corpus_of([("", "pos"), ("a", ""), ("b", "Pos"), ("c", "poss"), *CLEAN])))
    assert not any(finding["fatal"] for finding in found.values())
    assert {name: finding["rows"] for name, finding in found.items()} == {
        "empty-texts": ["x.csv, line 2"],
        "missing-labels": ["x.csv, line 3"],
        "near-miss-labels": ["x.csv, line 4: 'Pos' is 'pos'"],
        "rare-classes": ["'poss': 1 in training, first at x.csv, line 5; a typo for 'pos'?"],
    }


def test_imbalance_is_reported(corpus_of):
    rows = [(text, "spam" if i < 20 else "ham") for i, (text, _) in enumerate(CLEAN)]
    assert "macro_f1" in failed(corpus_suites(corpus_of(rows)))["balance"]["message"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [([("a", "pos"), ("b", "Pos")], "one class"), ([("a", ""), ("", "b")], "No usable rows")],
)
def test_a_meaningless_corpus_is_fatal(corpus_of, rows, cause):
    with pytest.raises(DataCheckError, match=cause):
        stop_if_fatal(run_suites(corpus_suites(corpus_of(rows))))


@pytest.mark.parametrize(
    ("damage", "check"),
    [(lambda items: items.drop(["label"]), "schema"), (lambda items: items[1:], "rows-add-up")],
)
def test_a_lost_column_or_row_is_fatal(corpus_of, damage, check):
    folder = corpus_of(CLEAN).folder
    pq.write_table(damage(pq.read_table(folder / ITEMS)), folder / ITEMS)
    assert failed(corpus_suites(Corpus(folder)))[check]["fatal"]


def test_duplicates_conflicts_overlap_and_emptied_documents(corpus_of):
    rows = [("Claim your prize", "pos"), ("claim  your PRIZE", "neg"), ("?!", "pos"), *CLEAN]
    found = failed(after_tokens(corpus_of(rows, test=[("new", "pos"), CLEAN[0]]), drop_punctuation=True))
    assert {name: [row.partition(" [")[0] for row in own["rows"]] for name, own in found.items()} == {
        "emptied": ["x.csv, line 4"],
        "duplicates": ["x.csv, line 2", "x.csv, line 3", "x.csv, line 5", "test.csv, line 3"],
        "conflicts": ["x.csv, line 2", "x.csv, line 3"],
        "overlap": ["test.csv, line 3"],
    }


def test_a_document_lost_in_preprocessing_is_fatal(corpus_of):
    assert failed(after_tokens(corpus_of(CLEAN), ["just one"]))["documents-add-up"]["fatal"]


def test_counts_that_do_not_add_up_are_fatal(corpus_of):
    corpus = corpus_of(CLEAN)
    tokens = tokenize(corpus.texts["text"])
    counts = count(tokens)
    counts.matrix.values[counts.matrix.offsets[4]] += 1
    finding = failed(count_suites(corpus, tokens, counts, True))["counts-add-up"]
    assert finding["fatal"] and finding["rows"][0].startswith("x.csv, line 6")


@pytest.mark.parametrize(
    ("mean", "scored", "check"),
    [(np.nan, 10, "finite-metrics"), (np.inf, 10, "finite-metrics"), (0.5, 9, "predictions-add-up")],
)
def test_bad_results_are_fatal(mean, scored, check):
    results = {"models": {"nb": {"metrics": {"accuracy": {"mean": mean, "folds": [1]}}}}, "comparisons": []}
    assert failed(result_suites(results, {"nb": scored}, 10))[check]["fatal"]
